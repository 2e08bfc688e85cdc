//! Upgrade, rollback and uninstall, and the upgrades that Helm must refuse.

use pki_contract_e2e::objects::{Edit, cluster_role, cluster_role_binding, secret, yaml};
use pki_contract_e2e::pki::CA;
use pki_contract_e2e::{module_path, project};
use serde_json::{Value, json};

use crate::controllers::kubewarden::{self, deploy, wait_until_served};
use crate::controllers::stack::{Stack, wait_until};
use crate::scope::{refused, warned};

fn leak() -> Value {
    secret("leak", &[("ca.key", &CA.key)]).within("default").label("example.org/shared", "true")
}

/// Returns its reference.
fn push_released_module(stack: &Stack) -> String {
    let file = std::env::var("RELEASED_MODULE").unwrap_or_else(|_| {
        eprintln!(
            "SKIPPED: the released module, for which this one stands in; set RELEASED_MODULE to its file"
        );
        module_path().display().to_string()
    });
    let reference = format!("{}/pki-contract:v0.1.0", stack.repository());
    stack.sh(&format!(
        "cp {file} released.wasm && printf '{{}}' > config.json && oras push --plain-http {reference} \
        --config config.json:application/vnd.wasm.config.v1+json released.wasm:application/vnd.wasm.content.layer.v1+wasm"
    ));
    format!("registry://{reference}")
}

pub fn the_released_chart_upgrades_rolls_back_and_uninstalls(stack: &Stack) {
    stack
        .api
        .apply(&cluster_role("reads-secrets", "[{apiGroups: [''], resources: [secrets], verbs: [get]}]"))
        .ok();
    let binding = cluster_role_binding("readers", "ClusterRole/reads-secrets", &["Group/helpdesk"]);
    let is_binding_judged = || stack.api.dry_run(&binding).warnings.concat().contains("[key-reach]");
    let released = project("e2e/tests/tools/released").display().to_string();
    stack.sh(&format!(
        "helm install pki-contract {released}/chart -f {released}/installed.yaml --set module={}",
        push_released_module(stack)
    ));
    wait_until_served(stack);
    refused(stack.api.dry_run(&leak()), "[exposed-key]");
    assert!(!is_binding_judged());

    let upgrade =
        format!("helm upgrade pki-contract deploy/chart --set module={}", kubewarden::module(stack));
    stack.sh(&format!("{upgrade} --reset-then-reuse-values"));
    wait_until_served(stack);
    refused(stack.api.dry_run(&leak()), "[exposed-key]");
    warned(stack.api.dry_run(&binding), "[key-reach]");

    let before = stack.sh("helm history pki-contract");
    stack.assert_refuses(
        "helm upgrade pki-contract deploy/chart --set settings.warnOnly=true",
        "module: is the placeholder",
    );
    stack.assert_refuses(&upgrade, "would drop the installed contract");
    let dedicated =
        "--reset-then-reuse-values --set policyServer.dedicated.enabled=true,policyServer.dedicated.image=a";
    stack.assert_refuses(&format!("{upgrade} {dedicated}"), "lets none move");
    assert_eq!(stack.sh("helm history pki-contract"), before);

    stack.sh("helm rollback pki-contract");
    wait_until_served(stack);
    refused(stack.api.dry_run(&leak()), "[exposed-key]");
    assert!(!is_binding_judged());

    kubewarden::uninstall_policies(stack);
    wait_until("the leak is admitted", || stack.api.dry_run(&leak()).is_ok());
    assert!(!stack.sh("kubectl get clusterroles,clusterrolebindings -o name").contains("pki-contract"));
}

pub fn a_dedicated_server_runs_the_policies(stack: &Stack) {
    let shared = stack.read("/apis/policies.kubewarden.io/v1/policyservers/default");
    let scheduling = yaml(
        "{requests: {cpu: 100m}, limits: {memory: 1Gi}, priorityClassName: system-cluster-critical, tolerations: [{operator: Exists}],
        affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}",
    );
    let dedicated = scheduling
        .clone()
        .with("/enabled", true)
        .with("/replicas", 1)
        .with("/image", shared["spec"]["image"].clone());
    let dedicated = dedicated.with("/insecureSources", shared["spec"]["insecureSources"].clone());
    let settings = yaml("{presets: [], exposed: [{labels: {example.org/shared: 'true'}}]}");
    deploy(stack, json!({"settings": settings, "policyServer": {"dedicated": dedicated}}));
    refused(stack.api.dry_run(&leak()), "[exposed-key]");

    let deployment = "/apis/apps/v1/namespaces/kubewarden/deployments/policy-server-pki-contract";
    let pod = &stack.read(deployment)["spec"]["template"]["spec"];
    for field in ["priorityClassName", "tolerations", "affinity"] {
        assert_eq!(pod[field], scheduling[field]);
    }
    for field in ["requests", "limits"] {
        assert_eq!(pod["containers"][0]["resources"][field], scheduling[field]);
    }
    kubewarden::uninstall_policies(stack);
    wait_until("the server is gone", || stack.read(deployment).is_null());
}
