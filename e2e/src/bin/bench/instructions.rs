//! The instructions that a request takes on a fresh instance, and how they grow with its size.

use pki_contract_e2e::host::{self, Cluster};
use pki_contract_e2e::objects::{Edit, request, secret};
use pki_contract_e2e::workloads::{
    anchor, everything_on, p256_leaf, p256_leaf_before_renewal, passwords, roots, typical, under_everything,
};
use pki_contract_e2e::{module_path, wasm};
use pki_contract_runner::Call;
use serde_json::{Map, Value, json};

use crate::{Goals, Result, print_heading};

pub fn tables(goals: &mut Goals) -> Result {
    println!("\nThe module has {} bytes.", module_path().metadata()?.len());
    print_heading(&["Request", "Gate", "Labeller"]);
    for (workloads, settings) in [(typical(), json!({})), (under_everything(), everything_on())] {
        for (name, object) in workloads {
            let [gate, labeller] = ["validate", "mutate"].map(|phase| cost(&object, None, &settings, phase));
            println!("| {name} | {} | {} |", gate.instructions, labeller.instructions);
        }
    }
    updates(goals);

    print_heading(&["Size", "Instructions, millions", "At ten times", "Memory, MiB", "At ten times"]);
    growth(512, "KiB in one value", |kib| {
        (secret("app", &[("users", &passwords(kib << 10))]).exposed(), json!({}))
    });
    growth(2000, "fields", |count| (many_fields(count), json!({})));
    growth(140, "roots", |count| (anchor(&roots(count as u16)), json!({})));
    growth(100, "engines in the settings", |count| (secret("app", &[]), many_engines(count)));
    Ok(())
}

/// The gate's work on an update, beside that on a new leaf.
fn updates(goals: &mut Goals) {
    let leaf = p256_leaf();
    let gate = |old| cost(&leaf, old, &json!({}), "validate").instructions;
    let new = gate(None);
    print_heading(&["Update of a P-256 leaf", "Gate", "Over a new leaf", "Goal"]);
    let (unchanged, due) = (leaf.clone().annotate("synced", "no"), p256_leaf_before_renewal());
    for (name, old, goal) in [("the same leaf again", &unchanged, None), ("a renewal", &due, Some(1.1))] {
        let count = gate(Some(old));
        println!("| {name} | {count} | {} |", goals.cells(name, count as f64 / new as f64, goal));
    }
}

fn cost(object: &Value, old: Option<&Value>, settings: &Value, phase: &str) -> Call {
    let settings = settings.clone().with("/phase", phase);
    let call = wasm::metered(&request(object, old), &settings, &Cluster::default());
    assert_eq!(host::outcome(&call.response), "admit", "a denial may be cheaper than the work");
    call
}

/// `make` gives the object and the settings for a size.
fn growth(size: usize, unit: &str, make: fn(usize) -> (Value, Value)) {
    let calls =
        [make(size), make(10 * size)].map(|(object, settings)| cost(&object, None, &settings, "validate"));
    let [usual, tenfold] = calls.each_ref().map(|call| call.instructions as f64 / 1e6);
    let [small, large] = calls.each_ref().map(|call| call.memory as f64 / 1_048_576.0);
    println!("| {size} {unit} | {usual:.1} | {tenfold:.1} | {small:.1} | {large:.1} |");
}

fn many_fields(count: usize) -> Value {
    let field = |number| (format!("user-{number:06}"), "cGFzc3dvcmQtcGFzc3dvcmQtMQ==".into());
    secret("app", &[]).with("/data", (0..count).map(field).collect::<Map<_, _>>()).exposed()
}

fn many_engines(count: usize) -> Value {
    let engine = |number| {
        let entry = json!({"role": "ca", "match": {"names": [format!("e{number}-*-ca")]}});
        json!({"name": format!("e{number}"), "secrets": [entry]})
    };
    json!({"engines": (0..count).map(engine).collect::<Value>()})
}
