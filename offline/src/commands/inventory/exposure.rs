//! Whether others can get what a row holds.

use std::collections::HashSet;

use serde::Serialize;

use crate::index::{Holder, Index, Key, KeyId};
use crate::reach::Reach;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Exposure {
    /// An `exposed` item of the settings matches it.
    Yes,
    /// It holds a private key, and is not a Secret.
    Inline,
    /// A guarded key that a subject can get who is neither a reader nor trusted.
    Reachable,
    /// A CA's key that also lies in another namespace, or outside a Secret.
    Copied,
    /// A guarded key, in an input with no bindings to say who can get it.
    Unknown,
    /// A CA's key that is neither shared nor in custody, so nobody has asked who can get it.
    Unguarded,
    No,
}

impl Exposure {
    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::Inline => "inline",
            Self::Reachable => "reachable",
            Self::Copied => "copied",
            Self::Unknown => "unknown",
            Self::Unguarded => "unguarded",
            Self::No => "no",
        }
    }
}

pub(super) struct Exposures<'i, 'a> {
    reach: Reach<'i, 'a>,
    copied: HashSet<KeyId>,
}

impl<'i, 'a> Exposures<'i, 'a> {
    pub fn of(index: &'i Index<'a>) -> Self {
        let is_copied = |key: &Key| {
            let mut holders = key.holders.iter().map(|id| index.holder(*id));
            holders.any(|holder| !holder.is_secret() || Some(holder.namespace()) != key.home)
        };
        Self {
            reach: Reach::new(index),
            copied: index.keys().filter(|(_, key)| key.is_ca && is_copied(key)).map(|(id, _)| id).collect(),
        }
    }

    /// The worst that holds, and for a guarded key how many can get it that should not.
    pub fn of_holder(&self, index: &Index, holder: &Holder) -> (Exposure, Option<usize>) {
        let has_key = !holder.keys.is_empty();
        let secret =
            index.secret(holder.namespace(), holder.name()).filter(|_| holder.is_secret() && has_key);
        let is_guarded = secret.is_some_and(|secret| secret.is_guarded());
        let key = is_guarded.then(|| self.reach.key(holder.namespace(), holder.name()));
        let reachable_by = key.and_then(|key| self.reach.count_outsiders(&key));
        let mut keys = holder.keys.iter().filter_map(|held| held.key);
        let exposure = match reachable_by {
            _ if holder.marks.is_exposed => Exposure::Yes,
            _ if has_key && !holder.is_secret() => Exposure::Inline,
            Some(1..) => Exposure::Reachable,
            _ if keys.any(|key| self.copied.contains(&key)) => Exposure::Copied,
            None if is_guarded => Exposure::Unknown,
            None if secret.is_some_and(|secret| index.holds_ca_key(secret)) => Exposure::Unguarded,
            _ => Exposure::No,
        };
        (exposure, reachable_by)
    }
}
