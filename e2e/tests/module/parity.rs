//! The module answers as the native build does, on which the rule tables run.

use pki_contract_e2e::host::Cluster;
use pki_contract_e2e::{examples, native, wasm};

#[test]
fn on_every_example() {
    for review in examples::all() {
        let (request, settings) = (examples::request(&review).unwrap(), examples::settings(&review).unwrap());
        let cluster = Cluster::default();
        let expected = native::validate(&request, &settings, &cluster);
        assert_eq!(wasm::validate(&request, &settings, &cluster), expected, "{review:?}");
    }
}
