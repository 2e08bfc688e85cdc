use pki_contract_e2e::containers::random;
use pki_contract_e2e::objects::{Edit, TENANT, certificate, object, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF};
use pki_contract_e2e::process::{Finished, eventually};
use serde_json::{Value, json};

use crate::chart::{EVERY_OPTION, render};
use pki_contract_e2e::control_plane::{ControlPlane, POLICY_SERVER};

const UNREACHABLE: &str = "failed calling webhook";

#[track_caller]
fn refused(result: Finished, reason: &str) {
    assert!(result.status != 0 && result.err.contains(reason), "expected {reason}: {}", result.err);
}

#[track_caller]
fn warned(result: Finished, warning: &str) {
    assert!(result.status == 0 && result.err.contains(warning), "expected {warning}: {}", result.err);
}

fn sized(name: &str, kib: usize, seed: u64) -> Value {
    secret(name, &[("blob", &random(seed, kib << 10))])
}

fn role(name: &str, granted: &str) -> Value {
    let rules =
        json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": [granted]}]);
    object("rbac.authorization.k8s.io/v1", "Role", name).with("/rules", rules)
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and helm: make test-scope"]
fn scope_with_the_policy_server_down() {
    let plane = ControlPlane::start();
    let finalized = |object: Value| object.with("/metadata/finalizers", json!(["example.org/hold"]));
    for existing in [
        sized("small", 700, 0),
        sized("large", 800, 0),
        finalized(sized("shown", 800, 0).exposed()),
        sized("redis-a-auth", 800, 0),
    ] {
        plane.create(&existing).ok();
    }
    plane.install(&render("settings: {presets: [cozystack, hypershift, replicators]}"));
    let password = secret("password", &[("p", b"x")]);
    assert!(
        eventually(|| plane.send("create --dry-run=server -f -", &password).status != 0),
        "the gate never closed"
    );

    refused(plane.create(&password), UNREACHABLE);
    for system in ["kube-system", "cozy-system", "kubewarden"] {
        plane.create(&password.clone().within(system)).ok();
    }
    let release = sized("sh.helm.release.v1.a.v1", 900, 0).with("/type", "helm.sh/release.v1");
    plane.create(&release).ok();
    plane.replace(&release.clone().label("status", "deployed")).ok();
    refused(plane.replace(&release.exposed()), UNREACHABLE);

    plane.create(&role("operator", "a")).ok();
    refused(plane.create(&role("a-dashboard-resources", "a")), UNREACHABLE);
    plane.create(&object("v1", "ConfigMap", "app")).ok();
    refused(plane.create(&object("v1", "ConfigMap", "root-ca")), UNREACHABLE);

    refused(plane.replace(&sized("small", 700, 1)), UNREACHABLE);
    plane.replace(&sized("large", 800, 1)).ok();
    refused(plane.replace(&sized("large", 800, 1).exposed()), UNREACHABLE);
    refused(plane.replace(&sized("large", 800, 1).annotate("kubed.appscode.com/sync", "")), UNREACHABLE);
    refused(plane.replace(&sized("redis-a-auth", 800, 1)), UNREACHABLE);
    refused(plane.replace(&sized("shown", 800, 1).exposed()), UNREACHABLE);
    plane.replace(&sized("shown", 800, 0).exposed()).ok();
    plane.replace(&sized("shown", 800, 0).label(TENANT, "false")).ok();
}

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
    plane.create(&leak("old").with("/metadata/finalizers", json!(["example.org/hold"]))).ok();
    plane.create(&tls("unlabelled", &CA)).ok();
    let mut objects = render("settings: {lookups: true}");
    objects.push(later_webhook(&plane, &leak("later")));
    let server = plane.serve(&plane.install(&objects));
    assert!(
        eventually(|| plane
            .send("create --dry-run=server -f -", &leak("probe"))
            .err
            .contains("[exposed-key]")),
        "the gate never closed"
    );

    refused(plane.create(&leak("new")), "[exposed-key] data.ca.key");
    refused(
        plane.create(&leak("later").with("/metadata/labels", json!({"promote": "me"}))),
        "[exposed-key] data.ca.key",
    );
    refused(plane.create(&certificate("postgres-a-ca", "Issuer/a", "isCA: true")), "[wrong-minter]");
    refused(plane.create(&role("a-dashboard-resources", "kafka-a-clients-ca")), "[granted-key]");
    warned(plane.replace(&leak("old")), "Warning: [exposed-key]");

    let leaf = tls("nats-a-tls", &LEAF).field("ca.crt", &CA.crt);
    let [created, repeated] =
        [plane.create(&leaf), plane.replace(&leaf)].map(|result| yaml(&result.ok())["metadata"].clone());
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
    plane.create(&sized("large", 1000, 0)).ok();
    plane.replace(&sized("large", 1000, 1)).ok();
    refused(plane.replace(&sized("large", 1000, 1).exposed()), UNREACHABLE);
    refused(plane.create(&sized("larger", 1000, 0).field("k", &CA.key).exposed()), "[exposed-key]");
    plane.create(&sized("fits", 730, 0).exposed()).ok();
    plane.replace(&sized("fits", 730, 1).exposed()).ok();

    let spec = yaml(
        "{application: {kind: Postgres}, secrets: {include: [{resourceNames: ['postgres-{{ .name }}-user']}]}}",
    );
    plane
        .create(
            &object("cozystack.io/v1alpha1", "ApplicationDefinition", "pg").within("").with("/spec", spec),
        )
        .ok();
    let shown = |name| {
        secret(name, &[])
            .exposed()
            .label("apps.cozystack.io/application.kind", "Postgres")
            .label("apps.cozystack.io/application.name", "a")
    };
    assert_eq!(plane.create(&shown("postgres-a-user")).err, "");
    warned(plane.create(&shown("postgres-a-other")), "[stale-exposure]");
    let may = |action| plane.kubectl(&format!("auth can-i {action} -A --as {POLICY_SERVER}")).status == 0;
    assert_eq!(
        ["list applicationdefinitions", "update applicationdefinitions", "get secrets", "get configmaps"]
            .map(may),
        [true, false, false, false]
    );
    plane.kubectl("delete clusterrolebinding pki-contract-lookups").ok();
    assert!(eventually(|| !may("get applicationdefinitions")));
    warned(plane.create(&shown("postgres-a-third")), "[lookup-failed]");

    drop(server);
    refused(plane.create(&secret("password", &[])), UNREACHABLE);
    plane.create(&secret("password", &[]).within("cozy-system")).ok();
    plane.create(&secret("sh.helm.release.v1.a.v1", &[]).with("/type", "helm.sh/release.v1")).ok();

    let Ok(definitions) = std::env::var("KUBEWARDEN_CRDS") else {
        return eprintln!(
            "SKIPPED: the chart against Kubewarden's CRDs; set KUBEWARDEN_CRDS to their folder"
        );
    };
    plane.kubectl(&format!("create -f {definitions}")).ok();
    assert!(eventually(|| plane.kubectl("get clusteradmissionpolicies,policyservers").status == 0));
    for object in render(EVERY_OPTION) {
        plane.send("apply --server-side --validate=strict --dry-run=server -f -", &object).ok();
    }
}
