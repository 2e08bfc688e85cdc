//! A Kubewarden policy that keeps private keys away from tenants and enforces who owns each PKI.
//!
//! The core is a pure function of a request, settings, a clock and a cluster reader. Imports point
//! one way: `host` and `offline`, `verdict`, `rules`, `contract`, `resource`, `material`.

mod contract;
#[cfg(target_os = "wasi")]
mod host;
mod material;
#[cfg(feature = "offline")]
#[doc(hidden)]
pub mod offline;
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

/// Entry points for the fuzz targets, which alone are built with `--cfg fuzzing`.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing {
    use crate::material::{Budget, Verifier, load, scan::Allowance};

    /// Whether the detector finds a key, and whether it gave up on some part.
    pub fn detect(value: &[u8]) -> (bool, bool) {
        let found = Allowance::new(650_000_000).scan(std::iter::once((0, value)));
        (!found.keys.is_empty(), !found.sealed.is_empty())
    }

    /// Reads the text in each of the four ways, uses what loads, and returns each way's error.
    pub fn load(text: &[u8]) -> [Option<&'static str>; 4] {
        let budget = Budget::new(50_000_000);
        let (chain, key) = (load::chain(text), load::key(text, &budget));
        if let Some((leaf, rest)) = chain.as_ref().ok().and_then(|chain| chain.all.split_first()) {
            let _ = (leaf.issuer_name(), leaf.allows(1), leaf.has_weak_signature());
            let _ = Verifier::default().chain(leaf, rest, &rest.last().into_iter().collect::<Vec<_>>());
            let _ = key.as_ref().map(|(key, _)| key.belongs_to(leaf, &budget));
        }
        [chain.err(), load::pool(text).err(), load::anchor(text, |_| {}).err(), key.err()]
    }
}
