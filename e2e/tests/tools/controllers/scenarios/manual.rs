//! The README and the tutorial, as typed, with the controller's own webhooks.

use pki_contract_e2e::control_plane::configuration;
use pki_contract_e2e::manual::steps;
use pki_contract_e2e::objects::{Edit, tls};
use pki_contract_e2e::pki::LEAF;
use pki_contract_e2e::project;

use crate::controllers::stack::Stack;
use crate::controllers::{cert_manager, kubewarden};
use crate::manual::example_objects;

pub fn the_readme_and_the_tutorial_end_in_a_denial(stack: &Stack) {
    cert_manager::install(stack, "cert-manager");
    for object in example_objects() {
        if let Some(name) = object["metadata"]["namespace"].as_str() {
            stack.add_namespace(name);
        }
        // cert-manager's chart has made one of the example's roles.
        let reply = stack.api.create(&object);
        assert!(reply.is_ok() || reply.status == 409, "{}", reply.text);
    }

    follow(stack, "README.md");
    assert_eq!(kubewarden::policies(stack).len(), 3);
    let stored = stack.api.create(&tls("labelled", &LEAF).within("default")).ok();
    assert_eq!(stored["metadata"]["labels"]["pki-contract/material"], "private-key");
    the_other_tests_derive_what_the_controller_does(stack);

    kubewarden::uninstall_policies(stack);
    follow(stack, "docs/tutorial.md");
}

fn follow(stack: &Stack, page: &str) {
    for mut step in steps(page) {
        step.command = step.command.replace("registry.example/team", &stack.repository());
        if let Some(variables) = step.command.strip_prefix("make push") {
            step.command = format!(
                "make -C {} -o annotated-policy.wasm push ORAS_FLAGS=--plain-http {variables}",
                project("").display()
            );
        } else if step.is_a_build() {
            continue;
        }
        step.run(stack.shell()).unwrap_or_else(|difference| panic!("{page}: {difference}"));
        if step.command.starts_with("helm ") && !step.command.starts_with("helm template") {
            kubewarden::wait_until_served(stack);
        }
    }
}

/// Tests with no controller make webhooks and policies.yml themselves. Only the way to the server may differ.
fn the_other_tests_derive_what_the_controller_does(stack: &Stack) {
    for policy in kubewarden::policies(stack) {
        let (name, spec) = (kubewarden::unique_name(&policy), &policy["spec"]);
        let derived = stack.plane.webhook(&name, spec).with("/metadata/name", "derived");
        // The dry run fills in the API server's defaults.
        let [derived, real] =
            [stack.api.dry_run(&derived).ok(), kubewarden::webhook_configuration(stack, &policy)].map(
                |mut whole| (whole["kind"].take(), whole["webhooks"][0].take().with("/clientConfig", ())),
            );
        assert_eq!(derived, real, "{name}");
        let real = kubewarden::configuration(stack, "default")[&name].take().with("/namespacedName", ());
        assert_eq!(configuration(spec), real, "{name}");
    }
}
