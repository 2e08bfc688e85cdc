//! The rule `wrong-lifetime`.

use crate::contract::schema::Duration;
use crate::rules::issuance;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[Check::secret(check_secret).only_for(Writes::Listed), Check::certificate(check_certificate)],
    ..Rule::new("wrong-lifetime", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A certificate lasts longer than the entry's maxDuration.",
    why: "A leaked key stays useful that much longer.",
    fix: "Issue a shorter one, or override the term.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, maxDuration: 24h}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

/// Issuers set `notBefore` a little into the past.
const BACKDATING: i64 = 3600;

fn check_secret(case: &Case, data: &Data, out: &mut Findings) {
    let Some(most) = case.entry().and_then(|entry| entry.max_duration) else { return };
    for own in case.certificates_under_terms(data) {
        check(own.certificate.not_after - own.certificate.not_before, most, own.field, out);
    }
}

fn check_certificate(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    let Some(most) = case.entry().and_then(|entry| entry.max_duration) else { return };
    check(issuance::duration(spec.duration.as_ref()).seconds(), most, "spec.duration", out);
}

fn check(seconds: i64, most: Duration, field: impl Into<FieldPath>, out: &mut Findings) {
    if seconds > most.seconds() + BACKDATING {
        let hours = seconds / 3600;
        RULE.report(
            out,
            field,
            format_args!("the certificate lasts {hours}h, and the entry allows {most}; issue a shorter one"),
        );
    }
}
