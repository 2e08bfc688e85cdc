//! The first inputs of each fuzz target, made from the tests' fixtures.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::containers::{WRAPPINGS, harmless_forms, key_forms};
use crate::objects::{
    Edit, certificate_request, cluster_role, cluster_role_binding, deployment, pod, request, role_binding,
    tls, yaml,
};
use crate::pki::{CA, LEAF, RSA_LEAF, armour, b64, der, oid, sequence};
use crate::{examples, workloads};

fn forms() -> Vec<Vec<u8>> {
    key_forms().into_iter().chain(harmless_forms()).map(|(_, value)| value).collect()
}

pub fn detector() -> Vec<Vec<u8>> {
    let mut seeds = forms();
    seeds.extend(WRAPPINGS.iter().map(|(_, wrap)| wrap(&LEAF.traditional_der)));
    seeds
}

pub fn pem() -> Vec<Vec<u8>> {
    let mut seeds = forms();
    for identity in [&*LEAF, &*RSA_LEAF, &*CA] {
        seeds.push(format!("{}{}{}", identity.crt, CA.crt, identity.key).into());
    }
    seeds.extend([CA.crt_der.clone(), RSA_LEAF.key_der.clone(), signing_request()]);
    seeds
}

/// Payloads for `validate`. The member `lookedUp` answers every look-up.
pub fn validate() -> Vec<Vec<u8>> {
    let mut payloads = Vec::new();
    for (_, object) in workloads::typical().iter().take(6) {
        payloads.push(json!({"request": request(object, Some(object)), "settings": {}}));
    }
    for review in examples::all() {
        let request = examples::request(&review).expect("a readable example");
        payloads.push(
            json!({"request": request, "settings": examples::settings(&review).expect("its settings")}),
        );
    }
    let reader =
        cluster_role("reader", "[{apiGroups: [''], resources: [secrets, pods/exec], verbs: [get, create]}]");
    for object in against_custody() {
        payloads.push(json!({"request": request(&object, None), "settings": custody(), "lookedUp": reader}));
    }
    payloads.iter().map(|payload| payload.to_string().into()).collect()
}

fn custody() -> Value {
    let pin = format!("sha256:{}", b64(Sha256::digest(&CA.public_der)));
    let limits = yaml("[{allow: {dnsNames: ['*.example.org'], wildcards: false}}]");
    let item = json!({
        "name": "corporate CA",
        "namespaces": ["tenant-acme"],
        "names": ["corp-*"],
        "readers": ["ServiceAccount/tenant-acme/signer"],
        "publicKeys": [pin],
    });
    json!({"presets": [], "lookups": true, "trusted": ["Group/admins"], "custody": [item], "certificates": limits})
}

/// Each breaks a rule under [`custody`].
fn against_custody() -> [Value; 6] {
    let volumes = "volumes: [{name: a, secret: {secretName: corp-ca, items: [{key: tls.key, path: key}]}},
        {name: b, projected: {sources: [{secret: {name: corp-ca}}]}}]";
    let environment = "containers: [{name: app, envFrom: [{secretRef: {name: corp-ca}}],
        env: [{name: KEY, valueFrom: {secretKeyRef: {name: corp-ca, key: tls.key}}}]}]";
    [
        tls("copy", &CA).within("team-a"),
        certificate_request("ClusterIssuer/corp", &armour("CERTIFICATE REQUEST", &signing_request())),
        pod("app", volumes),
        deployment("app", environment),
        role_binding("a", "ClusterRole/reader", &["User/alice", "ServiceAccount/team-a/ci"]),
        cluster_role_binding("a", "ClusterRole/reader", &["Group/helpdesk"]),
    ]
}

/// A CSR for `db.example.com`, in DER. Its signature is not a real one.
fn signing_request() -> Vec<u8> {
    let subject = sequence(&[&der(0x31, &[&sequence(&[&oid("2.5.4.3"), &der(12, &[b"db"])])])]);
    let names = sequence(&[&oid("2.5.29.17"), &der(4, &[&sequence(&[&der(0x82, &[b"db.example.com"])])])]);
    let extensions = sequence(&[&oid("1.2.840.113549.1.9.14"), &der(0x31, &[&sequence(&[&names])])]);
    let content = sequence(&[&[2, 1, 0], &subject, &LEAF.public_der, &der(0xa0, &[&extensions])]);
    sequence(&[&content, &sequence(&[&oid("1.2.840.10045.4.3.2")]), &der(3, &[&[0; 8]])])
}
