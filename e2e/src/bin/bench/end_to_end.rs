//! What a writer waits for: a Secret's write through kube-apiserver, its webhooks and etcd.

use std::fs;
use std::time::{Duration, Instant};

use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::module_path;
use pki_contract_e2e::objects::{Edit, object, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF, RSA_CA, RSA_LEAF};
use pki_contract_e2e::process::{Daemon, eventually, free_port, program};
use pki_contract_e2e::workloads::{p256_leaf, p256_leaf_before_renewal};
use serde_json::{Value, json};

use crate::{Goals, Result, empty_module, file_url, median_milliseconds, print_heading};

const ROUNDS: usize = 200;
const PHASES: [&str; 2] = ["mutate", "validate"];
/// Each has the webhooks that its name says: none, two empty modules, OPA's, and the labeller and the gate.
const NAMESPACES: [&str; 4] = ["tenant-none", "tenant-floor", "tenant-opa", "tenant-ours"];
const NEW_LEAF: &str = "new P-256 leaf";
const RENEWAL: &str = "renewal";
/// The most that a renewal may take beside a new leaf, each as a multiple of its floor.
const RENEWAL_GOAL: f64 = 1.1;

struct Row {
    name: &'static str,
    /// What the write replaces.
    stored: Option<Value>,
    written: Value,
    /// The most that it may take, as a multiple of the floor and of OPA.
    goals: [Option<f64>; 2],
}

fn rows() -> [Row; 5] {
    let new = |name, written, goal| Row { name, stored: None, written, goals: [Some(goal), None] };
    let update = |name, stored, goals| Row { name, stored: Some(stored), written: p256_leaf(), goals };
    [
        new("password", secret("password", &[("password", b"s3cret")]), 1.15),
        new("new RSA-2048 leaf", tls("rsa", &RSA_LEAF).field("ca.crt", &RSA_CA.crt), 1.65),
        new(NEW_LEAF, p256_leaf(), 1.85),
        update("the same leaf again", p256_leaf(), [Some(1.25), Some(1.0)]),
        update(RENEWAL, p256_leaf_before_renewal(), [None, None]),
    ]
}

pub fn tables(goals: &mut Goals) -> Result {
    let plane = ControlPlane::start();
    for name in NAMESPACES {
        plane.add_namespace(&namespace(name));
    }
    let modules =
        [("tenant-floor", empty_module(plane.folder.path())?), ("tenant-ours", file_url(&module_path()))];
    let policies = modules.map(|(namespace, module)| PHASES.map(|phase| policy(namespace, phase, &module)));
    let _servers = (plane.serve(&plane.install(policies.as_flattened())), serve_opa(&plane)?);
    for namespace in ["tenant-opa", "tenant-ours"] {
        for (fault, rule) in [
            (secret("leak", &[("key", &LEAF.key)]).exposed(), "[exposed-key]"),
            (p256_leaf().field("tls.key", &CA.key), "[key-mismatch]"),
        ] {
            let fault = fault.within(namespace);
            assert!(eventually(|| plane.api.dry_run(&fault).text.contains(rule)), "no {rule} in {namespace}");
        }
        let labelled = plane.api.dry_run(&p256_leaf().within(namespace)).ok();
        assert!(labelled["metadata"]["labels"].is_object(), "no labels in {namespace}");
    }

    let times = ["No webhook, ms", "Floor, ms", "OPA, ms", "Labeller and gate, ms"];
    print_heading(&[&["Write"][..], &times, &["Over the floor", "Goal", "Over OPA", "Goal"]].concat());
    let mut over_floor = std::collections::HashMap::new();
    for (number, row) in rows().iter().enumerate() {
        let ([none, floor, opa, ours], name) = (medians(&plane, number, row), row.name);
        let ratios =
            [goals.cells(name, ours / floor, row.goals[0]), goals.cells(name, ours / opa, row.goals[1])];
        println!("| {name} | {none:.2} | {floor:.2} | {opa:.2} | {ours:.2} | {} |", ratios.join(" | "));
        over_floor.insert(name, ours / floor);
    }
    print_heading(&["Write", "Over a new leaf", "Goal"]);
    let ratio = over_floor[RENEWAL] / over_floor[NEW_LEAF];
    println!("| {RENEWAL} | {} |", goals.cells(RENEWAL, ratio, Some(RENEWAL_GOAL)));
    Ok(())
}

fn policy(namespace: &str, phase: &str, module: &str) -> Value {
    let only_here = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": [namespace]});
    let spec = json!({
        "module": module,
        "mode": "protect",
        "mutating": phase == "mutate",
        "settings": {"phase": phase},
        "namespaceSelector": {"matchExpressions": [only_here]},
        "rules": yaml("[{apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}]"),
    });
    let name = format!("{namespace}-{phase}");
    object("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", &name).with("/spec", spec)
}

/// Starts OPA's server, and gives it the same two webhooks as a policy would get.
fn serve_opa(plane: &ControlPlane) -> Result<Daemon> {
    let (folder, port) = (plane.folder.path(), free_port());
    fs::write(folder.join("webhooks.rego"), include_str!("webhooks.rego"))?;
    for phase in PHASES {
        let spec = &policy("tenant-opa", phase, "")["spec"];
        let mut configuration = plane.webhook(&format!("opa-{phase}"), spec);
        let url = format!("https://127.0.0.1:{port}/v0/data/webhooks/{phase}");
        configuration["webhooks"][0]["clientConfig"]["url"] = url.into();
        plane.api.apply(&configuration).ok();
    }
    let line = format!(
        "opa run --server --skip-version-check --log-level error --addr 127.0.0.1:{port}
        --tls-cert-file tls.crt --tls-private-key-file tls.key webhooks.rego"
    );
    Ok(Daemon::start(program(folder, &line), port)?)
}

/// The median time of the write in each namespace.
fn medians(plane: &ControlPlane, number: usize, row: &Row) -> [f64; NAMESPACES.len()] {
    let mut times: [Vec<Duration>; NAMESPACES.len()] = Default::default();
    let mut order: Vec<usize> = (0..NAMESPACES.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for round in 0..ROUNDS {
        // A write leaves work behind that slows the next, so no namespace may always follow the same one.
        random.shuffle(&mut order);
        for &index in &order {
            let placed = |object: &Value| {
                object
                    .clone()
                    .within(NAMESPACES[index])
                    .with("/metadata/name", format!("app-{number}-{round}"))
            };
            // A client changes what it has read, so the labels of the first write stay.
            let replacement = row.stored.as_ref().map(|stored| {
                let stored = plane.api.create(&placed(stored)).ok();
                stored.with("/data", row.written["data"].clone()).annotate("synced", "yes")
            });
            let (new, start) = (placed(&row.written), Instant::now());
            let reply =
                replacement.map_or_else(|| plane.api.create(&new), |object| plane.api.replace(&object));
            times[index].push(start.elapsed());
            assert_eq!(reply.warnings, [""; 0], "{}", row.name);
            reply.ok();
        }
    }
    times.map(median_milliseconds)
}
