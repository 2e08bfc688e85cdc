//! One cluster with a control plane, a registry, Kubewarden and a shell, for every scenario.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use pki_contract_e2e::api::Api;
use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::manual::{checkout, shell};
use pki_contract_e2e::process::{Daemon, Finished, program, run};
use serde_json::{Value, json};

use super::node::Node;
use super::{cert_manager, kubewarden};
use crate::oci;

const CONTROLLERS: &str = "clusterrole-aggregation,deployment,garbagecollector,job,namespace,replicaset,root-ca-cert-publisher,serviceaccount";

pub struct Stack {
    pub api: Api,
    pub node: Node,
    pub registry: Daemon,
    _controller_manager: Daemon,
    pub plane: ControlPlane,
    /// The shell's folder, which is like a checkout.
    pub folder: tempfile::TempDir,
}

/// Tries for five minutes, since the machine may be busy.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(300), "it never came true that {what}");
        thread::sleep(Duration::from_secs(1));
    }
}

/// The status of one of the object's conditions is `True`.
pub fn has_condition(object: &Value, name: &str) -> bool {
    crate::chart::items(&object["status"]["conditions"])
        .any(|condition| condition["type"] == name && condition["status"] == "True")
}

impl Stack {
    pub fn start() -> Self {
        let folder = checkout();
        run(&mut program(folder.path(), "ip link set lo up"), "").ok();
        let audit = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [{
            "level": "Metadata",
            "verbs": ["create", "update", "patch"],
            "resources": [{"resources": ["secrets"]}, {"group": "cert-manager.io", "resources": ["certificates", "certificaterequests"]}],
        }]});
        fs::write(folder.path().join("audit.json"), audit.to_string()).unwrap();
        let plane = ControlPlane::empty(&format!(
            "--service-cluster-ip-range 127.1.0.0/24 --audit-policy-file {0}/audit.json --audit-log-path {0}/audit.log",
            folder.path().display()
        ));
        fs::copy(plane.kubeconfig("admin", &["system:masters"]), folder.path().join("kubeconfig")).unwrap();

        let controller_manager = format!(
            "kube-controller-manager --kubeconfig {} --controllers {CONTROLLERS} --leader-elect=false
            --use-service-account-credentials --root-ca-file ca.crt --tls-cert-file tls.crt --tls-private-key-file tls.key",
            plane.kubeconfig("system:kube-controller-manager", &["system:authenticated"]).display()
        );
        let stack = Self {
            api: plane.api.clone(),
            node: Node::start(&plane.api, folder.path().join("pods")),
            registry: oci::registry(folder.path()),
            _controller_manager: Daemon::start(program(plane.folder.path(), &controller_manager), 10257)
                .unwrap(),
            plane,
            folder,
        };
        oci::push(stack.folder.path(), &stack.repository());
        kubewarden::install(&stack);
        stack
    }

    /// What the manual calls `registry.example/team`.
    pub fn repository(&self) -> String {
        format!("127.0.0.1:{}/team", self.registry.port)
    }

    pub fn shell(&self) -> Command {
        shell(self.folder.path())
    }

    /// Runs a line of shell as an administrator. Its errors are in `out` too, as a terminal shows them.
    pub fn try_sh(&self, line: &str) -> Finished {
        let finished = run(self.shell().arg(format!("exec 2>&1\n{line}")), "");
        Finished { err: format!("`{line}`:\n{}", finished.out), ..finished }
    }

    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        self.try_sh(line).ok()
    }

    #[track_caller]
    pub fn assert_refuses(&self, line: &str, reason: &str) {
        let finished = self.try_sh(line);
        assert!(
            finished.status != 0 && finished.out.contains(reason),
            "expected {reason} from {}",
            finished.err
        );
    }

    /// Writes a file into the shell's folder.
    pub fn write(&self, name: &str, text: impl ToString) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.to_string()).unwrap();
    }

    /// `null` if there is none.
    pub fn read(&self, path: &str) -> Value {
        let reply = self.api.get(path);
        if reply.is_ok() { reply.ok() } else { Value::Null }
    }

    pub fn add_namespace(&self, name: &str) {
        self.plane.add_namespace(&namespace(name));
    }

    pub fn wait_for_deployment(&self, namespace: &str, name: &str) {
        let path = format!("/apis/apps/v1/namespaces/{namespace}/deployments/{name}");
        wait_until(&format!("{name} is ready"), || self.read(&path)["status"]["readyReplicas"].is_number());
    }

    /// The API server's record of each write of a Secret, a Certificate or a CertificateRequest.
    pub fn audit_log(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.folder.path().join("audit.log")).unwrap();
        // The last line may be half written.
        log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Undoes what would get in the next scenario's way, wherever the last one ended.
    pub fn reset(&self) {
        self.node.resume_all();
        kubewarden::uninstall_policies(self);
        cert_manager::forget_certificates(self);
    }
}
