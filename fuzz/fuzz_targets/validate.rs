#![no_main]

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    pki_contract_fuzz::validate(payload);
});
