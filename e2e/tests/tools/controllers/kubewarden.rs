//! Kubewarden from its own charts, and our chart on top of it.

use pki_contract_e2e::objects::{Edit, secret, yaml};
use pki_contract_e2e::pki::CA;
use serde_json::{Value, json};

use super::stack::{Stack, has_condition, wait_until};
use crate::chart::items;

pub const POLICIES: &str = "/apis/policies.kubewarden.io/v1/clusteradmissionpolicies";

pub fn install(stack: &Stack) {
    let charts = std::env::var("KUBEWARDEN_CHARTS").unwrap();
    // The hooks are Jobs, whose images are not here.
    let helm = |chart: &str, options: &str| {
        format!(
            "helm upgrade --install {chart} {charts}/{chart} -n kubewarden --create-namespace --no-hooks {options}"
        )
    };
    stack.sh(&helm("kubewarden-crds", ""));
    // It binds every address, and policy-server's probe has the same port. The scanner runs only on demand.
    stack.sh(&helm(
        "kubewarden-controller",
        "--set ports.healthProbe=8090 --set 'auditScanner.cronJob.schedule=0 0 30 2 *'",
    ));
    stack.wait_for_deployment("kubewarden", "kubewarden-controller");
    wait_for_webhook(stack);
    stack.sh(&helm(
        "kubewarden-defaults",
        &format!("--set 'policyServer.insecureSources={{127.0.0.1:{}}}'", stack.registry.port),
    ));
}

/// The controller is ready before its webhook listens.
pub fn wait_for_webhook(stack: &Stack) {
    let probe = yaml(
        "{apiVersion: policies.kubewarden.io/v1, kind: PolicyServer, metadata: {name: probe}, spec: {image: a, replicas: 1}}",
    );
    wait_until("the controller's webhook answers", || stack.api.dry_run(&probe).is_ok());
}

pub fn module(stack: &Stack) -> String {
    format!("registry://{}/pki-contract:v{}", stack.repository(), env!("CARGO_PKG_VERSION"))
}

/// Installs or upgrades our chart, waits until the settings are served, and returns the notes.
pub fn deploy(stack: &Stack, values: Value) -> String {
    stack.write("values.json", values.with("/module", module(stack)).with("/timeoutSeconds", 30));
    let notes = stack.sh("helm upgrade --install pki-contract deploy/chart -f values.json");
    wait_until_served(stack);
    notes
}

pub fn policies(stack: &Stack) -> Vec<Value> {
    items(&stack.read(POLICIES)["items"]).cloned().collect()
}

/// The policy's name in policy-server's configuration, and that of its webhook configuration.
pub fn unique_name(policy: &Value) -> String {
    format!("clusterwide-{}", policy["metadata"]["name"].as_str().unwrap())
}

pub fn webhook_configuration(stack: &Stack, policy: &Value) -> Value {
    let sort = if policy["spec"]["mutating"] == true { "mutating" } else { "validating" };
    stack.read(&format!(
        "/apis/admissionregistration.k8s.io/v1/{sort}webhookconfigurations/{}",
        unique_name(policy)
    ))
}

fn config_map(stack: &Stack, server: &str) -> Value {
    stack.read(&format!("/api/v1/namespaces/kubewarden/configmaps/policy-server-{server}"))
}

/// The policies.yml that the controller has written for a server.
pub fn configuration(stack: &Stack, server: &str) -> Value {
    serde_json::from_str(config_map(stack, server)["data"]["policies.yml"].as_str().unwrap_or("{}")).unwrap()
}

/// Each policy is active as it now stands: in its server's configuration, in every Pod, and in its webhook.
pub fn wait_until_served(stack: &Stack) {
    let is_served = |policy: &Value| {
        let (spec, server) = (&policy["spec"], policy["spec"]["policyServer"].as_str().unwrap());
        let entry = &configuration(stack, server)[unique_name(policy)];
        let version = &config_map(stack, server)["metadata"]["resourceVersion"];
        let pods = stack.read(&format!(
            "/api/v1/namespaces/kubewarden/pods?labelSelector=kubewarden/policy-server={server}"
        ));
        let is_current = |pod: &Value| {
            pod["metadata"]["labels"]["kubewarden/config-version"] == *version && has_condition(pod, "Ready")
        };
        let webhook = &webhook_configuration(stack, policy)["webhooks"][0];
        ["module", "settings"].iter().all(|field| entry[field] == spec[field])
            && !pods["items"][0].is_null()
            && items(&pods["items"]).all(is_current)
            && webhook["matchConditions"] == spec["matchConditions"]
            && policy["status"]["policyStatus"] == "active"
    };
    wait_until("the policies are served", || policies(stack).iter().all(is_served));
    let probe = secret("probe", &[("ca.crt", &CA.crt)]).within("default");
    wait_until("the labeller answers", || stack.api.dry_run(&probe).text.contains("pki-contract/material"));
}

/// Returns once no policy and no webhook of ours is left.
pub fn uninstall_policies(stack: &Stack) {
    wait_for_webhook(stack);
    stack.sh("helm list --short | grep '^pki-contract' | xargs -r helm uninstall");
    let names = "kubectl get -o name clusteradmissionpolicies,validatingwebhookconfigurations,mutatingwebhookconfigurations";
    wait_until("the policies and their webhooks are gone", || !stack.sh(names).contains("pki-contract"));
}

/// Runs the scanner once as its CronJob would, and returns each result as `RESULT KIND NAMESPACE/NAME MESSAGE`.
pub fn scan(stack: &Stack) -> Vec<String> {
    let cron_job = stack.read("/apis/batch/v1/namespaces/kubewarden/cronjobs/audit-scanner");
    let service = stack.read("/api/v1/namespaces/kubewarden/services/policy-server-default");
    let mut spec = cron_job["spec"]["jobTemplate"]["spec"].clone();
    // There is no DNS.
    spec["template"]["spec"]["containers"][0]["args"] =
        json!([format!("--policy-server-url=https://{}", service["spec"]["clusterIP"].as_str().unwrap())]);
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "scan-", "namespace": "kubewarden"}, "spec": spec});
    let path = pki_contract_e2e::api::path(&stack.api.create(&job).ok());
    wait_until("the scan has ended", || stack.read(&path)["status"]["succeeded"] == 1);

    let reports = stack.read("/apis/openreports.io/v1alpha1/reports");
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let of_report = |report: &Value| {
        let [kind, namespace, name] =
            ["kind", "namespace", "name"].map(|field| text(&report["scope"][field]));
        let line = |result: &Value| {
            format!("{} {kind} {namespace}/{name} {}", text(&result["result"]), text(&result["message"]))
        };
        Vec::from_iter(items(&report["results"]).map(line))
    };
    items(&reports["items"]).flat_map(of_report).collect()
}
