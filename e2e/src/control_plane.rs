//! etcd and kube-apiserver on loopback, and the part of Kubewarden's controller that turns a
//! ClusterAdmissionPolicy into a webhook configuration and a line of policies.yml.

use std::fs;

use crate::objects::{Edit, object, yaml};
use crate::pki::{CA, LEAF, RSA_CA, armour, b64};
use crate::process::{Daemon, Finished, eventually, free_port, program, run};
use crate::server::PolicyServer;
use serde_json::{Value, json};

pub const POLICY_SERVER: &str = "system:serviceaccount:kubewarden:policy-server";

pub struct ControlPlane {
    _api_server: Daemon,
    _etcd: Daemon,
    pub folder: tempfile::TempDir,
    webhook_port: u16,
}

impl ControlPlane {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [client, peer, api] = [(); 3].map(|()| free_port());
        // The kubeconfig is the policy server's. kubectl overrides its token.
        let user = json!({"name": "u", "user": {"token": "policy-server"}});
        let cluster = json!({"name": "c", "cluster": {"server": format!("https://127.0.0.1:{api}"), "certificate-authority-data": b64(&CA.crt)}});
        let context = json!({"name": "x", "context": {"cluster": "c", "user": "u"}});
        let kubeconfig = json!({"apiVersion": "v1", "kind": "Config", "current-context": "x", "users": [user], "clusters": [cluster], "contexts": [context]});
        for (name, text) in [
            ("tls.crt", LEAF.crt.clone()),
            ("tls.key", LEAF.key.clone()),
            ("accounts.key", armour("RSA PRIVATE KEY", &RSA_CA.traditional_der)),
            ("tokens.csv", format!("admin,admin,1,system:masters\npolicy-server,{POLICY_SERVER},2\n")),
            ("kubeconfig", kubeconfig.to_string()),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let start = |line: String, port| {
            Daemon::start(program(folder.path(), &line), port).unwrap_or_else(|error| panic!("{error}"))
        };
        let (clients, peers) = (format!("http://127.0.0.1:{client}"), format!("http://127.0.0.1:{peer}"));
        let etcd = format!(
            "etcd --listen-client-urls {clients} --advertise-client-urls {clients} --listen-peer-urls {peers}
            --initial-advertise-peer-urls {peers} --initial-cluster default={peers}"
        );
        let api_server = format!(
            "kube-apiserver --etcd-servers {clients} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port {api}
            --endpoint-reconciler-type none --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv
            --authorization-mode RBAC --service-account-issuer https://127.0.0.1 --service-account-key-file accounts.key
            --service-account-signing-key-file accounts.key --service-cluster-ip-range 192.0.2.0/24"
        );
        let plane = Self {
            _etcd: start(etcd, client),
            _api_server: start(api_server, api),
            folder,
            webhook_port: free_port(),
        };
        assert!(eventually(|| plane.kubectl("get --raw /readyz").status == 0), "the API server is not ready");
        for name in ["tenant-acme", "kubewarden"] {
            plane.create(&namespace(name)).ok();
        }
        plane.create(&namespace("cozy-system").label("cozystack.io/system", "true")).ok();
        plane.create(&definition("cert-manager.io", "v1", "Certificate", "Namespaced")).ok();
        plane.create(&definition("cozystack.io", "v1alpha1", "ApplicationDefinition", "Cluster")).ok();
        assert!(eventually(|| plane.kubectl("get certificates,applicationdefinitions").status == 0));
        plane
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
                self.create(object).ok();
                continue;
            }
            let (name, spec) =
                (format!("clusterwide-{}", object["metadata"]["name"].as_str().unwrap()), &object["spec"]);
            self.create(&self.webhook(&name, spec)).ok();
            policies[name] = json!({
                "module": spec["module"], "policyMode": spec["mode"], "allowedToMutate": spec["mutating"], "settings": spec["settings"],
                "contextAwareResources": spec["contextAwareResources"].as_array().cloned().unwrap_or_default(), "hostCapabilities": ["*"],
            });
        }
        policies
    }

    /// The controller keeps only `matchExpressions` of the namespace selector, and adds its own namespace to them.
    fn webhook(&self, name: &str, spec: &Value) -> Value {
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
            webhook[field] = spec[field].clone();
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

fn namespace(name: &str) -> Value {
    object("v1", "Namespace", name).within("")
}

/// A CustomResourceDefinition that takes any content.
fn definition(group: &str, version: &str, kind: &str, scope: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let versions = json!([{"name": version, "served": true, "storage": true, "schema": schema}]);
    let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions});
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &format!("{plural}.{group}"))
        .within("")
        .with("/spec", spec)
}
