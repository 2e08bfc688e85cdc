//! Which deletions, ConfigMaps and Pods the guard is sent with no `custody` item near them.

use pki_contract_e2e::api::{Api, path};
use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::objects::{Edit, deployment, object, pod, secret, yaml};
use pki_contract_e2e::pki::{CA, b64};
use pki_contract_e2e::process::eventually;
use serde_json::{Value, json};

use super::{UNREACHABLE, assert_sent, close_both};

const COPY: &str = "trust.cert-manager.io/bundle";

fn config_map(name: &str, text: &str) -> Value {
    object("v1", "ConfigMap", name).with("/data/file", text)
}

fn control_plane(api: &Api, controller: &str) -> Api {
    api.acting_as(&format!("system:serviceaccount:kube-system:{controller}"))
}

#[test]
#[ignore = "needs etcd, kube-apiserver and helm: make test-scope"]
fn the_guard_is_sent_what_can_lose_a_ca_or_ask_for_a_certificate() {
    let plane = ControlPlane::start();
    let api = &plane.api;
    let labelled = secret("labelled", &[]).label("pki-contract/material", "ca-key");
    let deletions = [
        (labelled.clone(), true),
        (secret("key-alone", &[]).label("pki-contract/role", "ca"), true),
        (secret("guarded", &[]), true),
        (secret("leaf", &[]).label("pki-contract/material", "private-key"), false),
        (secret("password", &[]), false),
    ];
    let large = |end: &str| config_map("large", &format!("{}{end}", "a".repeat(1_000_000)));
    for stored in
        deletions.iter().map(|(secret, _)| secret).chain([&config_map("roots", &CA.crt), &large("")])
    {
        api.create(stored).ok();
    }
    let settings =
        "{presets: [hypershift], custody: [{name: CA, namespaces: [tenant-acme], names: [guarded]}],
        certificates: [{match: {namespaces: [tenant-*]}, allow: {isCA: false}}]}";
    close_both(&plane, &yaml(settings), "losses");

    let delete = |api: &Api, path: &str| api.send("DELETE", &format!("{path}?dryRun=All"), &Value::Null);
    for (secret, is_sent) in &deletions {
        assert_sent(delete(api, &path(secret)), *is_sent);
    }
    assert_sent(delete(api, "/api/v1/namespaces/tenant-acme/secrets"), true);
    for controller in ["namespace-controller", "generic-garbage-collector"] {
        assert_sent(delete(&control_plane(api, controller), &path(&labelled)), false);
    }

    let many = |count: usize| Value::from_iter((0..count).map(|n| (format!("{n:x}"), "")));
    for (written, is_sent) in [
        (config_map("a", "text"), false),
        (object("v1", "ConfigMap", "a").with("/binaryData/empty", ""), false),
        (config_map("a", &format!("key: |\n  {}", CA.key)), true),
        (config_map("a", &format!("client-key-data: {}", b64(&CA.key))), true),
        (object("v1", "ConfigMap", "a").with("/binaryData/file", b64(&CA.crt)), true),
        (config_map("a", &CA.crt).label(COPY, "roots"), false),
        (object("v1", "ConfigMap", "a").with("/data", many(2_000)), false),
        (object("v1", "ConfigMap", "a").with("/data", many(40_000)), true),
    ] {
        assert_sent(api.dry_run(&written), is_sent);
    }
    assert_sent(api.replace(&config_map("roots", "emptied")), true);
    assert_sent(api.replace(&large("b")), false);
    assert_sent(api.replace(&large(&CA.crt)), true);
    assert_sent(
        control_plane(api, "root-ca-cert-publisher").dry_run(&config_map("kube-root-ca.crt", &CA.crt)),
        false,
    );

    let volume = |driver: &str| {
        format!("volumes: [{{name: a, emptyDir: {{}}}}, {{name: b, csi: {{driver: {driver}}}}}]")
    };
    assert_sent(api.dry_run(&pod("a", &volume("csi.cert-manager.io"))), true);
    assert_sent(api.dry_run(&deployment("a", &volume("csi.cert-manager.io"))), true);
    assert_sent(api.dry_run(&pod("a", &volume("csi.example.org"))), false);
    plane.add_namespace(&namespace("unlimited"));
    assert_sent(api.dry_run(&pod("a", &volume("csi.cert-manager.io")).within("unlimited")), false);

    // With the gate out of the way, it shows that the guard leaves the gate's ConfigMaps to it.
    let mut both = api.get("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/both").ok();
    both["webhooks"][0]["failurePolicy"] = json!("Ignore");
    api.replace(&both).ok();
    let named = config_map("root-ca", &CA.crt);
    assert!(eventually(|| !api.dry_run(&named).text.contains(UNREACHABLE)));
}
