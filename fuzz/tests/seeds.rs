//! Each target holds on its own seeds, so that a fuzzing run starts from inputs that pass.

use pki_contract_e2e::seeds;

#[test]
fn detector() {
    for input in seeds::detector() {
        pki_contract_fuzz::detector(&input);
    }
}

#[test]
fn pem() {
    for input in seeds::pem() {
        pki_contract_fuzz::pem(&input);
    }
}

#[test]
fn change() {
    for input in seeds::change() {
        pki_contract_fuzz::change(&input);
    }
}

#[test]
fn validate() {
    for input in seeds::validate() {
        pki_contract_fuzz::validate(&input);
    }
}

/// A seed with refused settings would never reach a rule.
#[test]
fn no_payload_is_malformed() {
    for input in seeds::validate() {
        let answer = String::from_utf8(pki_contract::validate(&input, 0)).unwrap();
        assert!(!answer.contains("[malformed]"), "{answer}");
    }
}
