//! Whether others can get what a row holds.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::Holding;
use crate::index::{Holder, HolderId, Index, KeyId, KeyPair};
use crate::reach::Reach;

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Exposure {
    /// An `exposed` item of the settings matches it.
    Yes,
    /// It holds a private key, and is not a Secret.
    Inline,
    /// A guarded key that a subject can get who is neither a reader nor trusted, or that is sent to a store.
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
    index: &'i Index<'a>,
    reach: &'i Reach<'i, 'a>,
    copied: HashSet<KeyId>,
}

impl<'i, 'a> Exposures<'i, 'a> {
    pub fn of(index: &'i Index<'a>, reach: &'i Reach<'i, 'a>) -> Self {
        let is_copied = |key: &KeyPair| {
            let mut holders = key.holders.iter().map(|id| index.holder(*id));
            holders.any(|holder| !holder.is_secret() || Some(holder.namespace()) != key.home)
        };
        let copied = index.keys().filter(|(_, key)| key.is_ca && is_copied(key)).map(|(id, _)| id);
        Self { index, reach, copied: copied.collect() }
    }

    /// Says in the row who can get the keys in this object.
    pub fn describe(&self, holder: &Holder, row: &mut Holding) {
        let has_key = !holder.keys.is_empty();
        let secret =
            self.index.secret(holder.namespace(), holder.name()).filter(|_| holder.is_secret() && has_key);
        let is_guarded = secret.is_some_and(|secret| secret.is_guarded());
        let is_ca = secret.is_some_and(|secret| self.index.holds_ca_key(secret));
        if is_guarded || is_ca {
            let key = self.reach.key(holder.namespace(), holder.name());
            row.reachable_by = is_guarded.then(|| self.reach.count_outsiders(&key)).flatten();
            row.subjects = self.reach.count_subjects(&key);
            row.pushed_by = self.reach.pushed_by(&key);
        }
        row.is_copied = holder.keys.iter().filter_map(|held| held.key).any(|key| self.copied.contains(&key));
        row.exposure = match row.reachable_by {
            _ if holder.marks.is_exposed => Exposure::Yes,
            _ if has_key && !holder.is_secret() => Exposure::Inline,
            Some(1..) => Exposure::Reachable,
            _ if is_guarded && !row.pushed_by.is_empty() => Exposure::Reachable,
            _ if row.is_copied => Exposure::Copied,
            None if is_guarded => Exposure::Unknown,
            None if is_ca => Exposure::Unguarded,
            _ => Exposure::No,
        };
    }

    /// The same for a key's home. A key is as open as the most open of its copies.
    pub fn describe_copies(&self, home: HolderId, copies: &BTreeSet<HolderId>, row: &mut Holding) {
        self.describe(self.index.holder(home), row);
        // A leaf may share its Secret with a CA.
        if !row.is_ca && row.exposure == Exposure::Unguarded {
            row.exposure = Exposure::No;
        }
        let copies = || copies.iter().map(|id| self.index.holder(*id));
        row.exposed = copies().any(|copy| copy.marks.is_exposed);
        if row.exposed {
            row.exposure = Exposure::Yes;
        } else if copies().any(|copy| !copy.is_secret()) {
            row.exposure = Exposure::Inline;
        }
    }
}
