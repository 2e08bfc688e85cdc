//! The commands of the README and the tutorial, on an API server that holds the example cluster.

use std::fs;

use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::manual::{checkout, shell, steps};
use pki_contract_e2e::objects::yaml;
use pki_contract_e2e::process::eventually;
use pki_contract_e2e::{module_path, project};
use serde_json::Value;

use crate::chart::items;

const MODULE_IN_THE_MANUAL: &str =
    concat!("registry://registry.example/team/pki-contract:v", env!("CARGO_PKG_VERSION"));

pub fn example_objects() -> Vec<Value> {
    fs::read_to_string(project("examples/cluster.yaml")).unwrap().split("\n---").map(yaml).collect()
}

fn example_cluster() -> ControlPlane {
    let plane = ControlPlane::start();
    plane.define("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", "Cluster");
    plane.define("cert-manager.io/v1", "ClusterIssuer", "Cluster");
    for object in example_objects() {
        if let Some(name) = object["metadata"]["namespace"].as_str() {
            plane.add_namespace(&namespace(name));
        }
        plane.api.create(&object).ok();
    }
    plane
}

/// Without policy-server, nothing makes webhooks of the policies, and so no write is tried.
fn follow(page: &str, has_policy_server: bool) {
    let (plane, folder) = (example_cluster(), checkout());
    let kubeconfig = plane.kubeconfig("admin", &["system:masters"]);
    let mut server = None;
    for mut step in steps(page) {
        let is_a_write = step.command.contains("--dry-run=server");
        let waits_for_the_controller = step.command.starts_with("kubectl wait");
        if step.is_a_build() || waits_for_the_controller || is_a_write && !has_policy_server {
            continue;
        }
        step.command =
            step.command.replace(MODULE_IN_THE_MANUAL, &format!("file://{}", module_path().display()));
        let run = || {
            let mut shell = shell(folder.path());
            shell.env("KUBECONFIG", &kubeconfig);
            step.run(shell)
        };
        // The API server takes a moment to see a new webhook.
        if !(is_a_write && eventually(|| run().is_ok())) {
            run().unwrap_or_else(|difference| panic!("{page}: {difference}"));
        }
        if step.command.starts_with("helm ") {
            let listed = plane.api.get("/apis/policies.kubewarden.io/v1/clusteradmissionpolicies").ok();
            let policies: Vec<_> = items(&listed["items"]).cloned().collect();
            assert_eq!(policies.len(), 3, "{page} installs the labeller, the gate and the guard");
            drop(server.take());
            server = has_policy_server.then(|| plane.serve(&plane.install(&policies)));
        }
    }
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and helm: make test-manual"]
fn the_readme_holds() {
    follow("README.md", false);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and helm: make test-manual"]
fn the_tutorial_holds_but_for_its_writes() {
    follow("docs/tutorial.md", false);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, helm and policy-server: make test-manual"]
fn the_tutorial_ends_in_a_denial() {
    follow("docs/tutorial.md", true);
}
