//! cert-manager from its own chart, and its Certificates.

use pki_contract_e2e::api::path;
use pki_contract_e2e::objects::{Edit, certificate, object, yaml};
use serde_json::{Value, json};

use super::stack::{Stack, has_condition, wait_until};

/// Leaves cert-manager running in this namespace, and in no other.
pub fn install(stack: &Stack, namespace: &str) {
    let installed = yaml(&stack.sh("helm list -A --filter '^cert-manager$' -o json"));
    match installed[0]["namespace"].as_str() {
        Some(same) if same == namespace => return,
        Some(other) => {
            stack.sh(&format!("helm uninstall cert-manager -n {other} --no-hooks"));
            wait_until("cert-manager is gone", || {
                !stack.sh(&format!("kubectl get pods,crds -n {other} -o name")).contains("cert-manager")
            });
        }
        None => {}
    }
    let chart = std::env::var("CERT_MANAGER_CHART").unwrap();
    stack.sh(&format!("helm install cert-manager {chart} -n {namespace} --create-namespace --no-hooks --set crds.enabled=true,crds.keep=false"));
    wait_until("cert-manager's webhook answers", || {
        stack.api.dry_run(&issuer("", "probe", "selfSigned: {}")).is_ok()
    });
}

pub fn forget_certificates(stack: &Stack) {
    if stack.api.get("/apis/cert-manager.io/v1").is_ok() {
        stack.sh("kubectl delete certificates,issuers,clusterissuers --all -A");
    }
}

/// A ClusterIssuer if the namespace is empty. `spec` is in YAML.
pub fn issuer(namespace: &str, name: &str, spec: &str) -> Value {
    let kind = if namespace.is_empty() { "ClusterIssuer" } else { "Issuer" };
    object("cert-manager.io/v1", kind, name).within(namespace).with("/spec", yaml(spec))
}

/// A Certificate that is named as its Secret. `issuer` is `Kind/name`, and `spec` the rest in YAML.
pub fn ordered(namespace: &str, name: &str, issuer: &str, spec: &str) -> Value {
    let named = certificate(name, issuer, spec).with("/metadata/name", name).within(namespace);
    named.with("/spec/privateKey/algorithm", "ECDSA")
}

pub fn ca(namespace: &str, name: &str, issuer: &str) -> Value {
    ordered(namespace, name, issuer, &format!("{{isCA: true, commonName: {name}, duration: 8760h}}"))
}

pub fn leaf(namespace: &str, name: &str, issuer: &str) -> Value {
    ordered(namespace, name, issuer, &format!("dnsNames: [{name}.{namespace}.svc]"))
}

/// How often it has been issued.
pub fn revision(stack: &Stack, certificate: &Value) -> u64 {
    stack.read(&path(certificate))["status"]["revision"].as_u64().unwrap_or(0)
}

#[track_caller]
pub fn wait_for_revision(stack: &Stack, certificate: &Value, number: u64) {
    wait_until(&format!("{} has revision {number}", path(certificate)), || {
        let stored = stack.read(&path(certificate));
        stored["status"]["revision"] == number
            && has_condition(&stored, "Ready")
            && !has_condition(&stored, "Issuing")
    });
}

#[track_caller]
pub fn issue(stack: &Stack, certificate: &Value) {
    stack.api.create(certificate).ok();
    wait_for_revision(stack, certificate, 1);
}

/// Does what `cmctl renew` does, and returns the revision that will come of it.
pub fn start_renewal(stack: &Stack, certificate: &Value) -> u64 {
    let next = revision(stack, certificate) + 1;
    wait_until("the renewal is asked for", || {
        let mut stored = stack.read(&path(certificate));
        let issuing = json!({"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "observedGeneration": stored["metadata"]["generation"]});
        stored["status"]["conditions"].as_array_mut().unwrap().push(issuing);
        stack.api.send("PUT", &format!("{}/status", path(certificate)), &stored).is_ok()
    });
    next
}

#[track_caller]
pub fn renew(stack: &Stack, certificate: &Value) {
    wait_for_revision(stack, certificate, start_renewal(stack, certificate));
}

pub fn secret_of(stack: &Stack, certificate: &Value) -> Value {
    stack.read(&path(&certificate.clone().with("/apiVersion", "v1").with("/kind", "Secret")))
}
