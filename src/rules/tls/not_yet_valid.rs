//! The rule `not-yet-valid`.

use super::fields;
use crate::contract::schema::Date;
use crate::material::CLOCK_SKEW;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[Check::secret(check).only_for(Writes::ListedOrTls)],
    ..Rule::new("not-yet-valid", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A leaf or CA starts more than 5 minutes from now.",
    why: "Clients refuse it until then.",
    fix: "Check the issuer's clock.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <future certificate>, tls.key: <leaf key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    for own in fields::own_certificates(case, data) {
        let (start, end) = (own.certificate.not_before, own.certificate.not_after);
        if start > case.clock.now().saturating_add(CLOCK_SKEW) && end >= case.clock.now() {
            let message =
                format_args!("the certificate is not valid until {}; check the issuer's clock", Date(start));
            RULE.report(out, own.field, message);
        }
    }
}
