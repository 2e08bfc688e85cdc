//! cert-manager issues and renews through the gate, with no write refused and none repeated.

use std::time::Duration;

use pki_contract_e2e::objects::{Edit, yaml};
use serde_json::{Value, json};

use crate::controllers::cert_manager::{self, ca, issue, issuer, leaf, renew, secret_of};
use crate::controllers::kubewarden::deploy;
use crate::controllers::stack::Stack;

/// A Secret for the next key, a CertificateRequest, and the Secret itself once or twice.
const MOST_WRITES_PER_ISSUANCE: usize = 4;

/// Each of cert-manager's writes since the audit log had this length.
fn writes_since(stack: &Stack, length: usize) -> Vec<Value> {
    let is_cert_managers =
        |write: &Value| write["user"]["username"].as_str().unwrap().ends_with(":cert-manager");
    stack.audit_log().into_iter().skip(length).filter(is_cert_managers).collect()
}

/// Issues and then renews each Certificate, in order.
fn issue_and_renew(stack: &Stack, new: &[&Value], stored: &[&Value]) {
    let before = stack.audit_log().len();
    new.iter().for_each(|certificate| issue(stack, certificate));
    stored.iter().chain(new).for_each(|certificate| renew(stack, certificate));
    // A loop between the labeller and cert-manager would make several writes a second.
    std::thread::sleep(Duration::from_secs(10));

    let writes = writes_since(stack, before);
    // A conflict is cert-manager meeting its own earlier write.
    let is_refused =
        |write: &&Value| ![200, 201, 409].contains(&write["responseStatus"]["code"].as_u64().unwrap());
    let refusals =
        Vec::from_iter(writes.iter().filter(is_refused).map(|write| &write["responseStatus"]["message"]));
    assert!(refusals.is_empty(), "{refusals:#?}");
    let issuances = 2 * new.len() + stored.len();
    eprintln!("cert-manager made {} writes for {issuances} issuances", writes.len());
    let targets =
        Vec::from_iter(writes.iter().map(|write| format!("{} {}", write["verb"], write["requestURI"])));
    assert!((3 * issuances..=MOST_WRITES_PER_ISSUANCE * issuances).contains(&writes.len()), "{targets:#?}");
}

pub fn cert_manager_renews_under_inits_contract(stack: &Stack) {
    cert_manager::install(stack, "cert-manager");
    stack.add_namespace("renewed");
    stack.api.create(&issuer("", "self", "selfSigned: {}")).ok();
    let rekeyed = ca("cert-manager", "rekeyed-root", "ClusterIssuer/self");
    // Its Secret for the next key holds the pinned key, under another name.
    let kept = ca("cert-manager", "kept-root", "ClusterIssuer/self")
        .with("/spec/privateKey/rotationPolicy", "Never");
    for (root, name) in [(&rekeyed, "rekeyed"), (&kept, "kept")] {
        issue(stack, root);
        stack.api.create(&issuer("", name, &format!("ca: {{secretName: {name}-root}}"))).ok();
    }

    let contract = yaml(&stack.sh("pki-contract init --cluster 2>/dev/null"));
    assert!(contract["custody"].to_string().contains("kept-root"), "{contract}");
    let denying = yaml("{request-limit: deny, key-away: deny, key-mounted: deny, key-reach: deny}");
    deploy(stack, json!({"settings": contract.with("/warnOnly", false).with("/rules", denying)}));

    stack.api.create(&issuer("renewed", "self", "selfSigned: {}")).ok();
    let (own, web) = (ca("renewed", "own-ca", "Issuer/self"), leaf("renewed", "web", "ClusterIssuer/kept"));
    issue_and_renew(stack, &[&own, &web], &[&rekeyed, &kept]);
    assert_eq!(secret_of(stack, &own)["metadata"]["labels"]["pki-contract/material"], "ca-key");
}

pub fn cert_manager_renews_under_cozystacks_contract(stack: &Stack) {
    cert_manager::install(stack, "cozy-cert-manager");
    stack.add_namespace("tenant-acme");
    deploy(stack, json!({}));
    stack.api.create(&issuer("tenant-acme", "self", "selfSigned: {}")).ok();
    stack.api.create(&issuer("tenant-acme", "nats-a", "ca: {secretName: nats-a-ca}")).ok();
    let (root, server) =
        (ca("tenant-acme", "nats-a-ca", "Issuer/self"), leaf("tenant-acme", "nats-a-tls", "Issuer/nats-a"));
    let log_before = stack.node.log("cert-manager-controller").len();
    issue_and_renew(stack, &[&root, &server], &[]);

    for (certificate, role) in [(&root, "ca"), (&server, "leaf")] {
        assert_eq!(secret_of(stack, certificate)["metadata"]["labels"]["pki-contract/role"], role);
    }
    let log = stack.node.log("cert-manager-controller");
    assert_eq!(log[log_before..].lines().find(|line| line.contains("Warning: [")), None);
}
