//! A private key in an object that is not a Secret: `key-away` if it is a guarded one, else `inline-key`.

use std::collections::HashMap;

use pki_contract::internals::contract::schema::{Action, Custody};
use pki_contract::internals::resource::FieldPath;
use pki_contract::internals::rules::Findings;
use pki_contract::internals::rules::core::{exposed_key, inline_key, unchecked, uninspectable};
use pki_contract::internals::rules::custody::key_away;

use super::ledger::Ledger;
use crate::survey::index::{HeldKey, Holder, Index, LAST_APPLIED};

const INLINE: &str = "holds a private key that all readers of this object can see; put it in a Secret, \
    refer to that, and replace the key";

pub fn check(index: &Index, ledger: &mut Ledger) {
    let mut guarded = HashMap::<&str, &Custody>::new();
    if key_away::RULE.action(index.contract) != Action::Off {
        for item in index.contract.all("", |terms| &terms.custody) {
            guarded.extend(item.public_keys.iter().map(|pin| (&**pin, item)));
        }
    }
    let guard_of = |held: &HeldKey| guarded.get(&*index.key(held.key?).pin.to_string()).copied();

    for (_, holder) in index.holders().filter(|(_, holder)| !holder.is_secret()) {
        let object = holder.object;
        // The module searches most kinds as one text, and so can name no field.
        let is_away = holder.keys.iter().any(|held| guard_of(held).is_some());
        let is_unopened = !holder.unopened.is_empty();
        if (is_away || is_unopened)
            && let Some(checked) = ledger.entry(object)
        {
            let is_told_again =
                |rule| is_away && rule == key_away::RULE.name || is_unopened && rule == unchecked::RULE.name;
            checked.withdraw(|finding| finding.field == "object" && is_told_again(finding.rule));
        }
        let mut out = Findings::default();
        for keys in holder.keys.chunk_by(|a, b| a.field == b.field) {
            let Some(HeldKey { field, .. }) = keys.first() else { continue };
            let rules = [&exposed_key::RULE, &key_away::RULE, &inline_key::RULE];
            if rules.iter().any(|rule| ledger.has(object, rule, field)) || only_repeats(holder, keys) {
                continue;
            }
            match keys.iter().find_map(guard_of) {
                Some(item) => key_away::RULE.report(&mut out, field.clone(), key_away::message(item)),
                None => inline_key::RULE.report(&mut out, field.clone(), INLINE),
            }
        }
        for (field, what) in &holder.unopened {
            if ![&uninspectable::RULE, &unchecked::RULE].iter().any(|rule| ledger.has(object, rule, field)) {
                let message =
                    format_args!("holds {what}, so a key cannot be ruled out; store the content unpacked");
                unchecked::RULE.report(&mut out, field.clone(), message);
            }
        }
        ledger.add(object, out.into_list());
    }
}

/// kubectl's copy of the object goes when the key does, so it counts only for a key that is nowhere else.
fn only_repeats(holder: &Holder, keys: &[HeldKey]) -> bool {
    let copy = FieldPath::annotation(LAST_APPLIED);
    let is_elsewhere =
        |held: &HeldKey| holder.keys.iter().any(|other| other.key == held.key && other.field != copy);
    keys.iter().all(|held| held.field == copy && is_elsewhere(held))
}
