//! `key-reused`: one private key lies in two namespaces.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::rules::Findings;
use pki_contract::internals::rules::custody::{key_away, key_reused};

use super::ledger::Ledger;
use super::rivals::Rivals;
use crate::survey::index::{HeldKey, Holder, Index, KeyId};

pub fn check(index: &Index, ledger: &mut Ledger) {
    let mut rivals = HashMap::<KeyId, Rivals>::new();
    let mut suspects = Vec::new();
    for (_, holder) in index.holders().filter(|(_, holder)| !holder.namespace().is_empty()) {
        let keys = keys_that_count(index, ledger, holder);
        for (key, _) in &keys {
            rivals.entry(*key).or_default().add(holder.object);
        }
        suspects.push((holder.object, keys));
    }
    for (object, keys) in suspects {
        let mut out = Findings::default();
        for (key, held) in keys {
            let Some(others) = rivals.get(&key).and_then(|rivals| rivals.of(object)) else { continue };
            let message = match index.key(key).is_ca {
                true => format!(
                    "holds the same CA key as {others}; keep it in one namespace, and copy only its certificate"
                ),
                false => {
                    format!("holds the same private key as {others}; issue a certificate for each namespace")
                }
            };
            key_reused::RULE.report(&mut out, held.field.clone(), message);
        }
        ledger.add(object, out.into_list());
    }
}

/// Each key that other objects hold too, once. A leaf's marked copy is meant, and `key-away` says more.
fn keys_that_count<'h>(index: &Index, ledger: &Ledger, holder: &'h Holder) -> Vec<(KeyId, &'h HeldKey)> {
    let (mut counted, mut seen) = (Vec::new(), HashSet::new());
    for held in &holder.keys {
        let Some(id) = held.key.filter(|id| index.key(*id).holders.len() > 1 && seen.insert(*id)) else {
            continue;
        };
        let is_meant = holder.marks.is_copy && !index.key(id).is_ca;
        if !is_meant && !ledger.has(holder.object, &key_away::RULE, &held.field) {
            counted.push((id, held));
        }
    }
    counted
}
