//! The rule `exposed-key`.

use super::exposure::{forbidden_keys, keyless_holder};
use super::keys;
use crate::material::scan::FoundKey;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    quarantine: Some(hide),
    checks: &[
        Check::secret(check_data).only_for(Writes::HandedOut),
        Check::config_map(check_data).needing(Needs::TrustBundles),
        Check::certificate(check_certificate),
    ],
    ..Rule::new("exposed-key", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "An exposed Secret or a trust anchor holds a private key.",
    why: "Whoever receives the object gets all of it, and with the key can pose as its owner. \
        Annotations count too. So do a ConfigMap that an engine lists, and a Certificate that \
        would write such a Secret.",
    fix: "Hand out a key-free copy, which `pki-contract extract` makes. Look in the annotation \
        `last-applied-configuration` too.",
    example: Example::new(
        "exposed: [{labels: {shared: \"true\"}}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-ca, namespace: shop, labels: {shared: \"true\"}}
stringData: {ca.crt: <CA certificate>, ca.key: <CA key>}",
    ),
};

fn check_data(case: &Case, data: &Data, out: &mut Findings) {
    let Some(holder) = keyless_holder(case) else { return };
    let mut report = |field: FieldPath, found: &[FoundKey]| {
        let form = found.first().map_or("", |key| key.form);
        let fix = "remove the key, or hand out a key-free copy instead";
        let message = format_args!("{holder} holds a private key ({form}); {fix}");
        keys::report_each(&RULE, case, &field, found, &message, out);
    };
    for (field, _) in forbidden_keys(data, case.entry()) {
        report(field.into(), data.keys_in(&field.name));
    }
    let annotations = &case.resource.meta.annotations;
    for found in data.annotation_contents(annotations).keys.chunk_by(|a, b| a.value == b.value) {
        let (name, _) = found.first().and_then(|key| annotations.at(key.value)).unwrap_or_default();
        report(FieldPath::annotation(name), found);
    }
}

fn check_certificate(case: &Case, _: &CertificateSpec, out: &mut Findings) {
    let exposure = &case.classification.exposure;
    let anchor = case.entry().filter(|_| case.classification.is_anchor()).map(|entry| &entry.scope);
    let Some(scope) = exposure.first().copied().or(anchor) else { return };
    let field = match (scope.labels.0.is_empty(), scope.annotations.0.is_empty()) {
        (false, _) => "spec.secretTemplate.labels",
        (_, false) => "spec.secretTemplate.annotations",
        _ => "spec.secretName",
    };
    let what = if exposure.is_empty() { "makes the Secret a trust anchor" } else { "exposes the Secret" };
    let fix = "hand out a key-free copy instead";
    RULE.report(out, field, format_args!("{what}, and cert-manager always writes tls.key into it; {fix}"));
}

/// Sets each label that exposes the Secret to `"false"`, if that is enough to hide it.
fn hide<'a>(case: &Case<'a>) -> Option<Vec<(&'a str, &'a str)>> {
    let items = case.contract.all(case.namespace(), |terms| &terms.exposed).filter(|item| case.fits(item));
    let changes: Vec<_> =
        items.flat_map(|item| item.labels.0.iter()).map(|(key, _)| (&**key, "false")).collect();
    let mut hidden = case.labels.clone();
    for (key, value) in &changes {
        hidden.set(*key, *value);
    }
    let is_hidden = !case.with_labels(&hidden).classification.must_be_keyless();
    is_hidden.then_some(changes)
}
