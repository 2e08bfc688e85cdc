//! While Kubewarden is down, and the ways out that docs/operations.md gives.

use pki_contract_e2e::manual::steps;
use pki_contract_e2e::objects::{Edit, deployment, secret, yaml};
use pki_contract_e2e::pki::CA;

use crate::controllers::cert_manager::{self, issuer, leaf};
use crate::controllers::kubewarden::{self, deploy};
use crate::controllers::stack::{Stack, wait_until};
use crate::scope::{UNREACHABLE, refused, warned};

pub fn stop_policy_server(stack: &Stack) {
    stack.node.stop("policy-server");
    let password = secret("password", &[]).within("default");
    wait_until("the gate is unreachable", || stack.api.dry_run(&password).text.contains(UNREACHABLE));
}

/// Runs the first command on the page that has these words.
fn run_from_the_manual(stack: &Stack, words: &str) {
    let step = steps("docs/operations.md").into_iter().find(|step| step.command.contains(words));
    stack.sh(&step.unwrap_or_else(|| panic!("no command has {words}")).command);
}

pub fn the_glass_breaks_both_ways(stack: &Stack) {
    let leak = secret("leak", &[("ca.key", &CA.key)]).within("default");
    let values = yaml("settings: {presets: [], exposed: [{names: [leak]}], rules: {exposed-key: deny}}");
    deploy(stack, values.clone());
    refused(stack.api.dry_run(&leak), "[exposed-key]");

    for words in
        ["--set settings.warnOnly=true", "PolicyUniquelyReachable=false", "PolicyUniquelyReachable --"]
    {
        run_from_the_manual(stack, words);
    }
    // The API server keeps its connection to the old Pod until that has ended.
    wait_until("the write is admitted", || stack.api.dry_run(&leak).is_ok());
    warned(stack.api.dry_run(&leak), "[exposed-key]");

    stop_policy_server(stack);
    stack.node.stop("kubewarden-controller");
    let is_down = || {
        stack.read("/apis/apps/v1/namespaces/kubewarden/deployments/kubewarden-controller")["status"]["readyReplicas"].is_null()
    };
    wait_until("the controller is down", is_down);
    for words in ["delete clusteradmissionpolicy", "delete validatingwebhookconfiguration"] {
        run_from_the_manual(stack, words);
    }
    wait_until("Secrets can be written", || stack.api.dry_run(&leak).is_ok());

    stack.node.resume_all();
    kubewarden::wait_for_webhook(stack);
    wait_until("the controller has let the gate go", || kubewarden::policies(stack).len() == 2);
    deploy(stack, values);
    wait_until("the gate is back", || stack.api.dry_run(&leak).text.contains("[exposed-key]"));
}

pub fn pods_start_and_a_renewal_waits_for_policy_server(stack: &Stack) {
    cert_manager::install(stack, "cert-manager");
    stack.add_namespace("outage");
    stack.api.create(&issuer("outage", "self", "selfSigned: {}")).ok();
    let web = leaf("outage", "web", "Issuer/self");
    cert_manager::issue(stack, &web);
    deploy(
        stack,
        yaml(
            "settings: {presets: [], rules: {key-mounted: deny}, custody: [{name: web, namespaces: [outage], names: [web], readers: []}]}",
        ),
    );
    let mounting = "{containers: [{name: a, image: example/sleep:1, envFrom: [{secretRef: {name: web}}]}]}";
    let app = deployment("app", mounting).within("outage");
    refused(stack.api.create(&app), "[key-mounted]");

    stop_policy_server(stack);
    stack.api.create(&app).ok();
    stack.wait_for_deployment("outage", "app");

    let before = stack.audit_log().len();
    let next = cert_manager::start_renewal(stack, &web);
    wait_until("the Secret for the next key is refused", || {
        stack.audit_log()[before..]
            .iter()
            .any(|write| write["responseStatus"].to_string().contains(UNREACHABLE))
    });
    assert_eq!(cert_manager::revision(stack, &web), next - 1);
    stack.node.resume_all();
    cert_manager::wait_for_revision(stack, &web, next);
    stack.api.delete(&app).ok();
}
