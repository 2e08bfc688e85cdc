//! From `invalid-pem` to `weak-crypto`: would a TLS server work with these fields?

use super::{Case, Date, Findings, Quoted};
use crate::contract::Standing;
use crate::contract::schema::{Role, Rule};
use crate::material::load::{Certificates, Survey};
use crate::material::{Certificate, Chain, PrivateKey};
use crate::resource::{Field, Reading, Secret, Slot, TLS};

const CLOCK_SKEW: i64 = 5 * 60;
const SMALLEST_RSA: usize = 2048;
const RULES: &[Rule] = &[
    Rule::InvalidPem,
    Rule::KeyMismatch,
    Rule::BrokenChain,
    Rule::Expired,
    Rule::NotYetValid,
    Rule::RenewalDue,
    Rule::WeakCrypto,
];

/// A certificate that is the Secret's own, rather than one that it trusts.
pub struct Own<'a> {
    pub field: &'a Field<'a>,
    pub certificate: &'a Certificate,
    pub intermediates: &'a [Certificate],
}

impl Own<'_> {
    pub(super) fn is_temporary(&self) -> bool {
        let name = crate::resource::certificate::TEMPORARY_ISSUER;
        // The search first, because parsing the name costs more.
        self.certificate.issuer().windows(name.len()).any(|window| window == name.as_bytes())
            && !self.certificate.is_ca()
            && self.certificate.issuer_name() == name
    }
}

/// The first certificate of each field that has a key field beside it, and of `tls.crt`.
/// A CA that keeps its key elsewhere is its `ca.crt`.
pub fn own_certificates<'a>(secret: &'a Secret, role: Option<Role>) -> Vec<Own<'a>> {
    let own = |field: Option<&'a Field<'a>>, reading| {
        let (certificate, intermediates) = secret.loaded(field, reading).split_first()?;
        Some(Own { field: field?, certificate, intermediates })
    };
    let slots = secret.slots().into_iter().filter(|slot| slot.is_own());
    let mut all: Vec<_> = slots.filter_map(|slot| own(slot.certificate, Reading::Chain)).collect();
    if all.is_empty() && role == Some(Role::Ca) {
        all.extend(own(secret.field("ca.crt"), Reading::Pool));
    }
    all
}

/// Whether the Secret is a CA, if its certificates tell.
pub(super) fn holds_ca(secret: &Secret) -> Option<bool> {
    let own = own_certificates(secret, None);
    own.iter().filter(|own| !own.is_temporary()).map(|own| own.certificate.is_ca()).max()
}

pub(super) fn check(case: &Case, secret: &Secret, standing: &Standing, out: &mut Findings) {
    let entry = standing.entry();
    if !out.wants(RULES) || entry.is_none() && case.subject().secret_type != Some(TLS) {
        return;
    }
    if standing.is_anchor() {
        return check_anchor(case, secret, out);
    }
    for slot in secret.slots() {
        match slot.name {
            _ if entry.is_some() => check_slot(secret, slot, out),
            "tls" => check_slot(secret, slot, out),
            "ca" => check_slot(secret, Slot { key: None, ..slot }, out),
            _ => {}
        }
    }
    for own in own_certificates(secret, standing.known().role) {
        let is_tls = &*own.field.name == "tls.crt";
        if is_tls || entry.is_some() {
            check_validity(case, &own, standing, out);
        }
        if is_tls
            && entry.and_then(|entry| entry.verify_chain) != Some(false)
            && out.wants(&[Rule::BrokenChain])
        {
            check_chain(secret, &own, out);
        }
    }
}

/// The certificates, after reporting what is wrong with them by themselves.
fn certificates<'f>(
    secret: &Secret,
    field: &'f Field,
    reading: Reading,
    out: &mut Findings,
) -> Option<&'f Certificates> {
    let loaded =
        secret.certificates(field, reading)?.map_err(|cause| out.add(Rule::InvalidPem, field, cause)).ok()?;
    if out.wants(&[Rule::WeakCrypto]) {
        let mut survey = Survey::default();
        loaded.all.iter().for_each(|certificate| survey.add(certificate));
        check_strength(field, &survey, out);
    }
    Some(loaded)
}

fn check_strength(field: &Field, survey: &Survey, out: &mut Findings) {
    if let Some(bits) = survey.smallest_rsa.filter(|bits| *bits < SMALLEST_RSA) {
        weak_key(field, bits, out);
    }
    if survey.has_weak_signature {
        out.add(
            Rule::WeakCrypto,
            field,
            "a certificate is signed with MD5 or SHA-1; have it signed with SHA-256",
        );
    }
}

fn weak_key(field: &Field, bits: usize, out: &mut Findings) {
    out.add(
        Rule::WeakCrypto,
        field,
        format_args!("an RSA key has only {bits} bits; use 2048 or more, or ECDSA"),
    );
}

fn check_anchor(case: &Case, secret: &Secret, out: &mut Findings) {
    let mut last_expiry = None;
    for field in secret.slots().into_iter().filter_map(|slot| slot.certificate) {
        match secret.anchor(field) {
            Some(Ok(survey)) => {
                check_strength(field, survey, out);
                last_expiry = last_expiry.max(survey.last_expiry);
            }
            Some(Err(cause)) => out.add(Rule::InvalidPem, field, cause),
            None => {}
        }
    }
    if let Some(last) = last_expiry.filter(|last| *last < case.now) {
        let message =
            format_args!("every certificate has expired, the last on {}; publish the current CA", Date(last));
        out.add(Rule::Expired, "data.ca.crt", message);
    }
}

fn check_slot(secret: &Secret, slot: Slot, out: &mut Findings) {
    let reading = if slot.is_own() { Reading::Chain } else { Reading::Pool };
    let chain = slot.certificate.and_then(|field| Some((field, certificates(secret, field, reading, out)?)));
    let key = slot.key.and_then(|field| {
        Some((field, secret.key(field)?.map_err(|cause| out.add(Rule::InvalidPem, field, cause)).ok()?))
    });
    match (chain, key) {
        (Some(chain), Some(key)) if out.wants(&[Rule::KeyMismatch, Rule::InvalidPem]) => {
            check_pair(secret, chain, key, out)
        }
        (None, Some((field, key))) => key
            .rsa_bits()
            .filter(|bits| *bits < SMALLEST_RSA)
            .into_iter()
            .for_each(|bits| weak_key(field, bits, out)),
        _ => {}
    }
}

fn check_pair(
    secret: &Secret,
    (field, chain): (&Field, &Certificates),
    (key_field, key): (&Field, &PrivateKey),
    out: &mut Findings,
) {
    let owner =
        chain.all.iter().position(|certificate| key.belongs_to(certificate, secret.budget) != Some(false));
    match (owner, chain.skipped) {
        (Some(0), _) => {}
        // Go passed over a damaged leaf and took the next certificate for it.
        (None, Some(cause)) => out.add(Rule::InvalidPem, field, cause),
        (None, None) => {
            let message = format_args!(
                "does not belong to the first certificate in {field}; write the two from the same issuance"
            );
            out.add(Rule::KeyMismatch, key_field, message);
        }
        (Some(at), _) => {
            let message = format_args!(
                "belongs to a later certificate (number {}) in {field}; put the leaf first",
                at + 1
            );
            out.add(Rule::KeyMismatch, key_field, message);
        }
    }
}

fn check_validity(case: &Case, own: &Own, standing: &Standing, out: &mut Findings) {
    let (start, end) = (own.certificate.not_before, own.certificate.not_after);
    let renewal = standing.entry().and_then(|entry| entry.renew_before);
    if end < case.now {
        out.add(Rule::Expired, own.field, format_args!("the certificate expired on {}; renew it", Date(end)));
    } else if start > case.now.saturating_add(CLOCK_SKEW) {
        let message =
            format_args!("the certificate is not valid until {}; check the issuer's clock", Date(start));
        out.add(Rule::NotYetValid, own.field, message);
    } else if renewal.is_some_and(|renewal| end - renewal.seconds(end - start) < case.now)
        && !own.is_temporary()
    {
        let message =
            format_args!("the certificate expires on {}, inside its renewBefore; renew it", Date(end));
        out.add(Rule::RenewalDue, own.field, message);
    }
}

fn check_chain(secret: &Secret, own: &Own, out: &mut Findings) {
    let anchors: Vec<_> = secret.loaded(secret.field("ca.crt"), Reading::Pool).iter().collect();
    if anchors.is_empty() {
        return;
    }
    match secret.verifier.chain(own.certificate, own.intermediates, &anchors) {
        Chain::Reaches => {}
        Chain::Broken => {
            let issuer = own.certificate.issuer_name();
            let message = format_args!(
                "does not lead to a certificate in ca.crt (its issuer is \"{}\"); add the missing intermediate, or the right CA",
                Quoted(&issuer)
            );
            out.add(Rule::BrokenChain, own.field, message);
        }
        Chain::OutOfChecks => {
            let message = "no path to ca.crt was found within the signature checks allowed; remove the CAs no longer in use";
            out.add(Rule::BrokenChain, own.field, message);
        }
    }
}
