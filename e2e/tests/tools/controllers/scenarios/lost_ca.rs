//! The writes that take a CA away.

use pki_contract_e2e::objects::{Edit, tls, yaml};
use pki_contract_e2e::pki::CA;

use super::outage::stop_policy_server;
use crate::controllers::cert_manager::{self, ca, issue, issuer, renew, secret_of};
use crate::controllers::kubewarden::deploy;
use crate::controllers::stack::{Stack, wait_until};

/// As many charts do, it makes a new root each time that it is rendered.
const TEMPLATE: &str = r#"{{ $ca := genCA "mesh" 3650 }}
apiVersion: v1
kind: Secret
metadata: {name: root}
type: kubernetes.io/tls
data: {tls.crt: {{ b64enc $ca.Cert }}, tls.key: {{ b64enc $ca.Key }}}
"#;
const UPGRADE: &str = "helm upgrade --install mesh ./mesh -n mesh";
const DELETE: &str = "kubectl delete secret root -n mesh";

pub fn a_ca_is_saved_from_an_upgrade_and_a_deletion(stack: &Stack) {
    cert_manager::install(stack, "cert-manager");
    stack.add_namespace("mesh");
    stack.write("mesh/Chart.yaml", "{apiVersion: v2, name: mesh, version: 1.0.0}");
    stack.write("mesh/templates/root.yaml", TEMPLATE);
    let root = || stack.read("/api/v1/namespaces/mesh/secrets/root")["data"].take();

    deploy(stack, yaml("settings: {presets: []}"));
    assert!(!stack.sh(UPGRADE).contains("[ca-lost]"));
    let first = root();
    let output = stack.sh(UPGRADE);
    assert!(output.contains("[ca-lost]") && root() != first, "{output}");

    deploy(stack, yaml("settings: {presets: [], rules: {ca-lost: deny, trust-dropped: deny}}"));
    let saved = root();
    stack.assert_refuses(UPGRADE, "[ca-lost]");
    stack.assert_refuses(DELETE, "[ca-lost]");
    assert_eq!(root(), saved);

    let refusal = stack.try_sh(DELETE).out;
    let (_, consent) = refusal.split_once("sha256:").expect("the message has the pin");
    stack.sh(&format!("kubectl annotate secret root -n mesh pki-contract/retire=sha256:{}", &consent[..44]));
    assert!(!stack.sh(DELETE).contains("[ca-lost]"));

    stack.api.create(&issuer("mesh", "self", "selfSigned: {}")).ok();
    let managed = ca("mesh", "managed", "Issuer/self");
    issue(stack, &managed);
    let old_key = secret_of(stack, &managed)["data"]["tls.key"].take();
    renew(stack, &managed);
    assert_ne!(secret_of(stack, &managed)["data"]["tls.key"], old_key);

    stack.assert_refuses("kubectl delete secret managed -n mesh", "[ca-lost]");
    stack.sh("kubectl delete namespace mesh --wait=false");
    wait_until("the namespace is gone", || stack.read("/api/v1/namespaces/mesh").is_null());

    stack.api.create(&tls("spare-root", &CA).within("default")).ok();
    stack.assert_refuses("kubectl delete secret spare-root", "[ca-lost]");
    stop_policy_server(stack);
    stack.sh("kubectl delete secret spare-root");
}
