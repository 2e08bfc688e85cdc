//! Keys in each format with one part damaged, and keys beside the wrong certificate.

use pki_contract_e2e::pki::{Identity, Kind, Spec, armour, elements, sequence};

use crate::edits;
use crate::question::{Case, Question};

fn identity(key: Kind, seed: u64) -> Identity {
    Spec { key, seed, ..Spec::leaf("db") }.self_signed()
}

fn case(name: String, own: &Identity, key: &[u8]) -> Case {
    Question::Pair { crt: own.crt.clone(), key: armour("PRIVATE KEY", key) }.named(name)
}

pub fn pairs() -> Vec<Case> {
    let mut cases = Vec::new();
    for kind in [Kind::Rsa(1024), Kind::P256, Kind::P384, Kind::P521, Kind::Ed25519] {
        let [own, other] = [0, 1].map(|seed| identity(kind, seed));
        cases.push(case(format!("{kind:?} own key"), &own, &own.key_der));
        cases.push(case(format!("{kind:?} another key"), &own, &other.key_der));
        // The secret is the second element of SEC1, and the modulus that of PKCS#1.
        let mut mixed = elements(&own.traditional_der);
        mixed[1] = elements(&other.traditional_der).swap_remove(1);
        for (name, certificate) in [("stated", &own), ("true", &other)] {
            cases.push(case(
                format!("{kind:?} mixed, beside the {name} key"),
                certificate,
                &sequence(&[&mixed.concat()]),
            ));
        }
    }
    cases
}

pub fn cases() -> Vec<Case> {
    let random = &mut fastrand::Rng::with_seed(2);
    let [rsa, ecdsa, edwards] = [Kind::Rsa(1024), Kind::P256, Kind::Ed25519].map(|kind| identity(kind, 0));
    let mut cases = pairs();
    for (format, own, key) in [
        ("PKCS#1", &rsa, &rsa.traditional_der),
        ("SEC1", &ecdsa, &ecdsa.traditional_der),
        ("PKCS#8 RSA", &rsa, &rsa.key_der),
        ("PKCS#8 ECDSA", &ecdsa, &ecdsa.key_der),
        ("PKCS#8 Ed25519", &edwards, &edwards.key_der),
    ] {
        let edits = edits::of(key, random).into_iter();
        cases.extend(edits.map(|(edit, key)| case(format!("{format} key{edit}"), own, &key)));
    }
    cases
}
