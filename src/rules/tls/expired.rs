//! The rule `expired`.

use super::fields;
use crate::contract::schema::Date;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::ListedOrTls)], ..Rule::new("expired", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A leaf, a CA or a whole trust anchor has expired.",
    why: "Clients refuse it.",
    fix: "Renew it.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <expired certificate>, tls.key: <leaf key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let anchors = fields::anchors(case, data).into_iter();
    let last = anchors.filter_map(|(_, survey)| survey.ok()?.last_expiry).max();
    if let Some(last) = last.filter(|last| *last < case.clock.now()).map(Date) {
        let message =
            format_args!("every certificate has expired, the last on {last}; publish the current CA");
        RULE.report(out, data.path("ca.crt"), message);
    }
    for own in fields::own_certificates(case, data) {
        let end = own.certificate.not_after;
        if end < case.clock.now() {
            RULE.report(out, own.field, format_args!("the certificate expired on {}; renew it", Date(end)));
        }
    }
}
