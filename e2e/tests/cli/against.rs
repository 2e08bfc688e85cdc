//! `check --against`: what a change would break.

use pki_contract_e2e::objects::{Edit, object, role_binding, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF, OTHER_CA, Spec};
use pki_contract_e2e::process::Finished;
use serde_json::{Value, json};

use crate::{cli, findings};

const SETTINGS: &str = "{presets: [], exposed: [{labels: {shared: 'true'}}], \
    custody: [{name: root, namespaces: [pki], names: [ca]}]}";
const NONE: [&str; 0] = [];

fn run(flags: &str, stored: &[Value], change: &str) -> Finished {
    let stored = json!(stored).to_string();
    let files = [("s", SETTINGS), ("stored.json", &stored), ("change.yaml", change)];
    let line = format!("check -s s --against stored.json {flags} change.yaml");
    cli(&line, &files.map(|(name, text)| (name, text.as_bytes())), "")
}

/// `rule name` for each finding.
fn news(stored: &[Value], change: &[Value]) -> Vec<String> {
    let found = findings(&run("-o json", stored, &json!(change).to_string()));
    found.iter().map(|each| format!("{} {}", each["rule"], each["name"]).replace('"', "")).collect()
}

fn root() -> Value {
    tls("ca", &CA).within("pki")
}

#[test]
fn only_what_is_new_is_reported_and_the_rest_is_counted() {
    let edit = |name: &str| role_binding(name, "ClusterRole/edit", &["Group/interns"]).within("pki");
    let (stored, password) = ([root(), edit("old")], secret("login", &[("password", &"x")]));
    assert_eq!(news(&stored, &[password.clone(), edit("old")]), NONE);
    assert_eq!(news(&stored, &[edit("new")]), ["key-reach new"]);
    let result = run("--fail-on warn", &stored, &password.to_string());
    assert!(result.status == 0 && result.out.contains("Left out 1 finding that the stored"), "{result:?}");
}

#[test]
fn an_object_whose_name_is_stored_is_an_update() {
    assert_eq!(news(&[root()], &[tls("ca", &OTHER_CA).within("pki")]), ["ca-lost ca"]);
    assert_eq!(news(&[root()], &[root().with("/data", json!({})).with("/type", "Opaque")]), ["ca-lost ca"]);
    assert_eq!(news(&[root()], &[root().label("a", "b")]), NONE);
    assert_eq!(news(&[root()], &[tls("ca", &OTHER_CA).within("shop")]), NONE);
}

#[test]
fn an_object_that_the_change_does_not_touch_can_break() {
    let spec =
        yaml("{tls: [{hosts: [shop.example.org], secretName: web}], rules: [{host: shop.example.org}]}");
    let ingress = object("networking.k8s.io/v1", "Ingress", "front").with("/spec", spec);
    let served = |names| tls("web", &Spec { alt_names: names, ..Spec::leaf("web") }.signed_by(&CA));
    let stored = [ingress, served(&["shop.example.org", "www.example.org"])];
    assert_eq!(news(&stored, &[served(&["shop.example.org"])]), NONE);
    let broken = news(&stored, &[served(&["www.example.org"])]);
    assert!(broken.len() == 1 && broken[0].starts_with("wrong-name"), "{broken:?}");
}

#[test]
fn what_others_have_written_into_an_object_stays() {
    let stored = [secret("app", &[("password", &"x")]).label("shared", "true")];
    let change = format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: app, namespace: tenant-acme}}\nstringData:\n  key: {}",
        json!(LEAF.key)
    );
    let found = findings(&run("-o json", &stored, &change));
    assert_eq!(json!([found.len(), found[0]["rule"], found[0]["fieldLine"]]), json!([1, "exposed-key", 5]));

    let empty = [object("v1", "Secret", "ca").within("pki")];
    assert_eq!(news(&[root()], &empty), NONE);
    let applied = root().annotate("kubectl.kubernetes.io/last-applied-configuration", r#"{"data": {}}"#);
    assert_eq!(news(&[applied], &empty), ["ca-lost ca"]);
}

#[test]
fn an_encrypted_value_does_not_look_like_a_lost_key() {
    let sealed = "ENC[AES256_GCM,data:c2VhbGVk,iv:aXY=,tag:dGFn,type:str]";
    let change =
        root().with("/data", json!({"tls.crt": sealed, "tls.key": sealed})).with("/sops/mac", sealed);
    assert_eq!(news(&[root()], &[change]), NONE);
}

#[test]
fn stored_objects_that_cannot_be_read_are_an_error() {
    let result = cli("check --against absent.yaml -", &[], root().to_string());
    assert!(result.status == 2 && result.err.contains("absent.yaml"), "{result:?}");
}
