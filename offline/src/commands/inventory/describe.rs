//! What a row says of an object, an issuance or a certificate.

use pki_contract::internals::contract::schema::{Date, EntryRole};
use pki_contract::internals::resource::{FieldPath, Kind};

use super::{Content, Exposure, Holding, Listed, Signature};
use crate::Object;
use crate::index::{CertificateId, Holder, Index, Issuance, KeyId, Signer};

/// A certificate that a row could describe.
#[derive(Clone, Copy)]
pub(super) struct Choice<'h> {
    pub certificate: CertificateId,
    pub field: &'h FieldPath,
    pub has_key: bool,
    pub is_ca: bool,
    pub not_after: i64,
}

impl<'h> Choice<'h> {
    pub fn new(index: &Index, certificate: CertificateId, field: &'h FieldPath, has_key: bool) -> Self {
        let known = &index.certificate(certificate).certificate;
        Self { certificate, field, has_key, is_ca: known.is_ca(), not_after: known.not_after }
    }

    pub fn listed(&self, index: &Index) -> Listed {
        let known = index.certificate(self.certificate);
        Listed {
            field: self.field.to_string(),
            subject: known.certificate.subject_name(),
            issuer: known.certificate.issuer_name(),
            public_key: index.key(known.key).pin.to_string(),
            not_before: known.certificate.not_before,
            not_after: self.not_after,
            is_ca: self.is_ca,
            has_key: self.has_key,
        }
    }
}

/// The orders that are cert-manager Certificates.
pub(super) fn requests<'i, 'a>(index: &'i Index<'a>) -> impl Iterator<Item = &'i Issuance<'a>> {
    index.issuances.iter().filter(|issuance| issuance.object.kind == Some(Kind::Certificate))
}

/// `NAMESPACE/NAME` of the Secret with this key.
pub(super) fn secret_of(index: &Index, key: KeyId) -> Option<String> {
    index.key(key).original.map(|id| index.holder(id).object.place.full_name())
}

impl Holding {
    fn blank(object: &Object, role: EntryRole, owner: &str, exposed: bool) -> Self {
        Self {
            place: object.place.clone(),
            content: Content::Key,
            role: role.word(),
            owner: owner.into(),
            title: String::new(),
            subject: String::new(),
            issuer: String::new(),
            signer: String::new(),
            signature: Signature::None,
            signed_by: None,
            same_as: None,
            public_key: String::new(),
            expires: String::new(),
            not_after: None,
            renewed_by: String::new(),
            exposed,
            exposure: if exposed { Exposure::Yes } else { Exposure::No },
            reachable_by: None,
            subjects: None,
            pushed_by: Vec::new(),
            is_copied: false,
            field: String::new(),
            has_key: false,
            is_ca: role == EntryRole::Ca,
            dns_names: Vec::new(),
            is_extra: false,
            certificates: Vec::new(),
            holders: Vec::new(),
        }
    }

    pub(super) fn of_request(issuance: &Issuance) -> Self {
        let role = issuance.role.unwrap_or(if issuance.is_ca { EntryRole::Ca } else { EntryRole::Leaf });
        let dns_names: Vec<_> = issuance.dns_names.iter().map(|(name, _)| name.clone()).collect();
        Self {
            content: Content::Request,
            title: dns_names.first().unwrap_or(&issuance.name).clone(),
            issuer: issuance.issuer.clone(),
            signer: issuance.issuer.clone(),
            signature: Signature::Unverified,
            renewed_by: issuance.renewal.renewer().to_string(),
            dns_names,
            ..Self::blank(issuance.object, role, &issuance.owner, issuance.is_exposed)
        }
    }

    pub(super) fn of_keys(index: &Index, holder: &Holder, role: EntryRole) -> Self {
        Self { has_key: true, ..Self::in_holder(index, holder, role) }
    }

    pub(super) fn of_certificate(index: &Index, holder: &Holder, role: EntryRole, choice: Choice) -> Self {
        let known = index.certificate(choice.certificate);
        let certificate = &known.certificate;
        let dns_names: Vec<_> = certificate.dns_names().into_iter().map(String::from).collect();
        let label = Some(certificate.subject_label()).filter(|label| !label.is_empty());
        let (signature, secret) = match index.signer(choice.certificate) {
            Signer::Itself => (Signature::Itself, None),
            Signer::Verified(key) => (Signature::Verified, secret_of(index, key)),
            Signer::Unverified | Signer::Absent => (Signature::Unverified, None),
        };
        Self {
            content: Content::Certificate,
            title: label.or_else(|| dns_names.first().cloned()).unwrap_or_default(),
            subject: certificate.subject_name(),
            issuer: certificate.issuer_name(),
            signer: secret.unwrap_or_else(|| certificate.issuer_label()),
            signature,
            public_key: index.key(known.key).pin.to_string(),
            expires: Date(choice.not_after).to_string(),
            not_after: Some(choice.not_after),
            field: choice.field.to_string(),
            has_key: choice.has_key,
            is_ca: choice.is_ca,
            dns_names,
            ..Self::in_holder(index, holder, role)
        }
    }

    fn in_holder(index: &Index, holder: &Holder, role: EntryRole) -> Self {
        Self {
            renewed_by: index.renewer(holder).to_string(),
            ..Self::blank(holder.object, role, &holder.marks.owner, holder.marks.is_exposed)
        }
    }
}
