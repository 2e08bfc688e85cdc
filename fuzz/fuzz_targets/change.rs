#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| pki_contract_fuzz::change(input));
