//! Bytes to keys and certificates. Nothing here knows of Kubernetes.

mod budget;
mod certificate;
mod chain;
mod der;
pub mod encoding;
mod key;
mod lanes;
pub mod load;
mod pem;
pub mod scan;
mod signature;

pub use budget::{Budget, Work};
pub use certificate::{Certificate, KeyId, PublicKey, Summary};
pub use chain::{Chain, Verifier};
pub use key::PrivateKey;

/// Bytes that may be secret. There is no `Display` and `Debug` redacts, so no message can quote them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sensitive(Box<[u8]>);

impl Sensitive {
    pub fn new(bytes: impl Into<Box<[u8]>>) -> Self {
        Self(bytes.into())
    }

    pub fn reveal(&self) -> &[u8] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl std::fmt::Debug for Sensitive {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("[redacted]")
    }
}

/// `bytes[start..]`, empty when out of range.
fn from(bytes: &[u8], start: usize) -> &[u8] {
    bytes.get(start..).unwrap_or_default()
}

/// `bytes[..end]`, all of it when out of range.
fn until(bytes: &[u8], end: usize) -> &[u8] {
    bytes.get(..end).unwrap_or(bytes)
}
