//! An object that holds keys or certificates.

use pki_contract::internals::resource::{FieldPath, Kind};

use super::{CertificateId, KeyId, Marks};
use crate::Object;
use crate::input::json::Map;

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
            || self.object.is("apps", "ControllerRevision")
            || self.object.kind == Some(Kind::ReplicaSet)
            || self.object.kind == Some(Kind::Pod) && self.has_finished()
            || self.object.kind == Some(Kind::CertificateRequest)
            || self.object.is("acme.cert-manager.io", "Order")
            || self.object.is("certificates.k8s.io", "CertificateSigningRequest")
    }

    fn has_finished(&self) -> bool {
        let phase = Map::parse(&self.object.json).unwrap_or_default().map("status").text("phase");
        matches!(phase.as_deref(), Some("Succeeded" | "Failed"))
    }

    /// The first field that holds this private key.
    pub fn field_of(&self, key: KeyId) -> Option<&FieldPath> {
        self.keys.iter().find(|held| held.key == Some(key)).map(|held| &held.field)
    }
}
