//! The rule `broken-chain`.

use super::fields;
use crate::contract::schema::Date;
use crate::material::{Chain, Flaw, Obstacle};
use crate::resource::Reading;
use crate::rules::core::unchecked;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::ListedOrTls)], ..Rule::new("broken-chain", DOCS) };

const DOCS: Docs = Docs {
    meaning: "No valid path leads from tls.crt to a certificate in ca.crt.",
    why: "Clients that trust `ca.crt` will refuse the server. Each signature must be right, and each CA on \
        the way must be within its dates and allowed to sign what is below it.",
    fix: "The message names the cause. Most often an intermediate is missing, or `ca.crt` is another CA.",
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
    let Some(own) = fields::tls_certificate(case, data) else { return };
    let anchors: Vec<_> = data.loaded(data.field("ca.crt"), Reading::Pool).iter().collect();
    if anchors.is_empty() {
        return;
    }
    let message = match data.verifier.validate(own.certificate, &own.intermediates(), &anchors, case.clock.now()) {
        Chain::Reaches => return,
        // `weak-crypto` reports MD5, except on a self-issued certificate.
        Chain::Unverifiable(Obstacle::WeakAlgorithm) if !own.certificate.is_self_issued() => return,
        Chain::Unverifiable(Obstacle::IssuersKey) => {
            let message = "is signed by a key whose signatures cannot be verified here, so its path to ca.crt is \
                unchecked; use a CA with RSA, P-256, P-384, P-521 or Ed25519";
            return unchecked::RULE.report(out, own.field, message);
        }
        Chain::Unverifiable(Obstacle::UnknownAlgorithm | Obstacle::WeakAlgorithm) => {
            "a signature on the path to ca.crt has an algorithm that Go does not verify; have it signed with SHA-256".into()
        }
        Chain::Flawed { common_name, flaw } => {
            format!("on the path to ca.crt, \"{}\" {}", Quoted(&common_name), describe(flaw))
        }
        Chain::Broken => format!(
            "does not lead to a certificate in ca.crt (its issuer is \"{}\"); add the missing intermediate, or the right CA",
            Quoted(&own.certificate.issuer_name())
        ),
        Chain::OutOfChecks => {
            "no path to ca.crt was found within the signature checks allowed; remove the CAs no longer in use".into()
        }
    };
    RULE.report(out, own.field, message);
}

fn describe(flaw: Flaw) -> String {
    match flaw {
        Flaw::Expired(end) => format!("expired on {}; put in the renewed CA", Date(end)),
        Flaw::NotYetValid(start) => format!("is not valid until {}; check its issuer's clock", Date(start)),
        Flaw::NotCa => "is not a CA by its basic constraints; issue it with CA:TRUE".into(),
        Flaw::NoCertSign => "lacks the key usage keyCertSign (cert sign); issue it with that usage".into(),
        Flaw::PathLength(allowed) => {
            format!(
                "has a path length of {allowed}, and more intermediates follow it; sign from a CA higher up"
            )
        }
        Flaw::UnknownCriticalExtension => {
            "has an unknown critical extension, or one that Go knows only in part; issue it without".into()
        }
        Flaw::NameConstraint(kind) => {
            format!(
                "has a name constraint that forbids one {kind} below it; drop that name, or use another CA"
            )
        }
        Flaw::Policy => "has no certificate policy that the CAs above it accept; issue it with one".into(),
    }
}
