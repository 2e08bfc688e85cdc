//! Bytes to keys and certificates. Nothing here knows of Kubernetes.

mod alt_name;
mod budget;
mod certificate;
mod chain;
mod damage;
mod der;
pub mod encoding;
mod extension;
mod key;
pub mod key_store;
mod lanes;
pub mod load;
mod name;
#[cfg(not(target_family = "wasm"))]
mod native;
mod pem;
mod public_key;
mod request;
mod rsa_key;
pub mod scan;
mod signature;
mod strict;

pub use budget::{Budget, Work};
pub use certificate::Certificate;
pub use chain::{CLOCK_SKEW, Chain, Doubt, Flaw, Issuers, Verifier};
pub use key::PrivateKey;
pub use public_key::{Curve, KeyId, Pin, PublicKey};
pub use request::SigningRequest;
pub use signature::Signed;

/// What is wrong, and what to do. It is a constant, so it cannot quote a value.
pub type Cause = &'static str;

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
