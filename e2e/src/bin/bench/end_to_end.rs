//! What a writer waits for: a Secret's CREATE through kube-apiserver, its webhooks and etcd.

use std::time::{Duration, Instant};

use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::module_path;
use pki_contract_e2e::objects::{Edit, object, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF, RSA_CA, RSA_LEAF};
use pki_contract_e2e::process::eventually;
use serde_json::{Value, json};

use crate::{Result, beside_goal, empty_module, file_url, median_milliseconds, print_heading};

const ROUNDS: usize = 200;
const GOAL: f64 = 1.35;

#[derive(Clone, Copy)]
enum Webhook {
    Absent,
    Empty,
    Ours,
}
use Webhook::{Absent, Empty, Ours};

/// A namespace with webhooks of its own.
struct Arm {
    namespace: &'static str,
    mutating: Webhook,
    validating: Webhook,
    /// The writer sends the labels too, so that the labeller works as usual but returns no patch.
    sends_labels: bool,
}

/// From the floor on, each arm adds one thing to the one before.
const ARMS: [Arm; 6] = [
    Arm { namespace: "tenant-none", mutating: Absent, validating: Absent, sends_labels: false },
    Arm { namespace: "tenant-floor", mutating: Empty, validating: Empty, sends_labels: false },
    Arm { namespace: "tenant-labels", mutating: Empty, validating: Empty, sends_labels: true },
    Arm { namespace: "tenant-labeller", mutating: Ours, validating: Empty, sends_labels: true },
    Arm { namespace: "tenant-patch", mutating: Ours, validating: Empty, sends_labels: false },
    Arm { namespace: "tenant-ours", mutating: Ours, validating: Ours, sends_labels: false },
];

pub fn tables() -> Result {
    let plane = ControlPlane::start();
    let empty = empty_module(plane.folder.path())?;
    let mut policies = Vec::new();
    for arm in &ARMS {
        plane.add_namespace(&namespace(arm.namespace));
        policies.extend(policy(arm.namespace, "mutate", arm.mutating, &empty));
        policies.extend(policy(arm.namespace, "validate", arm.validating, &empty));
    }
    let _server = plane.serve(&plane.install(&policies));
    let leak = secret("leak", &[("key", &LEAF.key)]).exposed().within("tenant-ours");
    assert!(eventually(|| plane.api.dry_run(&leak).text.contains("[exposed-key]")), "the gate admits a leak");

    let rows = [
        ("password", secret("password", &[("password", b"s3cret")])),
        ("RSA-2048 leaf", tls("rsa", &RSA_LEAF).field("ca.crt", &RSA_CA.crt)),
        ("P-256 leaf", tls("p256", &LEAF).field("ca.crt", &CA.crt)),
    ]
    .map(|(name, object)| (name, medians(&plane, &object)));

    print_heading(&[
        "Write",
        "No webhook, ms",
        "Floor, ms",
        "Labeller and gate, ms",
        "Over the floor",
        "Goal",
    ]);
    for (name, [none, floor, .., ours]) in rows {
        println!(
            "| {name} | {none:.2} | {floor:.2} | {ours:.2} | {} |",
            beside_goal(ours / floor, Some(GOAL))
        );
    }
    print_heading(&["Write", "Carrying the labels, ms", "Labeller, ms", "Its patch, ms", "Gate, ms"]);
    for (name, [_, steps @ ..]) in rows {
        let added: Vec<_> = steps.windows(2).map(|pair| format!("{:.2}", pair[1] - pair[0])).collect();
        println!("| {name} | {} |", added.join(" | "));
    }
    Ok(())
}

fn policy(namespace: &str, phase: &str, webhook: Webhook, empty_module: &str) -> Option<Value> {
    let module = match webhook {
        Absent => return None,
        Empty => empty_module.to_owned(),
        Ours => file_url(&module_path()),
    };
    let only_here = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": [namespace]});
    let spec = json!({
        "module": module,
        "mode": "protect",
        "mutating": phase == "mutate",
        "settings": {"phase": phase},
        "namespaceSelector": {"matchExpressions": [only_here]},
        "rules": yaml("[{apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]"),
    });
    let name = format!("{namespace}-{phase}");
    Some(object("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", &name).with("/spec", spec))
}

/// The median time of a write in each arm.
fn medians(plane: &ControlPlane, object: &Value) -> [f64; ARMS.len()] {
    let labels = plane.api.dry_run(&object.clone().within("tenant-ours")).ok()["metadata"]["labels"].take();
    assert!(labels.is_object() || object["type"] == "Opaque", "the labeller passed over a certificate");
    let prefix = object["metadata"]["name"].as_str().expect("a name");
    let mut times: [Vec<Duration>; ARMS.len()] = Default::default();
    let mut order: Vec<usize> = (0..ARMS.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for round in 0..ROUNDS {
        // A write leaves work behind that slows the next, so no arm may always follow the same one.
        random.shuffle(&mut order);
        for &index in &order {
            let arm = &ARMS[index];
            let mut written =
                object.clone().within(arm.namespace).with("/metadata/name", format!("{prefix}-{round}"));
            if arm.sends_labels {
                written["metadata"]["labels"] = labels.clone();
            }
            let start = Instant::now();
            let reply = plane.api.create(&written);
            times[index].push(start.elapsed());
            reply.ok();
        }
    }
    times.map(median_milliseconds)
}
