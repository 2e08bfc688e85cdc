//! The commands and rules that join objects: `init`, `inventory`, `impact` and the offline rules.

mod init;
mod inventory;
mod rules;
mod update;

use pki_contract_e2e::objects::{Edit, cluster_role, cluster_role_binding, object, tls, yaml};
use pki_contract_e2e::pki::{CA, Identity, Spec};
use serde_json::{Value, json};

use super::{check, cli};

const NO_PRESET: &str = "presets: []";

fn run(line: &str, objects: &[Value]) -> String {
    cli(&format!("{line} -"), &[], json!(objects).to_string()).ok()
}

/// `rule namespace/name field` for each finding, sorted.
fn found(objects: &[Value], settings: &str) -> Vec<String> {
    let result = cli("check -o json -s s -", &[("s", settings.as_bytes())], json!(objects).to_string());
    let line = |finding: &Value| {
        let [rule, namespace, name, field] =
            ["rule", "namespace", "name", "field"].map(|key| finding[key].as_str().unwrap_or_default());
        format!("{rule} {namespace}/{name} {field}")
    };
    let mut lines: Vec<_> = super::findings(&result).iter().map(line).collect();
    // Most tests give no more settings than they need. `update.rs` has this rule's own.
    lines.retain(|line| !line.starts_with("not-covered"));
    lines.sort();
    lines
}

fn config_map(name: &str, field: &str, value: &str) -> Value {
    object("v1", "ConfigMap", name).set(&["data", field], value)
}

fn cluster_issuer(name: &str, spec: &str) -> Value {
    object("cert-manager.io/v1", "ClusterIssuer", name).with("/spec", yaml(spec)).within("")
}

/// `CA` in cert-manager's namespace, behind the ClusterIssuer `corp`.
fn corp() -> Vec<Value> {
    vec![tls("corp-ca", &CA).within("cert-manager"), cluster_issuer("corp", "ca: {secretName: corp-ca}")]
}

fn reads_secrets(name: &str, subject: &str) -> Vec<Value> {
    let role = cluster_role(name, "[{apiGroups: [''], resources: [secrets], verbs: [get]}]");
    vec![role, cluster_role_binding(name, &format!("ClusterRole/{name}"), &[subject])]
}

/// A CA called `db`, as every team has one, and its leaf.
fn database(seed: u64) -> (Identity, Identity) {
    let authority = Spec { seed, ..Spec::ca("db") }.self_signed();
    let leaf = Spec { seed, ..Spec::leaf("db-rw") }.signed_by(&authority);
    (authority, leaf)
}
