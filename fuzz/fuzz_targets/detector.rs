#![no_main]

use pki_contract_fuzz::{base64, validate_secret};

libfuzzer_sys::fuzz_target!(|value: &[u8]| {
    let (has_key, is_sealed) = pki_contract::fuzzing::detect(value);
    if has_key || is_sealed {
        let answer = validate_secret("redis-a-auth", serde_json::json!({"value": base64(value)}));
        assert_eq!(answer["accepted"], false, "an exposed Secret passed with what the detector found");
    }
});
