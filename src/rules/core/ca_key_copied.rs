//! The rule `ca-key-copied`.

use super::copies;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[
        Check::secret(check_secret).widened_by(copies::gains_consent),
        Check::certificate(check_certificate).widened_by(copies::gains_consent),
    ],
    ..Rule::new("ca-key-copied", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A CA's key opts in to replication, or arrives as a copy.",
    why: "Every namespace that gets the copy could then sign.",
    fix: "Copy a Secret with only the certificate.",
    example: Example::new(
        "presets: [replicators]",
        "\
apiVersion: v1
kind: Secret
metadata:
  name: web
  namespace: shop
  annotations: {replicator.v1.mittwald.de/replicate-to: team-a}
stringData: {tls.crt: <CA certificate>, tls.key: <CA key>}",
    ),
};

const REPLICATES: &str = "replicates a CA's key; replicate a Secret that holds only the CA certificate";

fn check_secret(case: &Case, data: &Data, out: &mut Findings) {
    // A trust anchor with a key is `exposed-key` already.
    let is_copy = !case.classification.is_anchor() && copies::marks(case).next().is_some();
    if !is_copy && copies::opt_ins(case).next().is_none() {
        return;
    }
    let listed_key = || {
        data.fields.get(data.contents().keys.first().filter(|_| case.role() == Some(EntryRole::Ca))?.value)
    };
    let Some(field) = data.ca_key(|certificate| certificate.is_ca()).or_else(listed_key) else { return };
    for opt_in in copies::opt_ins(case) {
        RULE.report(out, copies::opt_in_field(case, opt_in), REPLICATES);
    }
    if is_copy {
        RULE.report(
            out,
            field,
            "a CA's key arrives as a copy; copy a Secret that holds only the CA certificate",
        );
    }
}

fn check_certificate(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    if *spec.is_ca || case.role() == Some(EntryRole::Ca) {
        for opt_in in copies::opt_ins(case) {
            RULE.report(out, copies::opt_in_field(case, opt_in), REPLICATES);
        }
    }
}
