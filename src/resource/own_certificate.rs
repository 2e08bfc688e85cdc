//! Which certificates of a Secret are its own, rather than ones that it trusts.

use std::collections::BTreeMap;

use super::certificate::TEMPORARY_ISSUER;
use super::data::{Data, Field, Reading};
use crate::material::Certificate;
use crate::material::scan::FoundCertificate;

/// Keys beyond this many are not paired by content.
const MOST_PAIRED: usize = 64;

pub struct OwnCertificate<'a> {
    pub field: &'a Field<'a>,
    pub certificate: &'a Certificate,
    beside: Beside<'a>,
}

/// The certificates that may lead from an own one to its CA.
enum Beside<'a> {
    /// Those after it in a field that was chosen by name.
    InField(&'a [Certificate]),
    /// All in the Secret, where it was chosen by content.
    InSecret(&'a [FoundCertificate]),
}

impl<'a> OwnCertificate<'a> {
    pub fn intermediates(&self) -> Vec<&'a Certificate> {
        match self.beside {
            Beside::InField(rest) => rest.iter().collect(),
            Beside::InSecret(all) => all.iter().map(|found| &found.certificate).collect(),
        }
    }

    /// The stand-in that cert-manager writes while it waits for the real issuer.
    pub fn is_temporary(&self) -> bool {
        let name = TEMPORARY_ISSUER;
        // The search first, because decoding the name costs more.
        memchr::memmem::find(self.certificate.issuer(), name.as_bytes()).is_some()
            && !self.certificate.is_ca()
            && self.certificate.issuer_name() == name
    }
}

impl Data<'_> {
    /// The first certificate of `tls.crt`, and of each `NAME.crt` beside a `NAME.key`. Then, whatever the
    /// fields are called, the certificate of each further key. A listed CA need not bring its key.
    pub fn own_certificates(&self, is_listed_ca: bool) -> Vec<OwnCertificate<'_>> {
        let slots = self.slots().into_iter().filter(|slot| slot.is_own());
        let mut own: Vec<_> =
            slots.filter_map(|slot| self.first_in(slot.certificate?, Reading::Chain)).collect();
        let by_content = if self.has_other_names() { self.paired_by_content(&own) } else { Vec::new() };
        if own.is_empty() && is_listed_ca && !by_content.iter().any(|own| own.certificate.is_ca()) {
            own.extend(self.field("ca.crt").and_then(|field| self.first_in(field, Reading::Pool)));
        }
        own.extend(by_content);
        if own.is_empty() && self.has_other_names() {
            own.extend(self.unpaired(is_listed_ca));
        }
        own
    }

    /// Whether the Secret is a CA, if its certificates tell.
    pub fn is_ca(&self) -> Option<bool> {
        let own = self.own_certificates(false);
        own.iter().filter(|own| !own.is_temporary()).map(|own| own.certificate.is_ca()).max()
    }

    pub fn first_in<'d>(&self, field: &'d Field<'d>, reading: Reading) -> Option<OwnCertificate<'d>> {
        let (certificate, rest) = self.loaded(Some(field), reading).split_first()?;
        Some(OwnCertificate { field, certificate, beside: Beside::InField(rest) })
    }

    /// Whether names alone may not tell what belongs together. If they do, no search is needed.
    fn has_other_names(&self) -> bool {
        let has_lone_key =
            || self.slots().iter().any(|slot| slot.key.is_some() && slot.certificate.is_none());
        self.fields.iter().any(|field| !field.is_in_slot() && !field.value.is_empty()) || has_lone_key()
    }

    /// One certificate for each key that is not in a named pair. A CA that was renewed has several for one
    /// key, and the latest counts.
    fn paired_by_content<'d>(&'d self, named: &[OwnCertificate]) -> Vec<OwnCertificate<'d>> {
        let mut latest = BTreeMap::<_, &FoundCertificate>::new();
        for (key_field, found) in self.pairs() {
            let has_twin = key_field
                .name
                .strip_suffix(".key")
                .is_some_and(|name| self.field(&format!("{name}.crt")).is_some());
            if !has_twin {
                let best = latest.entry(found.certificate.public_key().id()).or_insert(found);
                if found.certificate.not_after > best.certificate.not_after {
                    *best = found;
                }
            }
        }
        for own in named {
            latest.remove(&own.certificate.public_key().id());
        }
        latest.into_values().take(MOST_PAIRED).filter_map(|found| self.own(found)).collect()
    }

    /// Where no key could be paired: a listed CA's first CA certificate, or the first leaf beside a key that
    /// is encrypted or wrong.
    fn unpaired(&self, is_listed_ca: bool) -> Option<OwnCertificate<'_>> {
        let contents = self.contents();
        let is_in_slot = |value: usize| self.fields.get(value).is_some_and(Field::is_in_slot);
        let has_other_key = contents.keys.iter().any(|key| !is_in_slot(key.value));
        if !is_listed_ca && contents.keys.is_empty() {
            return None;
        }
        // Where both have conventional names and those differ, the certificate is one to trust.
        let mut candidates =
            contents.certificates.iter().filter(|found| has_other_key || !is_in_slot(found.value));
        self.own(candidates.find(|found| found.certificate.is_ca() == is_listed_ca)?)
    }

    fn own<'d>(&'d self, found: &'d FoundCertificate) -> Option<OwnCertificate<'d>> {
        let beside = Beside::InSecret(&self.contents().certificates);
        Some(OwnCertificate { field: self.fields.get(found.value)?, certificate: &found.certificate, beside })
    }
}
