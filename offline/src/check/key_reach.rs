//! `key-reach` by every way, in place of the one step that admission follows.

use std::collections::HashSet;

use pki_contract::internals::rules::core::lookup_failed;
use pki_contract::internals::rules::custody::key_reach;

use super::admission::is_binding;
use super::ledger::Ledger;
use crate::reach::Reach;
use crate::survey::index::Index;

pub fn check(index: &Index, ledger: &mut Ledger) {
    let Some(findings) = Reach::new(index).findings() else { return };
    let breaches = findings.iter().filter(|(_, finding)| finding.rule == key_reach::RULE.name);
    let breached: HashSet<_> = breaches.map(|(object, _)| &object.place).collect();
    for object in &index.manifests.objects {
        if is_binding(object)
            && let Some(checked) = ledger.entry(object)
        {
            // The module cannot see which Pods have a key, so it may report a binding that has no finding here.
            let is_replaced = breached.contains(&object.place);
            checked.withdraw(|finding| {
                finding.rule == lookup_failed::RULE.name
                    || is_replaced && finding.rule == key_reach::RULE.name
            });
        }
    }
    for (object, finding) in findings {
        if !ledger.entry(object).is_some_and(|checked| checked.has(finding.rule, &finding.field)) {
            ledger.add(object, vec![finding]);
        }
    }
}
