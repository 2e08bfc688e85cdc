//! Instruction counts, how they grow, and latency in policy-server beside a module that does nothing.
//! Every request gets a fresh instance.

use std::error::Error;
use std::io::ErrorKind;
use std::time::Instant;

use pki_contract_e2e::objects::{Edit, request, secret};
use pki_contract_e2e::server::{PolicyServer, post};
use pki_contract_e2e::workloads::{anchor, passwords, roots, typical};
use pki_contract_e2e::{host, metered};
use serde_json::{Map, Value, json};

const FLOOR: &str = r#"(module
  (import "wapc" "__guest_request" (func $read (param i32 i32)))
  (import "wapc" "__guest_response" (func $answer (param i32 i32)))
  (memory (export "memory") 32)
  (data (i32.const 0) "{\"valid\":true,\"accepted\":true}")
  (func (export "__guest_call") (param i32 i32) (result i32)
    (call $read (i32.const 32) (i32.const 64)) (call $answer (i32.const 0) (i32.const 30)) (i32.const 1))
  (@custom "io.kubewarden.metadata" "{\"protocolVersion\":\"v1\",\"rules\":[],\"mutating\":false}"))"#;

fn cost(object: &Value, settings: Value, phase: &str) -> metered::Cost {
    let cost = metered::validate(&host::payload(&request(object, None), &settings.with("/phase", phase)));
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

fn latency() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let floor = folder.path().join("floor.wasm");
    std::fs::write(&floor, wat::parse_str(FLOOR)?)?;
    let server = match PolicyServer::standalone(
        folder.path(),
        json!({"floor": {"module": format!("file://{}", floor.display())}}),
    ) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            println!("\nSKIPPED: latency, because {error}");
            return Ok(());
        }
        server => server?,
    };
    let mut client = server.connect()?;
    println!("\n| Request | Floor, ms | Labeller, ms | Gate, ms | Gate / floor |\n|---|--:|--:|--:|--:|");
    for (name, object) in typical() {
        let mut policies = ["floor", "labeller", "gate"].map(|policy| (post(policy, &object), Vec::new()));
        // They take turns, so that noise hits them alike.
        for _ in 0..500 {
            for (post, times) in &mut policies {
                let start = Instant::now();
                let body = client.send(post)?;
                times.push(start.elapsed());
                assert_eq!(serde_json::from_slice::<Value>(&body)?["response"]["allowed"], true);
            }
        }
        let [floor, labeller, gate] =
            policies.map(|(_, mut times)| times.select_nth_unstable(250).1.as_secs_f64() * 1000.0);
        println!("| {name} | {floor:.2} | {labeller:.2} | {gate:.2} | {:.2} |", gate / floor);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("The module has {} bytes.\n", pki_contract_e2e::module_path().metadata()?.len());
    instructions();
    growth();
    latency()
}
