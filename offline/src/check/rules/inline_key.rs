//! A private key where no Secret's data is: `key-away` if it is a guarded one, else `inline-key`.

use std::collections::HashMap;

use pki_contract::internals::contract::schema::Custody;
use pki_contract::internals::rules::core::{exposed_key, inline_key, unchecked, uninspectable};
use pki_contract::internals::rules::custody::key_away;

use crate::check::prelude::*;
use crate::index::{HeldKey, Holder, is_searched_at_admission};
use crate::input::LAST_APPLIED;

pub static CHECK: Check = Check { reports: &[], run };

const ASTRAY: &str = "holds a private key, but is no field of a Secret's data, so only the file has the key; \
    mend the field's spelling or indentation";

/// The `custody` items by the pins of their keys, unless `key-away` is off.
pub struct Pinned<'a>(HashMap<&'a str, &'a Custody>);

impl<'a> Pinned<'a> {
    pub fn new(index: &Index<'a>) -> Self {
        let items = index.contract.all("", |terms| &terms.custody);
        let items = items.filter(|_| key_away::RULE.action(index.contract) != Action::Off);
        Self(items.flat_map(|item| item.public_keys.iter().map(move |pin| (&**pin, item))).collect())
    }

    pub fn item_of(&self, index: &Index, held: &HeldKey) -> Option<&'a Custody> {
        self.0.get(&*index.key(held.key?).pin.to_string()).copied()
    }
}

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (index, pinned) = (scene.index, Pinned::new(scene.index));
    for (_, holder) in index.holders() {
        let object = holder.object;
        let is_news = |field: &FieldPath, rules: &[&Rule]| {
            let is_data = holder.is_secret() && is_searched_at_admission(field);
            !is_data && !rules.iter().any(|rule| scene.admission_reports(object, rule, Some(field)))
        };
        for keys in holder.keys.chunk_by(|a, b| a.field == b.field) {
            let Some(HeldKey { field, .. }) = keys.first() else { continue };
            if !is_news(field, &[&exposed_key::RULE, &key_away::RULE, &inline_key::RULE])
                || only_repeats(holder, keys)
            {
                continue;
            }
            let finding = match keys.iter().find_map(|held| pinned.item_of(index, held)) {
                Some(item) => key_away::RULE.finding(field.clone(), key_away::message(item)),
                None => inline_key::RULE
                    .finding(field.clone(), if holder.is_secret() { ASTRAY } else { inline_key::MESSAGE }),
            };
            let mut pins: Vec<_> =
                keys.iter().map(|held| held.key.map(|key| index.key(key).pin.to_string())).collect();
            pins.sort();
            pins.dedup();
            for pin in pins {
                out.add(object, finding.clone().about(About { pin, ..About::default() }));
            }
        }
        for (field, what) in &holder.unopened {
            if is_news(field, &[&uninspectable::RULE, &unchecked::RULE]) {
                let message =
                    format_args!("holds {what}, so a key cannot be ruled out; store the content unpacked");
                out.add(object, unchecked::RULE.finding(field.clone(), message));
            }
        }
    }
}

/// kubectl's copy of the object goes when the key does, so it counts only for a key that is nowhere else.
fn only_repeats(holder: &Holder, keys: &[HeldKey]) -> bool {
    let copy = FieldPath::annotation(LAST_APPLIED);
    let is_elsewhere =
        |held: &HeldKey| holder.keys.iter().any(|other| other.key == held.key && other.field != copy);
    keys.iter().all(|held| held.field == copy && is_elsewhere(held))
}
