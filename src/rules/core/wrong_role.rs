//! The rule `wrong-role`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[Check::secret(check_secret).only_for(Writes::Listed), Check::certificate(check_certificate)],
    ..Rule::new("wrong-role", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A CA is not one, or a leaf is a CA or carries a CA's key.",
    why: "Whoever mounts a leaf must not be able to sign.",
    fix: "Set or drop `isCA`, or remove the CA's key.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <CA certificate>, tls.key: <CA key>}",
    ),
};

fn check_secret(case: &Case, data: &Data, out: &mut Findings) {
    match case.role() {
        Some(EntryRole::Ca) => {
            let own = case.certificates_under_terms(data);
            if let Some(first) = own.first().filter(|_| !own.iter().any(|own| own.certificate.is_ca())) {
                RULE.report(
                    out,
                    first.field,
                    "is a leaf, and this Secret is listed as a CA; store the leaf under another name",
                );
            }
        }
        // A version 1 certificate makes no claim, so it may serve as either.
        Some(EntryRole::Leaf) => {
            if let Some(ca) = case.certificates_under_terms(data).iter().find(|own| own.certificate.claims_ca)
            {
                RULE.report(
                    out,
                    ca.field,
                    "is a CA, and this Secret is listed as a leaf; issue it with CA:FALSE",
                );
            } else if let Some(field) = data.ca_key(|certificate| certificate.claims_ca) {
                RULE.report(
                    out,
                    field,
                    "holds a CA's key, and this Secret is listed as a leaf; remove that key",
                );
            }
        }
        Some(EntryRole::TrustAnchor | EntryRole::Credentials) | None => {}
    }
}

fn check_certificate(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    let message = match (case.role(), *spec.is_ca) {
        (Some(EntryRole::Ca), false) => {
            "the Secret is listed as a CA; set isCA, or choose another secretName"
        }
        (Some(EntryRole::Leaf), true) => {
            "the Secret is listed as a leaf; drop isCA, or choose another secretName"
        }
        _ => return,
    };
    RULE.report(out, "spec.isCA", message);
}
