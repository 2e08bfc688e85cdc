//! The rule `broken-chain`.

use super::fields;
use crate::material::Chain;
use crate::resource::Reading;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule { checks: &[Check::secret(check)], ..Rule::new("broken-chain", DOCS) };

const DOCS: Docs = Docs {
    meaning: "tls.crt does not lead to a certificate in ca.crt.",
    why: "Clients that trust `ca.crt` will refuse the server.",
    fix: "Add the intermediate, or the right CA.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>, ca.crt: <other CA certificate>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    if case.entry().and_then(|entry| entry.verify_chain) == Some(false) {
        return;
    }
    let own = fields::own_certificates(case, data);
    let Some(own) = own.iter().find(|own| &*own.field.name == "tls.crt") else { return };
    let anchors: Vec<_> = data.loaded(data.field("ca.crt"), Reading::Pool).iter().collect();
    if anchors.is_empty() {
        return;
    }
    match data.verifier.chain(own.certificate, own.intermediates, &anchors) {
        Chain::Reaches => {}
        Chain::Broken => {
            let issuer = own.certificate.issuer_name();
            let message = format_args!(
                "does not lead to a certificate in ca.crt (its issuer is \"{}\"); add the missing intermediate, or the right CA",
                Quoted(&issuer)
            );
            RULE.report(out, own.field, message);
        }
        Chain::OutOfChecks => {
            let message = "no path to ca.crt was found within the signature checks allowed; remove the CAs no longer in use";
            RULE.report(out, own.field, message);
        }
    }
}
