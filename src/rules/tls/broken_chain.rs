//! The rule `broken-chain`.

use super::fields;
use crate::contract::schema::Date;
use crate::material::load::UNKNOWN_ALGORITHM;
use crate::material::{Chain, Doubt, Flaw, Verifier};
use crate::resource::OwnCertificate;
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

/// The best path from `tls.crt` to `ca.crt`, where the Secret must have one.
pub(super) fn path(case: &Case, data: &Data, own: &OwnCertificate) -> Option<Chain> {
    let is_waived = case.entry().and_then(|entry| entry.verify_chain) == Some(false);
    let anchors = fields::trusted(data);
    if anchors.is_empty() || is_waived || &*own.field.name != "tls.crt" {
        return None;
    }
    let by_name = Verifier::believing_names(data.budget);
    let verifier = if fields::is_as_stored(case) { &by_name } else { &data.verifier };
    Some(verifier.validate(own.certificate, &own.intermediates(), &anchors, case.clock.now()))
}

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(own) = fields::tls_certificate(case, data) else { return };
    let Some(path) = path(case, data, &own) else { return };
    let message = match path {
        Chain::Reaches => return,
        // `weak-crypto` reports MD5, except on a self-issued certificate.
        Chain::Unverifiable(Doubt::WeakAlgorithm) if !own.certificate.is_self_issued() => return,
        // The key's own finding says that nothing here knows the algorithm.
        Chain::Unverifiable(Doubt::IssuersKey) if has_unknown_key(data) => return,
        Chain::Unverifiable(Doubt::IssuersKey) => {
            let message = "is signed by a key whose signatures cannot be verified here, so its path to ca.crt is \
                unchecked; use a CA with RSA, P-256, P-384, P-521 or Ed25519";
            return unchecked::RULE.report(out, own.field, message);
        }
        Chain::Unverifiable(Doubt::UnknownAlgorithm | Doubt::WeakAlgorithm) => {
            "a signature on the path to ca.crt has an algorithm that Go does not verify; have it signed with SHA-256".into()
        }
        Chain::Unverifiable(Doubt::UnusualSalt) => {
            "an RSA-PSS signature on the path to ca.crt has a salt length that Go does not verify; have it signed with a \
                salt as long as the hash".into()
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

fn has_unknown_key(data: &Data) -> bool {
    matches!(data.field("tls.key").and_then(|field| data.key(field)), Some(Err(UNKNOWN_ALGORITHM)))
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
