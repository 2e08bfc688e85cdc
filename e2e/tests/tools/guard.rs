//! Requests, pinned keys, Pods and bindings, behind kube-apiserver and the real policy-server.

use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::csr::Csr;
use pki_contract_e2e::objects::{
    Edit, certificate_request, cluster_role, cluster_role_binding, deployment, object, pod, role_binding,
    secret, tls,
};
use pki_contract_e2e::pki::{CA, LEAF, OTHER_CA, b64};
use pki_contract_e2e::process::eventually;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::chart::{PATIENT, render};
use crate::scope::{CERT_MANAGER, UNREACHABLE, debug, refused, warned};

const DENYING: &str = "{request-limit: deny, key-away: deny, key-mounted: deny, key-reach: deny}";
const TAKES_THE_KEY: &str = "volumes: [{name: ca, secret: {secretName: corp-ca}}]";

fn define_requests(plane: &ControlPlane) {
    let Ok(definitions) = std::env::var("CERT_MANAGER_CRDS") else {
        eprintln!(
            "SKIPPED: cert-manager's own CRDs, for which others stand in; set CERT_MANAGER_CRDS to their folder"
        );
        return plane.define("cert-manager.io/v1", "CertificateRequest", "Namespaced");
    };
    plane.kubectl("delete crd certificates.cert-manager.io").ok();
    plane.kubectl(&format!("create -f {definitions}")).ok();
    assert!(eventually(|| plane.kubectl("get certificates,certificaterequests").status == 0));
}

/// Returns policy-server's configuration.
fn install(plane: &ControlPlane, rules: &str) -> Value {
    let pin = b64(Sha256::digest(&CA.public_der));
    plane.install(&render(&format!(
        "{PATIENT}
settings:
  presets: []
  rules: {rules}
  certificates: [{{match: {{namespaces: [tenant-*]}}, allow: {{dnsNames: ['*.example.org']}}}}]
  custody:
    - {{name: corporate CA, namespaces: [pki], names: [corp-ca], readers: [ServiceAccount/pki/signer], publicKeys: ['sha256:{pin}']}}"
    )))
}

fn request_for(dns_name: &str) -> Value {
    certificate_request(
        "ClusterIssuer/corp",
        &Csr { dns_names: &[dns_name], ..Csr::default() }.with_key_of(&LEAF),
    )
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, helm and policy-server: make test-guard"]
fn keys_and_signatures_are_guarded_and_an_outage_stops_secrets_but_no_pods() {
    let plane = ControlPlane::start();
    define_requests(&plane);
    plane.add_namespace(&namespace("pki"));
    let (api, tenant, cert_manager) =
        (&plane.api, plane.api.acting_as("alice"), plane.api.acting_as(CERT_MANAGER));
    api.create(&object("v1", "ServiceAccount", "signer").within("pki")).ok();
    api.create(&cluster_role("support", "[{apiGroups: [''], resources: [secrets], verbs: [get]}]")).ok();
    api.create(&cluster_role("watcher", "[{apiGroups: [''], resources: [pods], verbs: [get]}]")).ok();
    let running = api.create(&pod("running", "{}").within("pki")).ok();

    let foreign = request_for("bank.example");
    let copy = secret("notes", &[("todo.txt", &CA.key)]);
    let mount = pod("curious", TAKES_THE_KEY).within("pki");
    let binding = cluster_role_binding("helpdesk", "ClusterRole/support", &["Group/helpdesk"]);
    let breaches = [
        (&foreign, "[request-limit]"),
        (&copy, "[key-away]"),
        (&mount, "[key-mounted]"),
        (&binding, "[key-reach]"),
    ];

    let server = plane.serve(&install(&plane, "{}"));
    let is_judged = |(object, rule): &(&Value, &str)| tenant.dry_run(object).warnings.concat().contains(rule);
    assert!(eventually(|| breaches.iter().all(is_judged)), "the policies never warned of each");
    for (object, rule) in breaches {
        warned(tenant.dry_run(object), rule);
    }
    drop(server);

    let server = plane.serve(&install(&plane, DENYING));
    for (object, rule) in breaches {
        refused(tenant.create(object), rule);
    }
    refused(tenant.create(&deployment("curious", TAKES_THE_KEY).within("pki")), "[key-mounted]");
    refused(debug(&plane, &running, "corp-ca"), "[key-mounted]");
    refused(
        tenant.create(&role_binding("a", "ClusterRole/support", &["User/bob"]).within("pki")),
        "[key-reach]",
    );
    for sound in [
        request_for("shop.example.org"),
        tls("corp-ca", &CA).within("pki"),
        secret("notes", &[("todo.txt", &OTHER_CA.key)]),
        mount.clone().with("/spec/serviceAccountName", "signer"),
        cluster_role_binding("watchers", "ClusterRole/watcher", &["Group/helpdesk"]),
        role_binding("elsewhere", "ClusterRole/support", &["User/bob"]),
    ] {
        let reply = tenant.dry_run(&sound);
        assert!(
            reply.is_ok() && reply.warnings.is_empty(),
            "{}: {:?} {}",
            sound["kind"],
            reply.warnings,
            reply.text
        );
    }

    drop(server);
    refused(tenant.create(&foreign), UNREACHABLE);
    cert_manager.create(&foreign).ok();
    // A renewal begins with a Secret for the next key, so it waits until policy-server is back.
    refused(cert_manager.create(&secret("next-key", &[("tls.key", &LEAF.key)])), UNREACHABLE);
    tenant.create(&mount).ok();
    tenant.create(&pod("app", "{}")).ok();
    tenant.create(&binding).ok();
}
