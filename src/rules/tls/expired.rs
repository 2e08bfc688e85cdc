//! The rule `expired`.

use super::{broken_chain, fields};
use crate::contract::schema::Date;
use crate::material::{Certificate, Chain, Flaw, Issuers};
use crate::resource::OwnCertificate;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::ListedOrTls)], ..Rule::new("expired", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A leaf, a CA, an intermediate that is served with one, or a whole trust anchor has expired.",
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
        } else if let Some(intermediate) = expired_intermediate(case, data, &own) {
            let message = format_args!(
                "the intermediate \"{}\" expired on {}; put in the renewed one, or have the certificate issued again",
                Quoted(&intermediate.subject_name()),
                Date(intermediate.not_after)
            );
            RULE.report(out, own.field, message);
        }
    }
}

/// Unless `broken-chain` names it, as the flaw in the path to `ca.crt`.
fn expired_intermediate<'d>(
    case: &Case,
    data: &'d Data,
    own: &OwnCertificate<'d>,
) -> Option<&'d Certificate> {
    let intermediates = Some(own.intermediates()).filter(|all| !all.is_empty())?;
    let issuers =
        Issuers { intermediates: &intermediates, anchors: &fields::trusted(data), budget: data.budget };
    let found = issuers.expired(own.certificate, case.clock.now())?;
    let is_named = broken_chain::RULE.action(case.contract) != Action::Off
        && matches!(broken_chain::path(case, data, own), Some(Chain::Flawed { flaw: Flaw::Expired(_), .. }));
    (!is_named).then_some(found)
}
