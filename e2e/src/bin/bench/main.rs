//! Instruction counts, how they grow, and latency. Every request gets a fresh instance.

mod latency;

use std::error::Error;

use pki_contract_e2e::objects::{Edit, request, secret};
use pki_contract_e2e::workloads::{anchor, passwords, roots, typical};
use pki_contract_e2e::{host, wasm};
use serde_json::{Map, Value, json};

fn cost(object: &Value, settings: Value, phase: &str) -> pki_contract_runner::Call {
    let cost =
        wasm::metered(&request(object, None), &settings.with("/phase", phase), &host::Cluster::default());
    assert_eq!(host::outcome(&cost.response), "admit", "a denial may be cheaper than the work");
    cost
}

fn instructions() {
    println!("| Request | Gate, instructions | Labeller, instructions |\n|---|--:|--:|");
    for (name, object) in typical() {
        let [gate, labeller] =
            ["validate", "mutate"].map(|phase| cost(&object, json!({}), phase).instructions);
        println!("| {name} | {gate} | {labeller} |");
    }
}

fn growth() {
    let fields = |count| {
        (0..count)
            .map(|n| (format!("user-{n:06}"), "cGFzc3dvcmQtcGFzc3dvcmQtMQ==".into()))
            .collect::<Map<_, _>>()
    };
    let engine = |n| json!({"name": format!("e{n}"), "secrets": [{"role": "ca", "match": {"names": [format!("e{n}-*-ca")]}}]});
    type Scaled<'a> = &'a dyn Fn(usize) -> (Value, Value);
    let cases: [(&str, usize, Scaled); 4] = [
        ("KiB in one value", 512, &|kib| {
            (secret("app", &[("users", &passwords(kib << 10))]).exposed(), json!({}))
        }),
        ("fields", 2000, &|count| (secret("app", &[]).with("/data", fields(count)).exposed(), json!({}))),
        ("roots", 140, &|count| (anchor(&roots(count as u16)), json!({}))),
        ("engines", 100, &|count| {
            (secret("app", &[]), json!({"engines": (0..count).map(engine).collect::<Vec<_>>()}))
        }),
    ];
    println!(
        "\n| Size | Instructions | At ten times | Ratio | Memory, MiB | At ten times |\n|---|--:|--:|--:|--:|--:|"
    );
    for (unit, size, make) in cases {
        let [usual, tenfold] =
            [size, 10 * size].map(make).map(|(object, settings)| cost(&object, settings, "validate"));
        let ratio = tenfold.instructions as f64 / usual.instructions as f64;
        let [small, large] = [usual.memory, tenfold.memory].map(|bytes| bytes as f64 / 1_048_576.0);
        println!(
            "| {size} {unit} | {} | {} | {ratio:.1} | {small:.1} | {large:.1} |",
            usual.instructions, tenfold.instructions
        );
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("The module has {} bytes.\n", pki_contract_e2e::module_path().metadata()?.len());
    instructions();
    growth();
    latency::table()
}
