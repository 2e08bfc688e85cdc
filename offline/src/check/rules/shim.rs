//! Judges an annotated Ingress, Gateway or ListenerSet as the Certificates that it will cause.

use pki_contract::internals::contract::schema::Phase;
use pki_contract::internals::material::Budget;
use pki_contract::internals::verdict::{Verdict, Write};

use crate::check::prelude::*;
use crate::count;
use crate::index::count_unknown_issuers;

pub static CHECK: Check = Check { reports: &[], run };

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    for issuance in &scene.index.issuances {
        let Some(caused) = &issuance.caused else { continue };
        let write = Write {
            kind: Kind::Certificate,
            namespace: issuance.namespace(),
            name: &issuance.name,
            object: &caused.json,
            old: None,
            user: "",
            request: &caused.json,
        };
        let budget = Budget::offline();
        let mut verdict = Verdict::of(scene.context(), Phase::Validate, &write, &write.parse(&budget));
        let excepted = verdict.excepted.iter_mut().map(|(finding, _)| finding);
        for finding in verdict.denials.iter_mut().chain(&mut verdict.warnings).chain(excepted) {
            finding.message =
                format!("causes a Certificate that fails at {}: {}", finding.field, finding.message);
            finding.field = caused.source_of(&finding.field);
        }
        out.add_verdict(issuance.object, scene.index.contract, verdict);
    }
    let unknown = count_unknown_issuers(scene.index.manifests, &scene.index.issuers);
    let message = format!(
        "{} not checked for kubernetes.io/tls-acme: add cert-manager's Deployment, which names the default issuer",
        count(unknown, "Ingress object")
    );
    out.not_checked("ingresses", unknown, message);
}
