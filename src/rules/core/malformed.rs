//! The rule `malformed`.

use crate::resource::distinguished_name;
use crate::rules::findings::Finding;
use crate::rules::issuance::parse_duration;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::certificate(check_certificate)],
    ..Rule::new("malformed", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "The object is not what its kind says, or the request is too large.",
    why: "What cannot be read cannot be cleared. [Limits](limits.md) lists the sizes.",
    fix: "Mend the field that the message names.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
data: {password: not base64}",
    ),
};

pub fn finding(Fault { field, problem }: Fault) -> Finding {
    RULE.finding(field, problem)
}

/// The other rules go on with defaults in place of these fields.
fn check_certificate(_: &Case, spec: &CertificateSpec, out: &mut Findings) {
    for (field, text) in [("duration", &spec.duration), ("renewBefore", &spec.renew_before)] {
        if let Err(fault) = parse_duration(field, text.as_ref()) {
            RULE.report(out, fault.field, fault.problem);
        }
    }
    if let Err(problem) = distinguished_name::attributes(&spec.literal_subject) {
        RULE.report(out, "spec.literalSubject", problem);
    }
}
