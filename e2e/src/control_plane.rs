//! etcd and kube-apiserver on loopback, and the part of Kubewarden's controller that turns a
//! ClusterAdmissionPolicy into a webhook configuration and a line of policies.yml.
//! `make test-controllers` holds that part to the controller's own output.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::api::Api;
use crate::objects::{Edit, object, plural, yaml};
use crate::pki::{CA, LEAF, RSA_CA, armour, b64};
use crate::process::{Daemon, Finished, eventually, free_port, program, run};
use crate::server::PolicyServer;

pub const POLICY_SERVER: &str = "system:serviceaccount:kubewarden:policy-server";

pub struct ControlPlane {
    _api_server: Daemon,
    _etcd: Daemon,
    pub folder: tempfile::TempDir,
    /// Acts as an administrator.
    pub api: Api,
    webhook_port: u16,
}

impl ControlPlane {
    /// With the namespaces and custom kinds that most tests need.
    pub fn start() -> Self {
        let plane = Self::empty("--service-cluster-ip-range 192.0.2.0/24");
        for name in ["tenant-acme", "kubewarden"] {
            plane.add_namespace(&namespace(name));
        }
        plane.add_namespace(&namespace("cozy-system").label("cozystack.io/system", "true"));
        plane.define("cert-manager.io/v1", "Certificate", "Namespaced");
        plane.define("cozystack.io/v1alpha1", "ApplicationDefinition", "Cluster");
        plane
    }

    /// The options are kube-apiserver's.
    pub fn empty(options: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [client, peer, api] = [(); 3].map(|()| free_port());
        let admin = Api::new(&format!("https://127.0.0.1:{api}"), "admin");
        for (name, text) in [
            ("ca.crt", CA.crt.clone()),
            ("tls.crt", LEAF.crt.clone()),
            ("tls.key", LEAF.key.clone()),
            ("accounts.key", armour("RSA PRIVATE KEY", &RSA_CA.traditional_der)),
            ("tokens.csv", format!("admin,admin,1,system:masters\npolicy-server,{POLICY_SERVER},2\n")),
            // This one is the policy server's. kubectl overrides its token.
            ("kubeconfig", admin.kubeconfig(json!({"token": "policy-server"}))),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let start = |line: String, port| {
            Daemon::start(program(folder.path(), &line), port).unwrap_or_else(|error| panic!("{error}"))
        };
        let (clients, peers) = (format!("http://127.0.0.1:{client}"), format!("http://127.0.0.1:{peer}"));
        let etcd = format!(
            "etcd --listen-client-urls {clients} --advertise-client-urls {clients} --listen-peer-urls {peers}
            --initial-advertise-peer-urls {peers} --initial-cluster default={peers} --unsafe-no-fsync"
        );
        let api_server = format!(
            "kube-apiserver --etcd-servers {clients} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port {api}
            --endpoint-reconciler-type none --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv
            --authorization-mode RBAC --service-account-issuer https://127.0.0.1 --service-account-key-file accounts.key
            --service-account-signing-key-file accounts.key {options}"
        );
        let plane = Self {
            _etcd: start(etcd, client),
            _api_server: start(api_server, api),
            folder,
            api: admin,
            webhook_port: free_port(),
        };
        assert!(eventually(|| plane.api.get("/readyz").is_ok()), "the API server is not ready");
        plane
    }

    /// Also makes its `default` ServiceAccount, without which no Pod is admitted: no controller runs here.
    pub fn add_namespace(&self, namespace: &Value) {
        let name = namespace["metadata"]["name"].as_str().unwrap();
        self.api.apply(namespace).ok();
        self.api.apply(&object("v1", "ServiceAccount", "default").within(name)).ok();
    }

    /// Adds a custom resource that takes any content. The scope is `Namespaced` or `Cluster`.
    pub fn define(&self, api_version: &str, kind: &str, scope: &str) {
        let (group, version) = api_version.split_once('/').unwrap();
        self.api.apply(&definition(group, version, kind, scope)).ok();
        let listed = format!("\"{}\"", plural(kind));
        let is_served = || self.api.get(&format!("/apis/{api_version}")).text.contains(&listed);
        assert!(eventually(is_served), "{kind} is not served");
    }

    /// A kubeconfig that acts as this user. The group `system:masters` may do everything.
    pub fn kubeconfig(&self, user: &str, groups: &[&str]) -> PathBuf {
        let content = self.api.kubeconfig(json!({"token": "admin", "as": user, "as-groups": groups}));
        let (_, path) = tempfile::NamedTempFile::new_in(&self.folder).unwrap().keep().unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn kubectl(&self, line: &str) -> Finished {
        self.send(line, &Value::Null)
    }

    /// The object is on standard input.
    pub fn send(&self, line: &str, object: &Value) -> Finished {
        run(&mut program(self.folder.path(), &format!("kubectl --token admin {line}")), object.to_string())
    }

    pub fn create(&self, object: &Value) -> Finished {
        self.send("create --validate=false -o json -f -", object)
    }

    pub fn replace(&self, object: &Value) -> Finished {
        self.send("replace --validate=false -o json -f -", object)
    }

    /// Applies the chart's objects. Policies become webhooks, and are returned as policy-server's configuration.
    pub fn install(&self, objects: &[Value]) -> Value {
        let mut policies = json!({});
        for object in objects {
            if object["kind"] != "ClusterAdmissionPolicy" {
                self.api.apply(object).ok();
                continue;
            }
            let (name, spec) =
                (format!("clusterwide-{}", object["metadata"]["name"].as_str().unwrap()), &object["spec"]);
            self.api.apply(&self.webhook(&name, spec)).ok();
            policies[name] = configuration(spec);
        }
        policies
    }

    /// The controller keeps only `matchExpressions` of the namespace selector, and adds its own namespace to them.
    pub fn webhook(&self, name: &str, spec: &Value) -> Value {
        let mut expressions =
            vec![yaml("{key: kubernetes.io/metadata.name, operator: NotIn, values: [kubewarden]}")];
        expressions
            .extend(spec["namespaceSelector"]["matchExpressions"].as_array().cloned().unwrap_or_default());
        let mut webhook = json!({
            "name": format!("{name}.kubewarden.admission"),
            "clientConfig": {"url": format!("https://127.0.0.1:{}/validate/{name}", self.webhook_port), "caBundle": b64(&CA.crt)},
            "namespaceSelector": {"matchExpressions": expressions},
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        });
        for field in ["rules", "failurePolicy", "objectSelector", "timeoutSeconds", "matchConditions"] {
            webhook = webhook.set(&[field], spec[field].clone());
        }
        let kind = if spec["mutating"] == true {
            "MutatingWebhookConfiguration"
        } else {
            "ValidatingWebhookConfiguration"
        };
        object("admissionregistration.k8s.io/v1", kind, name).within("").with("/webhooks", json!([webhook]))
    }

    pub fn serve(&self, policies: &Value) -> PolicyServer {
        let server = PolicyServer::start(
            self.folder.path(),
            self.webhook_port,
            policies,
            "--cert-file tls.crt --key-file tls.key",
        );
        server.unwrap_or_else(|error| panic!("{error}"))
    }
}

/// A policy's entry in policies.yml. The controller leaves out what the policy lacks.
pub fn configuration(spec: &Value) -> Value {
    json!({"module": spec["module"], "policyMode": spec["mode"], "settings": spec["settings"], "hostCapabilities": ["*"]})
        .with("/allowedToMutate", spec["mutating"].clone())
        .with("/contextAwareResources", spec["contextAwareResources"].clone())
        .with("/timeoutEvalSeconds", spec["timeoutEvalSeconds"].clone())
}

pub fn namespace(name: &str) -> Value {
    object("v1", "Namespace", name).within("")
}

fn definition(group: &str, version: &str, kind: &str, scope: &str) -> Value {
    let plural = plural(kind);
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let versions = json!([{"name": version, "served": true, "storage": true, "schema": schema}]);
    let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions});
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &format!("{plural}.{group}"))
        .within("")
        .with("/spec", spec)
}
