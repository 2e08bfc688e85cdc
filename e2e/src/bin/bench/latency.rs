//! Latency in policy-server, beside a module that does nothing and beside a Rego header check.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use pki_contract_e2e::module_path;
use pki_contract_e2e::objects::{Edit, secret};
use pki_contract_e2e::pki::LEAF;
use pki_contract_e2e::process::{program, run};
use pki_contract_e2e::server::{PolicyServer, post};
use pki_contract_e2e::workloads::{everything_on, typical, under_everything};
use serde_json::{Value, json};

use crate::{Goals, Result, empty_module, file_url, median_milliseconds, print_heading};

const ROUNDS: usize = 10;
const PER_ROUND: usize = 50;

/// The most that the gate may take, as a multiple of the floor and of Rego.
const GOALS: [(&str, f64, Option<f64>); 10] = [
    ("password", 1.4, None),
    ("exposed password", 1.45, Some(1.0)),
    ("Certificate", 1.45, None),
    ("trust anchor", 1.6, Some(1.0)),
    ("RSA-2048 leaf", 4.0, None),
    ("P-256 leaf", 7.0, None),
    ("anchor of 140 roots", 4.0, Some(1.0)),
    ("exposed 512 KiB", 2.5, Some(0.55)),
    ("password, everything on", 1.5, None),
    ("Pod, everything on", 1.5, None),
];

/// What policy-server takes to hand over the settings. It has no goal, since no module can change it.
const SETTINGS_ALONE: &str = "the floor, given those settings";

const REGO_METADATA: &str = r#"(module (@custom "io.kubewarden.metadata"
  "{\"protocolVersion\":\"v1\",\"rules\":[],\"mutating\":false,\"executionMode\":\"opa\"}"))"#;

/// One object, sent to the floor, Rego, the labeller and the gate.
struct Row {
    name: &'static str,
    posts: [Vec<u8>; 4],
    times: [Vec<Duration>; 4],
}

impl Row {
    fn new(name: &'static str, object: &Value, labeller: &str, gate: &str) -> Self {
        let posts = ["floor", "rego", labeller, gate].map(|policy| post(policy, object));
        Self { name, posts, times: Default::default() }
    }

    fn print(self, goals: &mut Goals) {
        let goal = GOALS.into_iter().find(|goal| goal.0 == self.name);
        assert!(goal.is_some() || self.name == SETTINGS_ALONE, "{} has no goal", self.name);
        let (floor_goal, rego_goal) = goal.map_or((None, None), |(_, floor, rego)| (Some(floor), rego));
        let [floor, rego, labeller, gate] = self.times.map(median_milliseconds);
        let ratios = [(floor, floor_goal), (rego, rego_goal)]
            .map(|(peer, goal)| goals.cells(self.name, gate / peer, goal))
            .join(" | ");
        println!("| {} | {floor:.2} | {rego:.2} | {labeller:.2} | {gate:.2} | {ratios} |", self.name);
    }
}

/// Compiles the Rego peer into the folder, and returns its URL.
fn rego_module(folder: &Path) -> Result<String> {
    const WASM_PREAMBLE: usize = 8;
    fs::write(folder.join("peer.rego"), include_str!("header-check.rego"))?;
    run(&mut program(folder, "opa build -t wasm -e header_check/review peer.rego"), "").ok();
    run(&mut program(folder, "tar -xzf bundle.tar.gz"), "").ok();
    let path = folder.join("policy.wasm");
    fs::write(&path, [&fs::read(&path)?, &wat::parse_str(REGO_METADATA)?[WASM_PREAMBLE..]].concat())?;
    Ok(file_url(&path))
}

fn serve(folder: &Path) -> Result<PolicyServer> {
    let module = file_url(&module_path());
    let [mutate, validate] = ["mutate", "validate"].map(|phase| everything_on().with("/phase", phase));
    let empty = empty_module(folder)?;
    let others = json!({
        "floor": {"module": empty},
        "full-floor": {"module": empty, "settings": validate},
        "rego": {"module": rego_module(folder)?},
        "full-labeller": {"module": module, "settings": mutate, "allowedToMutate": true},
        "full-gate": {"module": module, "settings": validate},
    });
    Ok(PolicyServer::standalone(folder, others)?)
}

fn is_allowed(body: &[u8]) -> Result<bool> {
    Ok(serde_json::from_slice::<Value>(body)?["response"]["allowed"] == true)
}

pub fn table(goals: &mut Goals) -> Result {
    let folder = tempfile::tempdir()?;
    let server = serve(folder.path())?;
    let mut client = server.connect()?;
    let leak = secret("app", &[("tls.key", &LEAF.key)]).exposed();
    for policy in ["rego", "gate", "full-gate"] {
        assert!(!is_allowed(&client.send(&post(policy, &leak))?)?, "{policy} admits a leak");
    }

    let mut rows = Vec::new();
    for (name, object) in typical() {
        rows.push(Row::new(name, &object, "labeller", "gate"));
    }
    for (name, object) in under_everything() {
        rows.push(Row::new(name, &object, "full-labeller", "full-gate"));
    }
    rows.push(Row::new(SETTINGS_ALONE, &under_everything()[0].1, "full-floor", "full-floor"));
    // Policies take turns, and each row is spread over the whole run, so that noise hits all alike.
    for _ in 0..ROUNDS {
        for row in &mut rows {
            for _ in 0..PER_ROUND {
                for (post, times) in row.posts.iter().zip(&mut row.times) {
                    let start = Instant::now();
                    let body = client.send(post)?;
                    times.push(start.elapsed());
                    assert!(is_allowed(&body)?, "{} was denied", row.name);
                }
            }
        }
    }
    print_heading(&[
        "Request",
        "Floor, ms",
        "Rego, ms",
        "Labeller, ms",
        "Gate, ms",
        "Gate / floor",
        "Goal",
        "Gate / Rego",
        "Goal",
    ]);
    for row in rows {
        row.print(goals);
    }
    Ok(())
}
