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

/// A CREATE, or an UPDATE if there is an old object.
pub fn request(object: &Value, old: Option<&Value>) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let plural = format!("{}s", object["kind"].as_str().unwrap_or_default().to_lowercase());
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
