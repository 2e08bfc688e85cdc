//! Judges the certificate and the key in an OpenShift Route as those of a TLS Secret.

use pki_contract::internals::contract::schema::Phase;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::Step;
use pki_contract::internals::rules::Finding;
use pki_contract::internals::rules::tls::{
    broken_chain, invalid_pem, key_mismatch, not_yet_valid, unusable_certificate, weak_crypto,
};
use pki_contract::internals::verdict::{Verdict, Write};
use serde_json::{Value, json};

use crate::check::prelude::*;

pub static CHECK: Check = Check { reports: &[], run };

/// `expired` and `inline-key` see a Route as they see any object.
static RULES: [&Rule; 6] = [
    &broken_chain::RULE,
    &invalid_pem::RULE,
    &key_mismatch::RULE,
    &not_yet_valid::RULE,
    &unusable_certificate::RULE,
    &weak_crypto::RULE,
];

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let routes =
        scene.index.manifests.objects.iter().filter(|object| object.is("route.openshift.io", "Route"));
    for route in routes {
        let parsed: Value = serde_json::from_str(&route.json).unwrap_or_default();
        let text = |pointer| parsed.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
        let (Some(certificate), Some(key)) = (text("/spec/tls/certificate"), text("/spec/tls/key")) else {
            continue;
        };
        let secret =
            json!({"type": "kubernetes.io/tls", "stringData": {"tls.crt": certificate, "tls.key": key}});
        let (json, budget) = (secret.to_string(), Budget::offline());
        let (namespace, name) = (&route.place.namespace, &route.place.name);
        let write =
            Write { kind: Kind::Secret, namespace, name, object: &json, old: None, user: "", request: &json };
        let mut verdict = Verdict::of(scene.context(), Phase::Validate, &write, &write.parse(&budget));
        verdict.denials.retain_mut(move_to_route);
        verdict.warnings.retain_mut(move_to_route);
        verdict.excepted.retain_mut(|(finding, _)| move_to_route(finding));
        out.add_verdict(route, scene.index.contract, verdict);
    }
}

/// False for a finding that holds only for a Secret.
fn move_to_route(finding: &mut Finding) -> bool {
    let is_key = matches!(finding.field.steps(), [_, Step::Key(name)] if name == "tls.key");
    finding.field = if is_key { "spec.tls.key" } else { "spec.tls.certificate" }.into();
    finding.message =
        finding.message.replace("tls.crt", "spec.tls.certificate").replace("tls.key", "spec.tls.key");
    RULES.iter().any(|rule| rule.name == finding.rule)
}
