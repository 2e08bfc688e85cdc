#![no_main]

use pki_contract_fuzz::{base64, validate_secret};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Mutating base64 seldom gives new DER, so DER is tried inside armour.
    let armoured = |label| format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", base64(input));
    let text = if input.starts_with(&[0x30]) {
        ["CERTIFICATE", "PRIVATE KEY"].map(armoured).concat().into()
    } else {
        input.to_vec()
    };
    let [chain, _, anchor, key] = pki_contract::fuzzing::load(&text);
    if anchor.is_none() {
        assert!(key.is_some(), "a trust anchor loaded as a key");
    }
    let answer = validate_secret(
        "nats-a-tls",
        serde_json::json!({"tls.crt": base64(&text), "tls.key": base64(&text)}),
    );
    assert!(
        text.is_empty() || chain.or(key).is_none() || answer["accepted"] == false,
        "what does not load was admitted"
    );
});
