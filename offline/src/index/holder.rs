//! An object that holds keys or certificates.

use pki_contract::internals::contract::schema::EntryRole;
use pki_contract::internals::resource::{FieldPath, Kind};

use super::{CertificateId, KeyId};
use crate::Object;

pub struct Holder<'a> {
    pub object: &'a Object,
    pub keys: Vec<HeldKey>,
    pub certificates: Vec<HeldCertificate>,
    /// Fields that could not be searched, and why.
    pub unopened: Vec<(FieldPath, &'static str)>,
    pub marks: Marks,
}

/// A private key in one field.
pub struct HeldKey {
    pub field: FieldPath,
    /// Absent where the public half cannot be worked out, as for an encrypted key.
    pub key: Option<KeyId>,
}

/// A certificate in one field.
pub struct HeldCertificate {
    pub field: FieldPath,
    pub certificate: CertificateId,
}

/// What the metadata of a Secret or a ConfigMap says, and what the contract makes of it.
#[derive(Default)]
pub struct Marks {
    /// The role of its entry.
    pub role: Option<EntryRole>,
    /// The value of the label `pki-contract/owner`.
    pub owner: String,
    pub is_exposed: bool,
    /// A copier that the settings or any preset knows has marked it as a copy.
    pub is_copy: bool,
    /// cert-manager keeps a key in it until the certificate is issued.
    pub is_next_key: bool,
    /// It is Helm's record of one revision of a release.
    pub is_helm_release: bool,
    /// The metadata names a cert-manager Certificate.
    pub is_cert_managers: bool,
    /// Its entry says that an operator mints it.
    pub is_an_operators: bool,
    /// `Kind/name` of its first owner.
    pub owner_reference: Option<String>,
}

impl<'a> Holder<'a> {
    pub fn namespace(&self) -> &'a str {
        &self.object.place.namespace
    }

    pub fn name(&self) -> &'a str {
        &self.object.place.name
    }

    pub fn is_secret(&self) -> bool {
        self.object.kind == Some(Kind::Secret)
    }

    /// It records what was once issued or installed, so its certificates may be long out of use.
    pub fn is_history(&self) -> bool {
        self.marks.is_helm_release
            || self.object.kind == Some(Kind::CertificateRequest)
            || self.object.is("acme.cert-manager.io", "Order")
            || self.object.is("certificates.k8s.io", "CertificateSigningRequest")
    }

    /// The first field that holds this private key.
    pub fn field_of(&self, key: KeyId) -> Option<&FieldPath> {
        self.keys.iter().find(|held| held.key == Some(key)).map(|held| &held.field)
    }
}
