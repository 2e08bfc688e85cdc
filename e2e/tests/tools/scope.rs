//! What kube-apiserver sends to the policies. No policy-server runs, so a write that is sent to a
//! fail-closed webhook is refused, and any other is admitted.

mod guard;
mod install;
mod seeded;

use pki_contract_e2e::api::{Reply, path};
use pki_contract_e2e::containers::random;
use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::objects::{Edit, TENANT, certificate_request, object, pod, role_with, secret, yaml};
use pki_contract_e2e::process::eventually;
use serde_json::{Value, json};

use crate::chart::{every_preset, find, render};

pub const UNREACHABLE: &str = "failed calling webhook";
pub const CERT_MANAGER: &str = "system:serviceaccount:cert-manager:cert-manager";

#[track_caller]
pub fn refused(reply: Reply, reason: &str) {
    assert!(!reply.is_ok() && reply.text.contains(reason), "expected {reason}: {:.600}", reply.text);
}

#[track_caller]
pub fn warned(reply: Reply, warning: &str) {
    let is_warned = reply.warnings.iter().any(|line| line.contains(warning));
    assert!(reply.is_ok() && is_warned, "expected {warning}: {:?} {:.600}", reply.warnings, reply.text);
}

#[track_caller]
fn assert_sent(reply: Reply, is_sent: bool) {
    if is_sent { refused(reply, UNREACHABLE) } else { drop(reply.ok()) }
}

pub fn sized(name: &str, kib: usize, seed: u64) -> Value {
    secret(name, &[("blob", &random(seed, kib << 10))])
}

pub fn role(name: &str, granted: &str) -> Value {
    role_with(
        name,
        &format!("[{{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [{granted}]}}]"),
    )
}

/// Adds a container that takes all of a Secret to a running Pod, as `kubectl debug` would.
pub fn debug(plane: &ControlPlane, pod: &Value, secret_name: &str) -> Reply {
    let container =
        json!({"name": "debug", "image": "shell", "envFrom": [{"secretRef": {"name": secret_name}}]});
    let changed = plane.api.get(&path(pod)).ok().with("/spec/ephemeralContainers", json!([container]));
    plane.api.send("PUT", &format!("{}/ephemeralcontainers?dryRun=All", path(pod)), &changed)
}

/// Installs the gate and the guard, both failing closed so that it shows what the guard is sent.
/// They are one object with `tag` in its webhooks' names, so one probe shows that both are in force.
fn close_both(plane: &ControlPlane, settings: &Value, tag: &str) {
    let objects = render(&format!("settings: {settings}"));
    let mut webhooks = Vec::new();
    for name in ["-gate", "-guard"] {
        if let Some(spec) = find(&objects, "ClusterAdmissionPolicy", name).get("spec") {
            let closed = spec.clone().with("/failurePolicy", "Fail");
            webhooks.push(plane.webhook(&format!("{tag}{name}"), &closed)["webhooks"][0].take());
        }
    }
    let both = object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "both");
    plane.api.apply(&both.within("").with("/webhooks", webhooks)).ok();
    let is_in_force = || plane.api.dry_run(&secret("probe", &[])).text.contains(&format!("{tag}-gate"));
    assert!(eventually(is_in_force), "the gate never closed");
}

#[test]
#[ignore = "needs etcd, kube-apiserver and helm: make test-scope"]
fn what_keeps_working_while_policy_server_is_down() {
    let plane = ControlPlane::start();
    let api = &plane.api;
    plane.define("cert-manager.io/v1", "CertificateRequest", "Namespaced");
    plane.add_namespace(&namespace("istio-system"));
    let finalized = |object: Value| object.with("/metadata/finalizers", json!(["example.org/hold"]));
    for existing in [
        sized("small", 700, 0),
        sized("large", 800, 0),
        finalized(sized("shown", 800, 0).exposed()),
        sized("redis-a-auth", 800, 0),
    ] {
        api.create(&existing).ok();
    }
    plane.install(&render(&format!("settings: {{presets: {}, lookups: true}}", every_preset())));
    let password = secret("password", &[("p", b"x")]);
    assert!(eventually(|| !api.dry_run(&password).is_ok()), "the gate never closed");

    refused(api.create(&password), UNREACHABLE);
    for system in ["kube-system", "cozy-system", "kubewarden"] {
        api.create(&password.clone().within(system)).ok();
    }
    let release = sized("sh.helm.release.v1.a.v1", 900, 0).with("/type", "helm.sh/release.v1");
    api.create(&release).ok();
    api.replace(&release.clone().label("status", "deployed")).ok();
    refused(api.replace(&release.exposed()), UNREACHABLE);
    refused(api.create(&secret("postgres-a-ca", &[]).with("/type", "helm.sh/release.v1")), UNREACHABLE);

    api.create(&role("operator", "a")).ok();
    refused(api.create(&role("a-dashboard-resources", "a")), UNREACHABLE);
    api.create(&object("v1", "ConfigMap", "app")).ok();
    refused(api.create(&object("v1", "ConfigMap", "root-ca")), UNREACHABLE);

    let request = certificate_request("ClusterIssuer/corp", "unread");
    refused(api.create(&request), UNREACHABLE);
    let stored = api.acting_as(CERT_MANAGER).create(&request).ok();
    api.replace(&stored.label("changed", "later")).ok();
    let istiod = pod("istiod", "volumes: [{name: ca, secret: {secretName: cacerts}}]");
    api.create(&istiod.within("istio-system")).ok();

    refused(api.replace(&sized("small", 700, 1)), UNREACHABLE);
    refused(api.replace(&secret("small", &[]).with("/data", json!({"empty": null}))), UNREACHABLE);
    api.replace(&sized("large", 800, 1)).ok();
    refused(api.replace(&sized("large", 800, 1).exposed()), UNREACHABLE);
    refused(api.replace(&sized("large", 800, 1).annotate("kubed.appscode.com/sync", "")), UNREACHABLE);
    refused(api.replace(&sized("redis-a-auth", 800, 1)), UNREACHABLE);
    refused(api.replace(&sized("shown", 800, 1).exposed()), UNREACHABLE);
    api.replace(&sized("shown", 800, 0).exposed()).ok();
    api.replace(&sized("shown", 800, 0).label(TENANT, "false")).ok();
}

/// An expression that costs too much would refuse a write at the gate, and let one past the guard.
#[test]
#[ignore = "needs etcd, kube-apiserver and helm: make test-scope"]
fn no_object_is_too_large_for_the_conditions() {
    let plane = ControlPlane::start();
    let api = &plane.api;
    plane.define("cert-manager.io/v1", "CertificateRequest", "Namespaced");
    let many = |count: usize| (0..count).map(|n| (format!("{n:x}"), "")).collect::<Value>();
    let wide = [
        (secret("fields", &[]).with("/data", many(4_990)), true),
        (secret("more-fields", &[]).with("/data", many(40_000)), false),
        (secret("notes", &[]).with("/metadata/annotations", many(4_990)), true),
        (secret("more-notes", &[]).with("/metadata/annotations", many(40_000)), false),
    ];
    for (secret, _) in &wide {
        api.create(secret).ok();
    }
    let running = api.create(&pod("running", "{}")).ok();

    let item =
        |n| yaml(&format!("{{name: key {n}, namespaces: [tenant-*], names: [corp-{n}-*-ca, other-{n}-ca]}}"));
    let engine = json!({"name": "e", "configMaps": [{"annotations": {"note": "a-long-glob-*".repeat(20)}}]});
    let settings = json!({"presets": every_preset(), "custody": (0..30).map(item).collect::<Value>(), "engines": [engine]});
    close_both(&plane, &settings, "large");

    for (secret, is_sent) in wide {
        assert_sent(api.replace(&secret.field("new", "x")), is_sent);
    }
    let longest = "a".repeat(230);
    let release = secret(&format!("sh.helm.release.v1.{longest}"), &[]).with("/type", "helm.sh/release.v1");
    assert_sent(api.dry_run(&release), false);
    assert_sent(api.dry_run(&object("v1", "ConfigMap", "a").annotate("note", &"a".repeat(250_000))), true);
    assert_sent(api.dry_run(&certificate_request(&format!("Issuer/{}", "a".repeat(900_000)), "")), true);

    let plain = json!({"name": "A", "value": "a"});
    let taken = json!({"name": "A", "valueFrom": {"secretKeyRef": {"name": longest, "key": "a"}}});
    for (containers, variable, variables, is_sent) in [
        (1, &taken, 10, false),
        (1, &taken, 2_000, true),
        (490, &plain, 6, false),
        (1, &plain, 40_000, true),
        (10_000, &plain, 0, true),
    ] {
        let container = |n| json!({"name": format!("c{n}"), "image": "a", "env": vec![variable; variables]});
        let spec = json!({"containers": (0..containers).map(container).collect::<Value>()});
        assert_sent(api.dry_run(&object("v1", "Pod", "a").with("/spec", spec)), is_sent);
    }
    assert_sent(debug(&plane, &running, "other-7-ca"), true);
    assert_sent(debug(&plane, &running, "password"), false);
}

/// The API server refuses a condition of over 100,000 characters.
#[test]
#[ignore = "needs etcd, kube-apiserver and helm: make test-scope"]
fn a_large_contract_gets_coarser_conditions() {
    let plane = ControlPlane::start();
    plane.define("cert-manager.io/v1", "CertificateRequest", "Namespaced");
    for name in ["team-999", "unrelated"] {
        plane.add_namespace(&namespace(name));
    }
    let item =
        |n| yaml(&format!("{{name: key {n}, namespaces: [team-{n}], names: [the-signing-ca-of-team-{n}]}}"));
    let limit =
        |n| yaml(&format!("{{match: {{issuers: [ClusterIssuer/team-{n}]}}, allow: {{isCA: false}}}}"));
    let settings = json!({"presets": [], "custody": Value::from_iter((0..1000).map(item)), "certificates": Value::from_iter((0..700).map(limit))});
    close_both(&plane, &settings, "coarse");

    let mounting = pod("a", "volumes: [{name: ca, secret: {secretName: the-signing-ca-of-team-999}}]");
    refused(plane.api.dry_run(&mounting.clone().within("team-999")), UNREACHABLE);
    plane.api.dry_run(&mounting.within("unrelated")).ok();
    let request = certificate_request("ClusterIssuer/team-699", "unread");
    refused(plane.api.dry_run(&request), UNREACHABLE);
    plane.api.acting_as(CERT_MANAGER).dry_run(&request).ok();
}
