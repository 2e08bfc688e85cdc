//! A Kubewarden policy that keeps private keys away from tenants and enforces who owns each PKI.
//!
//! The core is a pure function of a request, settings, a clock and a cluster reader. Imports point
//! one way: `host` and `offline`, `verdict`, `rules`, `contract`, `resource`, `material`.

mod contract;
#[cfg(target_os = "wasi")]
mod host;
mod material;
mod resource;
mod rules;
mod verdict;

/// Answers Kubewarden's `validate` call at the Unix time `now`, without look-ups.
///
/// The payload is `{"request": ..., "settings": ...}`, and the answer is a validation response, both in JSON.
///
/// ```
/// let payload = br#"{"request": {"operation": "DELETE"}, "settings": {}}"#;
/// assert_eq!(pki_contract::validate(payload, 0), br#"{"accepted":true}"#);
/// ```
pub fn validate(payload: &[u8], now: i64) -> Vec<u8> {
    verdict::wire::validate(payload, now, None)
}

/// Checks settings in JSON. The error starts with the path of the field at fault.
pub fn validate_settings(json: &str) -> Result<(), String> {
    contract::Contract::from_json(json).map(drop)
}
