//! The rule `certificate-limit`.

use super::limits::LimitCheck;
use crate::rules::issuance::Issuance;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::certificate(check)],
    ..Rule::new("certificate-limit", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A Certificate breaks a limit under certificates.",
    why: "An issuer signs whatever it is asked.",
    fix: "The message gives the field and what is allowed.",
    example: Example::new(
        "certificates: [{allow: {dnsNames: [\"*.{namespace}.svc\"]}}]",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [db.bank.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};

fn check(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    let mut limits =
        case.contract.certificate_limits(case.namespace()).filter(|limit| case.fits(&limit.scope)).peekable();
    if limits.peek().is_none() {
        return;
    }
    let (issuance, issuer) = (&Issuance::of_certificate(spec), case.target().issuer.unwrap_or_default());
    let mut check = LimitCheck { rule: &RULE, issuance, namespace: case.namespace(), issuer, out };
    limits.for_each(|limit| check.hold_to(limit));
}
