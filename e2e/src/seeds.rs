//! The first inputs of each fuzz target, made from the tests' fixtures.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::containers::{WRAPPINGS, harmless_forms, key_forms, key_store};
use crate::csr::{COMMON_NAME, Csr};
use crate::objects::{
    Edit, certificate_request, cluster_role, cluster_role_binding, deployment, object, pod, request,
    role_binding, tls, yaml,
};
use crate::pki::{CA, Identity, LEAF, OTHER_CA, RSA_LEAF, b64};
use crate::{examples, workloads};

fn forms() -> Vec<Vec<u8>> {
    key_forms().into_iter().chain(harmless_forms()).map(|(_, value)| value).collect()
}

pub fn detector() -> Vec<Vec<u8>> {
    let mut seeds = forms();
    seeds.extend([false, true].map(|is_legacy| key_store(&LEAF, "", is_legacy)));
    seeds.extend(WRAPPINGS.iter().map(|(_, wrap)| wrap(&LEAF.traditional_der)));
    seeds
}

pub fn pem() -> Vec<Vec<u8>> {
    let mut seeds = forms();
    for identity in [&*LEAF, &*RSA_LEAF, &*CA] {
        seeds.push(format!("{}{}{}", identity.crt, CA.crt, identity.key).into());
    }
    seeds.extend([CA.crt_der.clone(), RSA_LEAF.key_der.clone(), key_store(&LEAF, "", true)]);
    let body: String = signing_request().lines().filter(|line| !line.starts_with('-')).collect();
    seeds.push(BASE64_STANDARD.decode(body).expect("base64"));
    seeds
}

/// A stored value, a line of four equals signs, and the value that replaces it.
pub fn change() -> Vec<Vec<u8>> {
    let pair = |identity: &Identity| format!("{}{}", identity.crt, identity.key).into_bytes();
    let malformed = json!({"metadata": {"labels": 1}, "data": {"ca.crt": ["?"]}}).to_string();
    let values = [pair(&CA), pair(&LEAF), CA.crt.clone().into(), OTHER_CA.crt_der.clone(), Vec::new()];
    let old = values.iter().cloned().chain([malformed.into()]);
    old.flat_map(|old| values.each_ref().map(|new| [&old[..], b"\n====\n", new].concat())).collect()
}

/// Payloads for `validate`. The member `lookedUp` answers every look-up.
pub fn validate() -> Vec<Vec<u8>> {
    let mut payloads = Vec::new();
    for (_, object) in workloads::typical().iter().take(6) {
        payloads.push(json!({"request": request(object, Some(object)), "settings": {}}));
    }
    let bundle = |pem: &str| object("v1", "ConfigMap", "roots").with("/data", json!({"ca.crt": pem}));
    for (old, new) in [(tls("ca", &CA), tls("ca", &OTHER_CA)), (bundle(&CA.crt), bundle(&OTHER_CA.crt))] {
        let update = request(&new, Some(&old));
        let delete = update.clone().with("/operation", "DELETE").with("/object", Value::Null);
        payloads.extend([update, delete].map(|request| json!({"request": request, "settings": custody()})));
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
        certificate_request("ClusterIssuer/corp", &signing_request()),
        pod("app", volumes),
        deployment("app", environment),
        role_binding("a", "ClusterRole/reader", &["User/alice", "ServiceAccount/team-a/ci"]),
        cluster_role_binding("a", "ClusterRole/reader", &["Group/helpdesk"]),
    ]
}

fn signing_request() -> String {
    Csr { subject: &[(COMMON_NAME, "db")], dns_names: &["db.example.com"], ..Csr::default() }
        .with_key_of(&LEAF)
}
