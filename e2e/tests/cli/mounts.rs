//! Offline, what a guarded Secret holds is known, so `key-mounted` need not go by a field's name alone.

use pki_contract_e2e::objects::{Edit, pod, secret};
use pki_contract_e2e::pki::{CA, LEAF};

use crate::check;

#[test]
fn a_field_with_only_certificates_may_be_mounted() {
    let settings =
        "{presets: [], custody: [{name: c, namespaces: [tenant-acme], names: [ca], readers: [User/a]}]}";
    let stored = secret("ca", &[("server.pem", &LEAF.crt), ("password", &"x")])
        .field("both.pem", CA.crt.clone() + &CA.key);
    let taking = |field: &str| {
        pod(
            "p",
            &format!(
                "volumes: [{{name: v, secret: {{secretName: ca, items: [{{key: {field}, path: a}}]}}}}]"
            ),
        )
    };
    assert_eq!(check(&[&stored, &taking("server.pem")], settings), [""; 0]);
    for field in ["both.pem", "password"] {
        assert_eq!(check(&[&stored, &taking(field)], settings), ["key-mounted p"], "{field}");
    }
    assert_eq!(check(&[&taking("server.pem")], settings), ["key-mounted p"]);
}
