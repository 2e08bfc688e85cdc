//! Which fields the TLS rules load: those of a `kubernetes.io/tls` Secret, and of any Secret with an entry.

use crate::material::load::{self, Certificates, Pem, Survey};
use crate::material::{Cause, Certificate, PrivateKey};
use crate::resource::{Field, OwnCertificate, Reading, Slot};
use crate::rules::prelude::*;

/// Fields with other names than `NAME.crt` and `NAME.key` beyond this many are searched but not loaded.
const MOST_OTHER_FIELDS: usize = 64;

/// A field that is not empty, and what it loads as.
pub type Loaded<'d, T> = (&'d Field<'d>, Result<&'d T, Cause>);

/// `NAME.crt` with `NAME.key`, or one field by itself.
pub struct Pair<'d> {
    pub chain: Option<Loaded<'d, Certificates>>,
    pub key: Option<Loaded<'d, PrivateKey>>,
}

impl Pair<'_> {
    pub fn is_invalid(&self) -> bool {
        matches!(self.chain, Some((_, Err(_)))) || matches!(self.key, Some((_, Err(_))))
    }
}

fn has_pairs(case: &Case) -> bool {
    Writes::ListedOrTls.include(case) && !case.classification.is_anchor()
}

/// The entry says that the Secret is for TLS. `credentials` makes no claim on its shape.
pub fn is_ca_or_leaf(case: &Case) -> bool {
    matches!(case.role(), Some(EntryRole::Ca | EntryRole::Leaf))
}

/// The certificates and keys of anything but a trust anchor.
pub fn pairs<'d>(case: &Case, data: &'d Data) -> Vec<Pair<'d>> {
    if !has_pairs(case) {
        return Vec::new();
    }
    let chain = |field: &'d Field, reading| Some((field, data.certificates(field, reading)?));
    let key = |field: &'d Field| Some((field, data.key(field)?));
    let mut pairs = Vec::new();
    for slot in data.slots() {
        let slot = match slot.name {
            _ if case.entry().is_some() => slot,
            "tls" => slot,
            "ca" => Slot { key: None, ..slot },
            _ => continue,
        };
        let reading = if slot.is_own() { Reading::Chain } else { Reading::Pool };
        let certificate = slot.certificate.filter(|field| !is_signing_pair(case, field));
        pairs.push(Pair {
            chain: certificate.and_then(|field| chain(field, reading)),
            key: slot.key.and_then(key),
        });
    }
    if is_ca_or_leaf(case) {
        for field in data.fields.iter().filter(|field| !field.is_in_slot()).take(MOST_OTHER_FIELDS) {
            match load::starts_as(field.value.reveal()) {
                Some(Pem::Certificate) => pairs.push(Pair { chain: chain(field, Reading::Pool), key: None }),
                Some(Pem::PrivateKey) => pairs.push(Pair { chain: None, key: key(field) }),
                Some(Pem::PublicKey) | None => {}
            }
        }
    }
    pairs
}

/// A key that signs tokens has no certificate, and may have its public key in that place.
fn is_signing_pair(case: &Case, certificate: &Field) -> bool {
    case.role() == Some(EntryRole::Credentials)
        && load::starts_as(certificate.value.reveal()) == Some(Pem::PublicKey)
}

/// The certificate fields of a trust anchor.
pub fn anchors<'d>(case: &Case, data: &'d Data) -> Vec<Loaded<'d, Survey>> {
    if !case.classification.is_anchor() {
        return Vec::new();
    }
    let fields = data.slots().into_iter().filter_map(|slot| slot.certificate);
    fields.filter_map(|field| Some((field, data.anchor(field)?))).collect()
}

/// The first certificate of `tls.crt`.
pub fn tls_certificate<'d>(case: &Case, data: &'d Data) -> Option<OwnCertificate<'d>> {
    data.first_in(data.field("tls.crt").filter(|_| has_pairs(case))?, Reading::Chain)
}

/// The certificates whose dates count.
pub fn own_certificates<'d>(case: &Case, data: &'d Data) -> Vec<OwnCertificate<'d>> {
    if case.entry().is_some() && has_pairs(case) {
        data.own_certificates(case.role() == Some(EntryRole::Ca))
    } else {
        Vec::from_iter(tls_certificate(case, data))
    }
}

/// The certificates in `ca.crt`.
pub fn trusted<'d>(data: &'d Data) -> Vec<&'d Certificate> {
    data.loaded(data.field("ca.crt"), Reading::Pool).iter().collect()
}

/// An UPDATE leaves the data as it was, and no stamp depends on it. Its arithmetic is then not done again.
/// This compares all the data, so a rule asks once.
pub fn is_as_stored(case: &Case) -> bool {
    !case.recheck_signer && case.keeps_data()
}

/// The position of the first certificate that the key may belong to.
pub fn owner<'c>(
    data: &Data,
    is_as_stored: bool,
    key: &PrivateKey,
    certificates: impl IntoIterator<Item = &'c Certificate>,
) -> Option<usize> {
    let belongs = if is_as_stored { PrivateKey::is_stated_to_belong_to } else { PrivateKey::belongs_to };
    certificates.into_iter().position(|certificate| belongs(key, certificate, data.budget) != Some(false))
}
