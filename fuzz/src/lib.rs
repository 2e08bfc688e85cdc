//! The fuzz targets, each a function of its input that panics on a fault.

mod answer;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::material::{Budget, SigningRequest, Verifier, load, scan};
use serde_json::{Value, json};

use crate::answer::answer;

/// What the detector finds, or cannot open, is denied in an exposed Secret.
pub fn detector(value: &[u8]) {
    let budget = Budget::default();
    let found = scan::scan_one(value, &budget);
    for key in found.keys.iter().filter_map(|key| key.parsed.as_ref()) {
        key.pin(&budget);
    }
    if !found.keys.is_empty() || !found.unopened.is_empty() {
        let data = json!({"value": BASE64_STANDARD.encode(value)});
        assert!(!is_admitted("redis-a-auth", data), "an exposed Secret passed with what the detector found");
    }
}

/// Reads the input in every way that PEM is read, and uses what loads.
pub fn pem(input: &[u8]) {
    let text = armoured(input);
    let budget = Budget::default();
    let _ = (SigningRequest::parse(&text), load::pool(&text, &budget));
    let (chain, key) = (load::chain(&text, &budget), load::key(&text, &budget));
    if let Some((leaf, rest)) = chain.as_ref().ok().and_then(|chain| chain.all.split_first()) {
        let _ = (leaf.subject_name(), leaf.issuer_name(), leaf.dns_names(), leaf.pin());
        let intermediates: Vec<_> = rest.iter().collect();
        Verifier::new(&budget).validate(
            leaf,
            &intermediates,
            &[rest.last().unwrap_or(leaf)],
            leaf.not_before,
        );
        if let Ok((key, _)) = &key {
            key.belongs_to(leaf, &budget);
        }
    }
    assert!(key.is_err() || load::anchor(&text, &budget, |_| {}).is_err(), "a trust anchor loaded as a key");
    if !text.is_empty() && (chain.is_err() || key.is_err()) {
        let encoded = BASE64_STANDARD.encode(&text);
        let data = json!({"tls.crt": encoded, "tls.key": encoded});
        assert!(!is_admitted("nats-a-tls", data), "what does not load was admitted");
    }
}

/// A whole payload: the request, the settings, and the answer to look-ups.
pub fn validate(payload: &[u8]) {
    answer(payload);
}

/// Changing base64 seldom gives new DER, so an input that starts as DER does is put into PEM blocks.
fn armoured(input: &[u8]) -> Vec<u8> {
    const SEQUENCE: u8 = 0x30;
    if input.first() != Some(&SEQUENCE) {
        return input.to_vec();
    }
    let body = BASE64_STANDARD.encode(input);
    let block = |label| format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n");
    ["CERTIFICATE REQUEST", "CERTIFICATE", "PRIVATE KEY"].map(block).concat().into()
}

/// Under the default settings, in a tenant's namespace.
fn is_admitted(name: &str, data: Value) -> bool {
    let object = json!({"metadata": {"name": name, "namespace": "tenant-a"}, "data": data});
    let payload = json!({"request": {"kind": {"kind": "Secret"}, "operation": "CREATE", "object": object}});
    answer(payload.to_string().as_bytes())["accepted"] == true
}
