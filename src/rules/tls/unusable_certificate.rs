//! The rule `unusable-certificate`.

use super::fields;
use crate::contract::schema::Usage;
use crate::material::{Issuers, key_store};
use crate::resource::{OwnCertificate, TLS};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[Check::secret(check).only_for(Writes::ListedOrTls), Check::secret(check_stores)],
    ..Rule::new("unusable-certificate", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "The Secret looks sound, but common programs cannot use it.",
    why: "Most often the server starts, and then clients refuse it. The causes are a `server auth` leaf with \
        no subject alternative name, an empty issuer name, a leaf with its CA's very subject, a leaf with a \
        usage that its CA forbids, a damaged block after the leaf, only one of `tls.crt` and `tls.key` \
        being filled, and a PKCS#12 or Java key store that was converted as text.",
    fix: "The message names the cause. Issue or copy the certificate again.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: \"\"}",
    ),
};

/// The last number of each extended key usage.
const SERVER_AUTH: u8 = 1;
const CLIENT_AUTH: u8 = 2;

fn check(case: &Case, data: &Data, out: &mut Findings) {
    // Such a Secret need not be for TLS at all.
    if case.role() == Some(EntryRole::Credentials) {
        return;
    }
    for pair in fields::pairs(case, data) {
        if let Some((field, Ok(chain))) = pair.chain
            && let Some(cause) = chain.damaged
        {
            RULE.report(
                out,
                field,
                format_args!("is damaged after the leaf, so clients may find no path: {cause}"),
            );
        }
        match (pair.chain, pair.key) {
            (Some((field, Ok(_))), None) if &*field.name == "tls.crt" && !is_external_ca(case) => {
                check_filled(data, "tls.key", "tls.crt", out)
            }
            (None, Some((field, Ok(_)))) if &*field.name == "tls.key" => {
                check_filled(data, "tls.crt", "tls.key", out)
            }
            _ => {}
        }
    }
    let (mut own, anchors) = (fields::own_certificates(case, data), fields::trusted(data));
    own.retain(|own| !own.is_temporary());
    for own in &own {
        if own.certificate.has_empty_issuer() {
            let message = "has an empty issuer name, which Java and others refuse; give the CA a subject, such as a commonName";
            RULE.report(out, own.field, message);
        }
        if is_server(case, own) && !own.certificate.has_alt_names() {
            let message = "is for `server auth` but has no subject alternative name (SAN), and clients ignore the \
                common name; issue it with its DNS names";
            RULE.report(out, own.field, message);
        }
        if !own.certificate.is_ca() {
            check_usages(
                case,
                own,
                &Issuers { intermediates: &own.intermediates(), anchors: &anchors, budget: data.budget },
                out,
            );
        }
    }
    // It may take a signature check, so many leaves must not use up those that other rules need.
    if let Some(own) = own.iter().find(|own| !own.certificate.is_ca() && own.certificate.is_self_issued())
        && !anchors.iter().any(|anchor| anchor.der() == own.certificate.der())
        && !fields::is_as_stored(case)
        && data.verifier.only_looks_self_signed(own.certificate)
    {
        let message = "has its CA's very subject and no key identifiers to tell them apart, so OpenSSL takes it for \
            self-signed; issue it with another common name";
        RULE.report(out, own.field, message);
    }
}

fn check_usages(case: &Case, own: &OwnCertificate, issuers: &Issuers, out: &mut Findings) {
    for (usage, purpose, name) in
        [(Usage::ServerAuth, SERVER_AUTH, "server auth"), (Usage::ClientAuth, CLIENT_AUTH, "client auth")]
    {
        if let Some(issuer) = issuers.forbidding(own.certificate, purpose).filter(|_| is_meant(case, usage)) {
            let message = format_args!(
                "is for `{name}`, which the extended key usages of the CA \"{}\" leave out; drop that usage, or use another CA",
                Quoted(&issuer.subject_name())
            );
            return RULE.report(out, own.field, message);
        }
    }
}

/// Key stores lie in Secrets of any type, under any name.
fn check_stores(_: &Case, data: &Data, out: &mut Findings) {
    for field in &data.fields {
        if let Some(cause) = key_store::text_damage(field.value.reveal()) {
            let message = format_args!(
                "is a key store that {cause}; store the original file again, in base64 under data"
            );
            RULE.report(out, field, message);
        }
    }
}

/// A listed CA may keep its key elsewhere, unless its type promises one.
fn is_external_ca(case: &Case) -> bool {
    case.role() == Some(EntryRole::Ca) && case.resource.secret_type() != Some(TLS)
}

/// A field that is absent is left to `missing-field`, and to Kubernetes for its own type.
fn check_filled(data: &Data, empty: &str, filled: &str, out: &mut Findings) {
    if data.field(empty).is_some() {
        let message =
            format_args!("is empty while {filled} is filled, so no server can use the pair; fill both");
        RULE.report(out, data.path(empty), message);
    }
}

/// Many issuers put both usages into every certificate, so an entry that asks only for one is believed.
fn is_meant(case: &Case, usage: Usage) -> bool {
    let usages = case.entry().and_then(|entry| entry.usages.as_deref()).unwrap_or_default();
    usages.is_empty() || usages.contains(&usage)
}

fn is_server(case: &Case, own: &OwnCertificate) -> bool {
    is_meant(case, Usage::ServerAuth)
        && !own.certificate.is_ca()
        && own.certificate.names_purpose(SERVER_AUTH)
}
