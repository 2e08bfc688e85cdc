//! The rule `renewal-due`.

use crate::contract::schema::Date;
use crate::material::CLOCK_SKEW;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::Listed)], ..Rule::new("renewal-due", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A leaf or CA is inside its entry's renewBefore.",
    why: "Its renewal should have happened by now.",
    fix: "Check the controller that renews it.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, renewBefore: 87600h}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(renewal) = case.entry().and_then(|entry| entry.renew_before) else { return };
    for own in case.certificates_under_terms(data) {
        let (start, end) = (own.certificate.not_before, own.certificate.not_after);
        let is_valid = start <= case.clock.now().saturating_add(CLOCK_SKEW) && case.clock.now() <= end;
        if is_valid && end - renewal.seconds(end - start) < case.clock.now() {
            let message =
                format_args!("the certificate expires on {}, inside its renewBefore; renew it", Date(end));
            RULE.report(out, own.field, message);
        }
    }
}
