//! Which fields the TLS rules load: those of a `kubernetes.io/tls` Secret, and of any Secret with an entry.

use crate::material::PrivateKey;
use crate::material::load::{Cause, Certificates, Survey};
use crate::resource::{Field, OwnCertificate, Reading, Slot, TLS};
use crate::rules::prelude::*;

/// A field that is not empty, and what it loads as.
pub type Loaded<'d, T> = (&'d Field<'d>, Result<&'d T, Cause>);

pub struct Pair<'d> {
    pub chain: Option<Loaded<'d, Certificates>>,
    pub key: Option<Loaded<'d, PrivateKey>>,
}

fn has_pairs(case: &Case) -> bool {
    !case.classification.is_anchor() && (case.entry().is_some() || case.resource.secret_type() == Some(TLS))
}

/// The certificates and keys of anything but a trust anchor.
pub fn pairs<'d>(case: &Case, data: &'d Data) -> Vec<Pair<'d>> {
    if !has_pairs(case) {
        return Vec::new();
    }
    let slots = data.slots().into_iter().filter_map(|slot| match slot.name {
        _ if case.entry().is_some() => Some(slot),
        "tls" => Some(slot),
        "ca" => Some(Slot { key: None, ..slot }),
        _ => None,
    });
    let load = |slot: Slot<'d>| {
        let reading = if slot.is_own() { Reading::Chain } else { Reading::Pool };
        Pair {
            chain: slot.certificate.and_then(|field| Some((field, data.certificates(field, reading)?))),
            key: slot.key.and_then(|field| Some((field, data.key(field)?))),
        }
    };
    slots.map(load).collect()
}

/// The certificate fields of a trust anchor.
pub fn anchors<'d>(case: &Case, data: &'d Data) -> Vec<Loaded<'d, Survey>> {
    if !case.classification.is_anchor() {
        return Vec::new();
    }
    let fields = data.slots().into_iter().filter_map(|slot| slot.certificate);
    fields.filter_map(|field| Some((field, data.anchor(field)?))).collect()
}

/// The certificates whose dates count.
pub fn own_certificates<'d>(case: &Case, data: &'d Data) -> Vec<OwnCertificate<'d>> {
    if !has_pairs(case) {
        return Vec::new();
    }
    let mut own = data.own_certificates(case.role() == Some(EntryRole::Ca));
    own.retain(|own| case.entry().is_some() || &*own.field.name == "tls.crt");
    own
}

/// The position of the first certificate that the key may belong to.
pub fn owner(chain: &Certificates, key: &PrivateKey, data: &Data) -> Option<usize> {
    chain.all.iter().position(|certificate| key.belongs_to(certificate, data.budget) != Some(false))
}
