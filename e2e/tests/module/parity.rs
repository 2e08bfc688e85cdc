//! The module answers as the native build does, on which the rule tables run.

use pki_contract_e2e::host::Cluster;
use pki_contract_e2e::workloads::typical;
use pki_contract_e2e::{examples, native, wasm};

use crate::prelude::*;

#[test]
fn on_every_example() {
    for review in examples::all() {
        let (request, settings) = (examples::request(&review).unwrap(), examples::settings(&review).unwrap());
        let cluster = Cluster::default();
        let expected = native::validate(&request, &settings, &cluster);
        assert_eq!(wasm::validate(&request, &settings, &cluster), expected, "{review:?}");
    }
}

#[test]
fn on_typical_writes() {
    for (name, object) in typical() {
        let write = create(object);
        assert_eq!(write.clone().in_wasm().ask("all"), write.ask("all"), "{name}");
    }
}

/// The detector has its own vector code for Wasm.
#[test]
fn on_every_form_of_a_key() {
    for (name, value) in key_forms().into_iter().chain(harmless_forms()) {
        let write = create(secret("app", &[("value", &value)]).exposed());
        assert_eq!(write.clone().in_wasm().ask("validate"), write.ask("validate"), "{name}");
    }
}

/// The big numbers have 32-bit limbs in Wasm.
#[test]
fn on_every_signature_algorithm() {
    for key in [Kind::Rsa(2048), Kind::P256, Kind::P384, Kind::P521, Kind::Ed25519] {
        let [ca, twin] = [0, 1].map(|seed| Spec { key, seed, ..Spec::ca("interior-ca") }.self_signed());
        let leaf = tls("nats-a-tls", &Spec { key, ..Spec::leaf("db") }.signed_by(&ca));
        assert_eq!(create(leaf.clone().field("ca.crt", &ca.crt)).in_wasm().outcome(), "admit", "{key:?}");
        let forged = create(leaf.field("ca.crt", &twin.crt));
        assert!(forged.outcome().contains("broken-chain"), "{key:?}");
        assert_eq!(forged.clone().in_wasm().ask("all"), forged.ask("all"), "{key:?}");
    }
}

#[test]
fn on_settings() {
    for settings in ["{}", "presets: [flux]", "presets: [cosystack]", "rules: {expired: block}"].map(yaml) {
        assert_eq!(wasm::validate_settings(&settings), native::validate_settings(&settings), "{settings}");
    }
}
