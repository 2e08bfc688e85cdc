//! The requests that the benchmark and the soak send.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::containers::random;
use crate::objects::{Edit, certificate, pod, secret, tls};
use crate::pki::{CA, LEAF, RSA_CA, RSA_LEAF, Spec, armour, b64};

/// Distinct RSA roots, made by changing the signature, which nothing verifies on a root.
pub fn roots(count: u16) -> String {
    let body = &RSA_CA.crt_der[..RSA_CA.crt_der.len() - 2];
    (0..count).map(|number| armour("CERTIFICATE", &[body, &number.to_be_bytes()].concat())).collect()
}

pub fn passwords(bytes: usize) -> Vec<u8> {
    (0..)
        .flat_map(|user| format!("user-{user}: {}\n", b64(random(user, 12))).into_bytes())
        .take(bytes)
        .collect()
}

pub fn anchor(pem: &str) -> Value {
    secret("postgres-demo.tenant-ca", &[("ca.crt", &pem)]).exposed()
}

pub fn p256_leaf() -> Value {
    tls("nats-demo-tls", &LEAF).field("ca.crt", &CA.crt)
}

/// What [`p256_leaf`] replaces in a renewal: an older certificate, for another key.
pub fn p256_leaf_before_renewal() -> Value {
    tls("nats-demo-tls", &Spec { seed: 1, ..Spec::leaf("db") }.days(-61, 29).signed_by(&CA))
        .field("ca.crt", &CA.crt)
}

/// Sound objects, from the cheapest to the dearest.
pub fn typical() -> Vec<(&'static str, Value)> {
    let names =
        "dnsNames: [nats-demo, nats-demo.tenant-acme.svc, '*.nats-demo-headless.tenant-acme.svc.cozy.local']";
    vec![
        ("password", secret("app", &[("password", b"s3cret-s3cret")])),
        ("exposed password", secret("postgres-demo-credentials", &[("app", b"s3cret-s3cret")]).exposed()),
        ("Certificate", certificate("nats-demo-tls", "Issuer/local", names)),
        ("trust anchor", anchor(&RSA_CA.crt)),
        ("RSA-2048 leaf", tls("nats-demo-tls", &RSA_LEAF).field("ca.crt", &RSA_CA.crt)),
        ("P-256 leaf", p256_leaf()),
        ("anchor of 140 roots", anchor(&roots(140))),
        ("exposed 512 KiB", secret("app", &[("users", &passwords(512 << 10))]).exposed()),
    ]
}

/// Settings with every preset and ten `custody` items.
pub fn everything_on() -> Value {
    let files = std::fs::read_dir(crate::project("presets")).expect("the presets folder");
    let mut presets: Vec<String> = files
        .filter_map(|file| Some(file.ok()?.file_name().to_str()?.strip_suffix(".yaml")?.to_owned()))
        .collect();
    presets.sort();
    let item = |number: u8| {
        json!({
            "name": format!("CA {number}"),
            "namespaces": ["tenant-acme"],
            "names": [format!("corp-{number}-ca")],
            "readers": ["ServiceAccount/tenant-acme/signer"],
            "publicKeys": [format!("sha256:{}", b64(Sha256::digest([number])))],
        })
    };
    json!({"presets": presets, "custody": (0..10).map(item).collect::<Value>()})
}

/// Sound objects to judge under [`everything_on`]. Both are in the namespace of the guarded keys.
pub fn under_everything() -> Vec<(&'static str, Value)> {
    vec![
        ("password, everything on", secret("app", &[("password", b"s3cret-s3cret")])),
        ("Pod, everything on", pod("app", "volumes: [{name: tls, secret: {secretName: app-tls}}]")),
    ]
}
