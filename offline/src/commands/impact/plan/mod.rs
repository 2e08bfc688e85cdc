//! The steps of a rotation. Every client trusts the new CA before any server uses it, and the old one
//! until no server does.

mod issuing;
mod trusting;

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::Authority;
use super::family::Family;
use crate::index::{Index, KeyId, Secret};
use crate::{Object, Place};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Trust,
    Wait,
    Switch,
    Reissue,
    Restart,
    Remove,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Step<'a> {
    pub action: Action,
    pub title: &'static str,
    /// Absent if no new CA was named, or if nothing is known to be left and some of it cannot be seen.
    pub done: Option<bool>,
    pub items: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Item<'a> {
    /// The object to act on.
    pub place: &'a Place,
    /// The Bundle that reads it, the issuer that signs with it, or the Certificate that writes it.
    pub via: Option<&'a Place>,
    /// May be empty.
    pub note: String,
    /// Absent if no new CA was named, or if the objects do not show it.
    pub done: Option<bool>,
}

impl<'a> Item<'a> {
    fn new(object: &'a Object, note: impl Into<String>, done: Option<bool>) -> Self {
        Self { place: &object.place, via: None, note: note.into(), done }
    }

    fn via(self, object: Option<&'a Object>) -> Self {
        Self { via: object.map(|object| &object.place), ..self }
    }
}

pub struct Rotation<'i, 'a> {
    index: &'i Index<'a>,
    pub old: Family,
    new: Family,
    /// Whoever trusts one of these keys trusts the old CA.
    old_lineage: BTreeSet<KeyId>,
    new_lineage: BTreeSet<KeyId>,
    /// How the user named the old CA.
    named: &'i Authority,
}

impl<'i, 'a> Rotation<'i, 'a> {
    pub fn new(index: &'i Index<'a>, named: &'i Authority, old: Option<KeyId>, new: Option<KeyId>) -> Self {
        let lineage = |key: Option<KeyId>| key.map(|key| index.lineage(key)).unwrap_or_default();
        let mut new_lineage = lineage(new);
        // The old CA may have signed the new one for the meantime, but it is going away.
        new_lineage.retain(|key| Some(*key) != old);
        let (old_lineage, old, new) =
            (lineage(old), Family::below(index, old, new), Family::below(index, new, old));
        Self { index, old, new, old_lineage, new_lineage, named }
    }

    /// The old CA's Secret, if the input only refers to it.
    fn absent(&self) -> Option<&'i Secret<'a>> {
        self.named.secret(self.index).filter(|_| self.old.authorities.is_empty())
    }

    pub fn steps(&self) -> Vec<Step<'a>> {
        let steps = [
            (Action::Trust, "Add the new root to each source of trust, and keep the old one", self.trust()),
            (Action::Wait, "Wait until every client has it", self.wait()),
            (Action::Switch, "Switch the issuers to the new CA", self.switch()),
            (Action::Reissue, "Issue the certificates again", self.reissue()),
            (Action::Restart, "Restart what serves them, unless it reloads by itself", self.restart()),
            (Action::Remove, "Remove the old root", self.remove()),
        ];
        let has_new = !self.new.authorities.is_empty();
        let step = |(action, title, items)| {
            let mut items = merged(items);
            items.iter_mut().for_each(|item| item.done = item.done.filter(|_| has_new));
            let any = |state| items.iter().any(|item| item.done == state);
            let done = if any(Some(false)) { Some(false) } else { (has_new && !any(None)).then_some(true) };
            Step { action, title, done, items }
        };
        steps.into_iter().map(step).collect()
    }

    pub fn unseen(&self) -> Vec<&'static str> {
        let mut unseen = vec![
            "clients outside the cluster, and roots that are built into images",
            "a mesh's sidecars, and other programs that keep their certificates in memory or fetch them by API",
        ];
        if self.has_mounted_ca_crt() {
            unseen.push(
                "whether a workload trusts the ca.crt beside its own certificate; that holds one root at a time, \
                 so move it to a bundle first",
            );
        }
        if !self.index.manifests.is_whole {
            unseen.push("objects that are not in the input");
        }
        unseen
    }
}

/// One item for each object. Of several, what is left to do counts before what is unknown or done.
fn merged(items: Vec<Item>) -> Vec<Item> {
    let rank = |item: &Item| item.done.map_or(1, |done| if done { 2 } else { 0 });
    let (mut all, mut positions) = (Vec::<Item>::new(), HashMap::new());
    for item in items {
        let at = *positions.entry((item.place, item.via)).or_insert(all.len());
        match all.get_mut(at) {
            Some(known) if rank(&item) < rank(known) => *known = item,
            Some(_) => {}
            None => all.push(item),
        }
    }
    all
}
