//! One row of the inventory.

use serde::Serialize;

use super::Exposure;
use crate::Place;

/// In the inventory by object, a row describes an object's main certificate, and any other that expires
/// sooner has an extra row. In the distinct one, `place` is the certificate's home. Text that is not
/// known is empty.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Holding {
    pub place: Place,
    pub content: Content,
    /// The entry's role, or else what the content suggests.
    pub role: &'static str,
    pub owner: String,
    /// What to call it: the common name, or else the organisation, or else the first DNS name.
    pub title: String,
    /// The common name.
    pub subject: String,
    /// The issuer's common name, or a Certificate's `Kind/name`.
    pub issuer: String,
    /// `NAMESPACE/NAME` of the Secret with the key whose signature was verified, or else the issuer's name.
    pub signer: String,
    pub signature: Signature,
    /// The position of the signer's row, if it is in the list.
    pub signed_by: Option<usize>,
    /// The position of the row that holds the same certificate with its key, or else of its first copy.
    pub same_as: Option<usize>,
    /// The pin, as `publicKeys` takes it.
    pub public_key: String,
    pub expires: String,
    /// In Unix time.
    pub not_after: Option<i64>,
    pub renewed_by: String,
    /// An `exposed` item of the settings matches it.
    pub exposed: bool,
    pub exposure: Exposure,
    /// For a guarded key, how many subjects can get it that should not.
    pub reachable_by: Option<usize>,
    /// For a CA's key, how many subjects can get it, readers and trusted ones included.
    pub subjects: Option<usize>,
    /// The PushSecrets that send the key to a store.
    pub pushed_by: Vec<String>,
    /// A CA's key that also lies in another namespace, or outside a Secret.
    pub is_copied: bool,
    pub field: String,
    /// The private key is in the object, or for a distinct row anywhere in the input.
    pub has_key: bool,
    pub is_ca: bool,
    pub dns_names: Vec<String>,
    pub is_extra: bool,
    /// Every certificate in the object. An extra row has none, and a distinct row its own.
    pub certificates: Vec<Listed>,
    /// For a distinct row, every object that holds the certificate or its key. The key's home is the first.
    pub holders: Vec<Held>,
}

impl Holding {
    /// For a distinct row, where the private key lies.
    pub fn key_home(&self) -> Option<&Place> {
        self.holders.first().filter(|held| held.has_key).map(|held| &held.place)
    }

    /// Someone who should not has the private key, or can get it.
    pub fn is_alarming(&self) -> bool {
        match self.exposure {
            Exposure::Inline | Exposure::Reachable | Exposure::Copied => true,
            Exposure::Yes => self.has_key,
            Exposure::Unknown | Exposure::Unguarded | Exposure::No => false,
        }
    }
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Certificate,
    /// Private keys with no certificate in use.
    Key,
    /// A cert-manager Certificate. It has a distinct row only until its Secret has a certificate.
    Request,
    /// Many roots that nothing in the input relies on, as in a system's trust store.
    Bundle,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Signature {
    /// It is self-signed.
    Itself,
    Verified,
    /// The signer is known only by its name.
    Unverified,
    /// The row has no one certificate.
    None,
}

/// An object that holds a distinct certificate, or its key.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Held {
    pub place: Place,
    pub has_key: bool,
}

/// One certificate in one field.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Listed {
    pub field: String,
    pub subject: String,
    pub issuer: String,
    /// The pin, as `publicKeys` takes it.
    pub public_key: String,
    pub not_before: i64,
    pub not_after: i64,
    pub is_ca: bool,
    pub has_key: bool,
}
