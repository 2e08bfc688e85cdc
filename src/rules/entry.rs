//! Holds a Secret to its entry in the ownership table.

use std::collections::HashSet;

use super::tls::{self, Own};
use super::{Case, Findings, Quoted, signer};
use crate::contract::schema::{Duration, Entry, Role, Rule, Usage};
use crate::contract::{Listing, Standing};
use crate::resource::certificate::NEXT_PRIVATE_KEY;
use crate::resource::{Resource, Secret};

/// Issuers set `notBefore` a little into the past.
const BACKDATING: i64 = 3600;
const RULES: &[Rule] = &[
    Rule::MissingField,
    Rule::WrongRole,
    Rule::WrongUsage,
    Rule::WrongLifetime,
    Rule::WrongSigner,
    Rule::LookupFailed,
];

pub(super) fn check(case: &Case, secret: &Secret, standing: &Standing, out: &mut Findings) {
    let Some(listing) = &standing.listing else { return };
    let entry = &*listing.entry;
    check_writer(case, secret, listing, out);
    if entry.create_once == Some(true) && out.wants(&[Rule::CaReplaced]) {
        check_replacement(case, secret, out);
    }
    if !out.wants(RULES) {
        return;
    }
    let mut own = if entry.role == Role::TrustAnchor {
        Vec::new()
    } else {
        tls::own_certificates(secret, Some(entry.role))
    };
    let is_temporary = own.extract_if(.., |own| own.is_temporary()).count() > 0;
    check_fields(case, secret, entry, is_temporary, out);
    if out.wants(&[Rule::WrongRole]) {
        check_role(secret, entry.role, &own, out);
    }
    for own in &own {
        check_lifetime(entry, own.certificate.not_after - own.certificate.not_before, own.field, out);
        if entry.role == Role::Leaf {
            check_usages(entry, |usage| own.certificate.allows(purpose(usage)), own.field, out);
        }
    }
    if entry.role == Role::Leaf {
        signer::check(case, secret, listing, &own, out);
    }
}

fn check_fields(case: &Case, secret: &Secret, entry: &Entry, is_temporary: bool, out: &mut Findings) {
    // cert-manager's first write holds the next key alone, and its temporary certificate has no CA.
    let is_next_key = case.labels.get(NEXT_PRIVATE_KEY) == Some("true")
        && matches!(&secret.fields[..], [only] if &*only.name == "tls.key");
    for name in entry.requires.iter().flat_map(|names| names.iter()) {
        if secret.field(name).is_none() && !is_next_key && !(is_temporary && &**name == "ca.crt") {
            out.add(
                Rule::MissingField,
                format_args!("data.{}", Quoted(name)),
                "is absent, and the entry requires it; add it",
            );
        }
    }
}

fn check_role(secret: &Secret, role: Role, own: &[Own], out: &mut Findings) {
    match role {
        Role::Ca => {
            if let Some(first) = own.first().filter(|_| !own.iter().any(|own| own.certificate.is_ca())) {
                out.add(
                    Rule::WrongRole,
                    first.field,
                    "is a leaf, and this Secret is listed as a CA; store the leaf under another name",
                );
            }
        }
        // A version 1 certificate makes no claim, so it may serve as either.
        Role::Leaf => {
            if let Some(ca) = own.iter().find(|own| own.certificate.claims_ca) {
                out.add(
                    Rule::WrongRole,
                    ca.field,
                    "is a CA, and this Secret is listed as a leaf; issue it with CA:FALSE",
                );
            } else if let Some(field) = secret.ca_key(|certificate| certificate.claims_ca) {
                out.add(
                    Rule::WrongRole,
                    field,
                    "holds a CA's key, and this Secret is listed as a leaf; remove that key",
                );
            }
        }
        Role::TrustAnchor | Role::Credentials => {}
    }
}

/// The last number of the usage's id-kp identifier.
fn purpose(usage: Usage) -> u8 {
    match usage {
        Usage::ServerAuth => 1,
        Usage::ClientAuth => 2,
        Usage::CodeSigning => 3,
        Usage::EmailProtection => 4,
        Usage::Timestamping => 8,
        Usage::OcspSigning => 9,
    }
}

pub(super) fn check_usages(
    entry: &Entry,
    allows: impl Fn(Usage) -> bool,
    field: impl std::fmt::Display,
    out: &mut Findings,
) {
    for usage in entry.usages.iter().flat_map(|usages| usages.iter()).filter(|usage| !allows(**usage)) {
        out.add(
            Rule::WrongUsage,
            &field,
            format_args!("lacks the usage \"{usage}\", which the entry requires; issue it with that usage"),
        );
    }
}

pub(super) fn check_lifetime(entry: &Entry, seconds: i64, field: impl std::fmt::Display, out: &mut Findings) {
    if let Some(most) = entry.max_duration.filter(|most: &Duration| seconds > most.seconds() + BACKDATING) {
        let message = format_args!(
            "the certificate lasts {}h, and the entry allows {most}; issue a shorter one",
            seconds / 3600
        );
        out.add(Rule::WrongLifetime, field, message);
    }
}

fn check_writer(case: &Case, secret: &Secret, listing: &Listing, out: &mut Findings) {
    let writers = listing.entry.writers.as_ref().unwrap_or(&listing.engine.writers);
    let is_foreign = out.wants(&[Rule::WrongWriter]) && !case.user.is_empty() && !writers.admits(case.user);
    if is_foreign
        && secret.fields.iter().any(|field| !field.value.is_empty())
        && !case.old().and_then(Resource::data).is_some_and(|old| old.has_same_data(secret))
    {
        let message = format_args!(
            "{} is not a writer of the engine {}; leave this Secret to {}",
            Quoted(case.user),
            Quoted(&listing.engine.name),
            Quoted(&writers.0.to_string())
        );
        out.add(Rule::WrongWriter, "data", message);
    }
}

fn check_replacement(case: &Case, secret: &Secret, out: &mut Findings) {
    let Some(old) = case.old().and_then(Resource::data).filter(|old| !old.has_same_data(secret)) else {
        return;
    };
    let before: HashSet<_> =
        old.contents().keys.iter().filter_map(|key| Some(key.parsed.as_ref()?.fingerprint())).collect();
    let mut keys = secret.contents().keys.iter().filter(|_| !before.is_empty());
    let other = keys.find(|key| key.parsed.as_ref().is_some_and(|key| !before.contains(key.fingerprint())));
    if let Some(field) = other.and_then(|key| secret.fields.get(key.value)) {
        let message = "replaces the key of a CA that is created once, which orphans all it signed; if that is meant, empty the Secret first";
        out.add(Rule::CaReplaced, field, message);
    }
}
