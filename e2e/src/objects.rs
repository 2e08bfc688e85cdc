//! Kubernetes objects and admission requests.

use serde_json::{Map, Value, json};

use crate::pki::{Identity, b64};

pub const TENANT: &str = "internal.cozystack.io/tenantresource";
pub const TENANT_CA: &str = "internal.cozystack.io/tenant-ca";

/// Settings or a spec, written in YAML.
pub fn yaml(text: &str) -> Value {
    yaml_serde::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

pub fn object(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "tenant-acme"}})
}

pub fn secret(name: &str, data: &[(&str, &dyn AsRef<[u8]>)]) -> Value {
    let data: Map<_, _> = data.iter().map(|(key, value)| (key.to_string(), b64(value).into())).collect();
    object("v1", "Secret", name).with("/type", "Opaque").with("/data", data)
}

pub fn tls(name: &str, identity: &Identity) -> Value {
    secret(name, &[("tls.crt", &identity.crt), ("tls.key", &identity.key)]).with("/type", "kubernetes.io/tls")
}

/// `issuer` is `Kind/name`, and `spec` the rest in YAML.
pub fn certificate(secret_name: &str, issuer: &str, spec: &str) -> Value {
    let (kind, name) = issuer.split_once('/').expect("Kind/name");
    let object = object("cert-manager.io/v1", "Certificate", "cert").with("/spec", yaml(spec));
    object.with("/spec/secretName", secret_name).with("/spec/issuerRef", json!({"kind": kind, "name": name}))
}

/// A CertificateRequest for a CSR in PEM. `issuer` is `Kind/name`.
pub fn certificate_request(issuer: &str, csr: &str) -> Value {
    let (kind, name) = issuer.split_once('/').expect("Kind/name");
    object("cert-manager.io/v1", "CertificateRequest", "request")
        .with("/spec", json!({"request": b64(csr), "issuerRef": {"kind": kind, "name": name}}))
}

/// `spec` is in YAML. It gets one container if it has none.
pub fn pod(name: &str, spec: &str) -> Value {
    let mut spec = yaml(spec);
    if spec.get("containers").is_none() {
        spec["containers"] = json!([{"name": "app", "image": "app"}]);
    }
    object("v1", "Pod", name).with("/spec", spec)
}

/// `pod_spec` is as for [`pod`].
pub fn deployment(name: &str, pod_spec: &str) -> Value {
    let labels = json!({"app": name});
    let template = json!({"metadata": {"labels": labels}, "spec": pod(name, pod_spec)["spec"]});
    object("apps/v1", "Deployment", name)
        .with("/spec", json!({"selector": {"matchLabels": labels}, "template": template}))
}

const RBAC: &str = "rbac.authorization.k8s.io";

/// `rules` is a list in YAML.
pub fn role_with(name: &str, rules: &str) -> Value {
    object(&format!("{RBAC}/v1"), "Role", name).with("/rules", yaml(rules))
}

pub fn cluster_role(name: &str, rules: &str) -> Value {
    role_with(name, rules).with("/kind", "ClusterRole").within("")
}

/// `role` is `Kind/name`. A subject is `User/name`, `Group/name` or `ServiceAccount/namespace/name`.
pub fn role_binding(name: &str, role: &str, subjects: &[&str]) -> Value {
    let (kind, role) = role.split_once('/').expect("Kind/name");
    object(&format!("{RBAC}/v1"), "RoleBinding", name)
        .with("/roleRef", json!({"apiGroup": RBAC, "kind": kind, "name": role}))
        .with("/subjects", subjects.iter().map(|text| subject(text)).collect::<Value>())
}

pub fn cluster_role_binding(name: &str, role: &str, subjects: &[&str]) -> Value {
    role_binding(name, role, subjects).with("/kind", "ClusterRoleBinding").within("")
}

fn subject(text: &str) -> Value {
    let (kind, name) = text.split_once('/').expect("Kind/name");
    if kind != "ServiceAccount" {
        return json!({"apiGroup": RBAC, "kind": kind, "name": name});
    }
    let (namespace, name) = name.split_once('/').expect("ServiceAccount/namespace/name");
    json!({"kind": kind, "namespace": namespace, "name": name})
}

pub trait Edit: Sized {
    /// Sets the member at a path of map keys. `null` removes it.
    fn set(self, path: &[&str], value: impl Into<Value>) -> Self;

    fn with(self, pointer: &str, value: impl Into<Value>) -> Self {
        self.set(&pointer.split('/').skip(1).collect::<Vec<_>>(), value)
    }

    fn label(self, key: &str, value: &str) -> Self {
        self.set(&["metadata", "labels", key], value)
    }

    fn annotate(self, key: &str, value: &str) -> Self {
        self.set(&["metadata", "annotations", key], value)
    }

    fn field(self, key: &str, value: impl AsRef<[u8]>) -> Self {
        self.set(&["data", key], b64(value))
    }

    fn exposed(self) -> Self {
        self.label(TENANT, "true")
    }

    fn within(self, namespace: &str) -> Self {
        self.with("/metadata/namespace", Some(namespace).filter(|name| !name.is_empty()))
    }
}

impl Edit for Value {
    fn set(mut self, path: &[&str], value: impl Into<Value>) -> Self {
        let (last, parents) = path.split_last().expect("a path");
        let parent = parents.iter().fold(&mut self, |value, key| &mut value[*key]);
        match (value.into(), parent) {
            (Value::Null, Value::Object(parent)) => drop(parent.remove(*last)),
            (value, parent) => parent[*last] = value,
        }
        self
    }
}

/// The name of a kind's resource.
pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with('a') => format!("{stem}ies"),
        _ if kind.ends_with('s') => format!("{kind}es"),
        _ => format!("{kind}s"),
    }
}

/// A CREATE, or an UPDATE if there is an old object.
pub fn request(object: &Value, old: Option<&Value>) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let plural = plural(object["kind"].as_str().unwrap_or_default());
    json!({
        "uid": "00000000-0000-4000-8000-000000000000",
        "kind": {"group": group, "version": version, "kind": object["kind"]},
        "resource": {"group": group, "version": version, "resource": plural},
        "name": object["metadata"]["name"],
        "namespace": object["metadata"]["namespace"],
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" },
        "userInfo": {},
        "object": object,
        "oldObject": old,
    })
}
