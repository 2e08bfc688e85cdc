//! The fuzz targets, each a function of its input that panics on a fault.

mod answer;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::material::{Budget, SigningRequest, Verifier, key_store, load, scan};
use serde_json::{Value, json};

use crate::answer::answer;

const SEPARATOR: &[u8] = b"\n====\n";

/// What the detector finds, or cannot open, is denied in an exposed Secret.
pub fn detector(value: &[u8]) {
    let budget = Budget::default();
    let found = scan::scan_one(value, &budget);
    for key in found.keys.iter().filter_map(|key| key.parsed.as_ref()) {
        key.pin(&budget);
    }
    let in_file = scan::scan_one(value, &Budget::for_file(value.len()));
    assert!(
        found.keys.is_empty() || !in_file.keys.is_empty(),
        "a file's search missed what a request's found"
    );
    if !found.keys.is_empty() || !found.unopened.is_empty() {
        let data = json!({"value": BASE64_STANDARD.encode(value)});
        assert!(!is_admitted("redis-a-auth", data), "an exposed Secret passed with what the detector found");
    }
}

/// Reads the input in every way that PEM is read, and uses what loads.
pub fn pem(input: &[u8]) {
    let text = armoured(input);
    let budget = Budget::default();
    let _ = key_store::text_damage(input);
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

/// The input is a stored value and the one that replaces it, with `SEPARATOR` between them. The stored one is
/// also tried as the whole old object. What was stored is never a reason to deny, nor to keep an object.
pub fn change(input: &[u8]) {
    let at = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    let (old, new) = at.map_or((input, &[][..]), |at| (&input[..at], &input[at + SEPARATOR.len()..]));
    for kind in ["Secret", "ConfigMap"] {
        let object = |value: &[u8]| {
            let text = armoured(value);
            let value = match kind {
                "Secret" => BASE64_STANDARD.encode(text),
                _ => String::from_utf8_lossy(&text).into_owned(),
            };
            let data = json!({"ca.crt": value, "tls.crt": value, "tls.key": value});
            json!({"metadata": {"name": "app", "namespace": "shop"}, "data": data})
        };
        let admits = |operation: &str, object: &Value, old: &Value| {
            let request =
                json!({"kind": {"kind": kind}, "operation": operation, "object": object, "oldObject": old});
            answer(json!({"request": request}).to_string().as_bytes())["accepted"] == true
        };
        let new = object(new);
        let is_sound = admits("CREATE", &new, &Value::Null);
        for old in [object(old)].into_iter().chain(serde_json::from_slice(old).ok().filter(Value::is_object))
        {
            assert!(admits("UPDATE", &new, &old) || !is_sound, "a {kind} was denied for what it replaces");
            assert!(admits("DELETE", &Value::Null, &old), "a {kind} cannot be deleted");
        }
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
