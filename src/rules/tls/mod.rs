//! Would a TLS server work with these fields, and did the right CA sign them?

pub mod broken_chain;
pub mod expired;
pub(super) mod fields;
pub mod invalid_pem;
pub mod key_mismatch;
pub mod not_yet_valid;
pub mod renewal_due;
pub mod unusable_certificate;
pub mod weak_crypto;
pub mod wrong_signer;
