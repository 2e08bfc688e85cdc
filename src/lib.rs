//! A Kubewarden policy that keeps private keys away from tenants and enforces who owns each PKI.
//!
//! The core is a pure function of a request, settings, a clock and a cluster reader. Imports point
//! one way: `host`, `verdict`, `rules`, `contract`, `access`, `resource`, `material`.

// Some items serve only the offline crate. The lints also run with its feature on.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

mod access;
mod contract;
#[cfg(target_os = "wasi")]
mod host;
mod material;
mod resource;
mod rules;
#[cfg(test)]
mod tests;
mod verdict;

// For the macro `views!`, which the offline crate uses too.
#[doc(hidden)]
pub use resource::json::MapOnly;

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
    rules::settings::load(json).map(drop)
}

/// The layers, for this workspace's other crates, which pin the exact version. Not a stable API.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($layer:ident)+) => {$(
            pub mod $layer {
                pub use crate::$layer::*;
            }
        )+};
    }
    open!(access contract material resource rules verdict);
}
