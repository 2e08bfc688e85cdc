//! Judges an annotated Ingress or Gateway as the Certificates that it will cause.

use pki_contract::internals::contract::schema::Phase;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::Kind;
use pki_contract::internals::verdict::{Verdict, Write};

use super::ledger::Ledger;
use crate::survey::index::Index;

pub fn check(index: &Index, ledger: &mut Ledger) {
    for order in &index.orders {
        let Some(caused) = &order.caused else { continue };
        let write = Write {
            kind: Kind::Certificate,
            namespace: order.namespace(),
            name: &order.name,
            object: &caused.json,
            old: None,
            user: "",
            request: &caused.json,
        };
        let budget = Budget::default();
        let mut verdict = Verdict::of(ledger.context, Phase::Validate, &write, &write.parse(&budget));
        let excepted = verdict.excepted.iter_mut().map(|(finding, _)| finding);
        for finding in verdict.denials.iter_mut().chain(&mut verdict.warnings).chain(excepted) {
            finding.message =
                format!("causes a Certificate that fails at {}: {}", finding.field, finding.message);
            finding.field = caused.source_of(&finding.field);
        }
        ledger.record(order.object, verdict);
    }
}
