//! Which certificates of a Secret are its own, rather than ones that it trusts.

use super::certificate::TEMPORARY_ISSUER;
use super::data::{Data, Field, Reading};
use crate::material::Certificate;

pub struct OwnCertificate<'a> {
    pub field: &'a Field<'a>,
    pub certificate: &'a Certificate,
    pub intermediates: &'a [Certificate],
}

impl OwnCertificate<'_> {
    /// The stand-in that cert-manager writes while it waits for the real issuer.
    pub fn is_temporary(&self) -> bool {
        let name = TEMPORARY_ISSUER;
        // The search first, because parsing the name costs more.
        self.certificate.issuer().windows(name.len()).any(|window| window == name.as_bytes())
            && !self.certificate.is_ca()
            && self.certificate.issuer_name() == name
    }
}

impl Data<'_> {
    /// The first certificate of each field that has a key field beside it, and of `tls.crt`.
    /// A listed CA that keeps its key elsewhere is its `ca.crt`.
    pub fn own_certificates(&self, is_listed_ca: bool) -> Vec<OwnCertificate<'_>> {
        let own = |field, reading| {
            let (certificate, intermediates) = self.loaded(field, reading).split_first()?;
            Some(OwnCertificate { field: field?, certificate, intermediates })
        };
        let slots = self.slots().into_iter().filter(|slot| slot.is_own());
        let mut all: Vec<_> = slots.filter_map(|slot| own(slot.certificate, Reading::Chain)).collect();
        if all.is_empty() && is_listed_ca {
            all.extend(own(self.field("ca.crt"), Reading::Pool));
        }
        all
    }

    /// Whether the Secret is a CA, if its certificates tell.
    pub fn is_ca(&self) -> Option<bool> {
        let own = self.own_certificates(false);
        own.iter().filter(|own| !own.is_temporary()).map(|own| own.certificate.is_ca()).max()
    }
}
