//! The labeller and the gate, behind kube-apiserver and the real policy-server.

use pki_contract_e2e::control_plane::{ControlPlane, POLICY_SERVER};
use pki_contract_e2e::objects::{Edit, certificate, cluster_role, object, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF};
use pki_contract_e2e::process::eventually;
use serde_json::{Value, json};

use crate::chart::{PATIENT, render};
use crate::scope::{UNREACHABLE, refused, role, sized, warned};

/// A policy that answers with this object, as Cozystack's lineage webhook would after the labeller.
fn later_webhook(plane: &ControlPlane, result: &Value) -> Value {
    let answer = json!({"valid": true, "accepted": true, "mutated_object": result}).to_string();
    let module = format!(
        r#"(module (import "wapc" "__guest_response" (func $answer (param i32 i32))) (memory (export "memory") 1) (data (i32.const 0) {answer:?})
        (func (export "__guest_call") (param i32 i32) (result i32) (call $answer (i32.const 0) (i32.const {})) (i32.const 1))
        (@custom "io.kubewarden.metadata" "{{\"protocolVersion\":\"v1\",\"rules\":[],\"mutating\":true}}"))"#,
        answer.len()
    );
    let path = plane.folder.path().join("later.wasm");
    std::fs::write(&path, wat::parse_str(module).unwrap()).unwrap();
    let spec = yaml(
        "{mutating: true, mode: protect, objectSelector: {matchLabels: {promote: me}},
        rules: [{apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]}",
    );
    object("", "ClusterAdmissionPolicy", "z-lineage")
        .with("/spec", spec.with("/module", format!("file://{}", path.display())))
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, helm and policy-server: make test-cluster"]
fn the_policy_on_a_real_api_server() {
    let plane = ControlPlane::start();
    let leak = |name| secret(name, &[("ca.key", &CA.key)]).exposed();
    plane.api.create(&leak("old").with("/metadata/finalizers", json!(["example.org/hold"]))).ok();
    plane.api.create(&tls("unlabelled", &CA)).ok();
    let mut objects = render(&format!("{PATIENT}\nsettings: {{lookups: true}}"));
    objects.push(later_webhook(&plane, &leak("later")));
    let server = plane.serve(&plane.install(&objects));
    assert!(
        eventually(|| plane.api.dry_run(&leak("probe")).text.contains("[exposed-key]")),
        "the gate never closed"
    );

    refused(plane.api.create(&leak("new")), "[exposed-key] data.ca.key");
    refused(
        plane.api.create(&leak("later").with("/metadata/labels", json!({"promote": "me"}))),
        "[exposed-key] data.ca.key",
    );
    refused(plane.api.create(&certificate("postgres-a-ca", "Issuer/a", "isCA: true")), "[wrong-minter]");
    refused(plane.api.create(&role("a-dashboard-resources", "kafka-a-clients-ca")), "[granted-key]");
    warned(plane.api.replace(&leak("old")), "[exposed-key]");

    let leaf = tls("nats-a-tls", &LEAF).field("ca.crt", &CA.crt);
    let [created, repeated] =
        [plane.api.create(&leaf), plane.api.replace(&leaf)].map(|result| result.ok()["metadata"].clone());
    assert_eq!(created["labels"]["pki-contract/role"], "leaf");
    assert_eq!(created["resourceVersion"], repeated["resourceVersion"]);
    // The way that docs/operations.md gives to label what already exists.
    plane.kubectl("patch secret unlabelled -n tenant-acme --type merge -p {}").ok();
    let expiring = |comparison| {
        plane
            .kubectl(&format!(
                "get secrets -A -o name -l pki-contract/expires{comparison}{}",
                LEAF.expires.parse::<u32>().unwrap() + 1
            ))
            .ok()
    };
    assert_eq!([expiring('<'), expiring('>')], ["secret/nats-a-tls\n", "secret/unlabelled\n"]);

    // policy-server takes 2 MiB: an unexposed Secret goes past it, and an exposed one stops at it.
    plane.api.create(&sized("large", 1000, 0)).ok();
    plane.api.replace(&sized("large", 1000, 1)).ok();
    refused(plane.api.replace(&sized("large", 1000, 1).exposed()), UNREACHABLE);
    refused(plane.api.create(&sized("larger", 1000, 0).field("k", &CA.key).exposed()), "[exposed-key]");
    plane.api.create(&sized("fits", 730, 0).exposed()).ok();
    plane.api.replace(&sized("fits", 730, 1).exposed()).ok();

    drop(server);
    refused(plane.api.create(&secret("password", &[])), UNREACHABLE);
    plane.api.create(&secret("password", &[]).within("cozy-system")).ok();
    plane.api.create(&secret("sh.helm.release.v1.a.v1", &[]).with("/type", "helm.sh/release.v1")).ok();
}

/// A list that RBAC forbids would keep policy-server waiting for ever, so the module tries a get first.
#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, helm and policy-server: make test-cluster"]
fn a_list_without_the_right_to_it_ends_in_lookup_failed() {
    let plane = ControlPlane::start();
    let spec = yaml(
        "{application: {kind: Postgres}, secrets: {include: [{resourceNames: ['postgres-{{ .name }}-user']}]}}",
    );
    let definition = object("cozystack.io/v1alpha1", "ApplicationDefinition", "pg");
    plane.api.create(&definition.within("").with("/spec", spec)).ok();
    let shown = |name| {
        secret(name, &[])
            .exposed()
            .label("apps.cozystack.io/application.kind", "Postgres")
            .label("apps.cozystack.io/application.name", "a")
    };
    let may =
        |action: &str| plane.kubectl(&format!("auth can-i {action} -A --as {POLICY_SERVER}")).status == 0;

    let objects = render(&format!("{PATIENT}\nsettings: {{lookups: true}}"));
    let policies = plane.install(&objects);
    assert!(eventually(|| may("list applicationdefinitions")));
    assert_eq!(["update applicationdefinitions", "get secrets", "get configmaps"].map(may), [false; 3]);
    assert!(eventually(|| !plane.api.dry_run(&secret("probe", &[])).is_ok()), "the gate never closed");

    let grant = |verbs: &[&str]| {
        let rule = |verb| {
            format!("{{apiGroups: [cozystack.io], resources: [applicationdefinitions], verbs: [{verb}]}}")
        };
        let rules: Vec<_> = verbs.iter().map(rule).collect();
        plane.api.replace(&cluster_role("pki-contract-lookups", &format!("[{}]", rules.join(", ")))).ok();
        let holds = |verb| may(&format!("{verb} applicationdefinitions")) == verbs.contains(&verb);
        assert!(eventually(|| ["get", "list", "watch"].into_iter().all(holds)));
    };
    for verbs in [&[][..], &["get"]] {
        grant(verbs);
        // Each server starts cold, with nothing listed yet.
        let _server = plane.serve(&policies);
        warned(plane.api.dry_run(&shown("postgres-a-user")), "[lookup-failed]");
    }

    grant(&["get", "list", "watch"]);
    let _server = plane.serve(&policies);
    let selected = plane.api.dry_run(&shown("postgres-a-user"));
    assert!(selected.is_ok() && selected.warnings.is_empty(), "{selected:?}");
    warned(plane.api.dry_run(&shown("postgres-a-other")), "[stale-exposure]");
    grant(&[]);
    warned(plane.api.dry_run(&shown("postgres-a-other")), "[lookup-failed]");
}
