//! Latency in policy-server, beside a module that does nothing and beside a Rego header check.

use std::error::Error;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Instant;

use pki_contract_e2e::objects::{Edit, secret};
use pki_contract_e2e::pki::LEAF;
use pki_contract_e2e::process::{program, run};
use pki_contract_e2e::server::{PolicyServer, post};
use pki_contract_e2e::workloads::typical;
use serde_json::{Value, json};

const POLICIES: [&str; 4] = ["floor", "rego", "labeller", "gate"];
const ROUNDS: usize = 10;
const PER_ROUND: usize = 100;

const FLOOR: &str = r#"(module
  (import "wapc" "__guest_request" (func $read (param i32 i32)))
  (import "wapc" "__guest_response" (func $answer (param i32 i32)))
  (memory (export "memory") 32)
  (data (i32.const 0) "{\"valid\":true,\"accepted\":true}")
  (func (export "__guest_call") (param i32 i32) (result i32)
    (call $read (i32.const 32) (i32.const 64)) (call $answer (i32.const 0) (i32.const 30)) (i32.const 1))
  (@custom "io.kubewarden.metadata" "{\"protocolVersion\":\"v1\",\"rules\":[],\"mutating\":false}"))"#;

const REGO_METADATA: &str = r#"(module (@custom "io.kubewarden.metadata"
  "{\"protocolVersion\":\"v1\",\"rules\":[],\"mutating\":false,\"executionMode\":\"opa\"}"))"#;

fn rego(folder: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    const WASM_PREAMBLE: usize = 8;
    fs::write(folder.join("peer.rego"), include_str!("header-check.rego"))?;
    run(&mut program(folder, "opa build -t wasm -e header_check/review peer.rego"), "").ok();
    run(&mut program(folder, "tar -xzf bundle.tar.gz"), "").ok();
    Ok([&fs::read(folder.join("policy.wasm"))?, &wat::parse_str(REGO_METADATA)?[WASM_PREAMBLE..]].concat())
}

pub fn table() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    for name in ["policy-server", "opa"] {
        if program(folder, name)
            .arg("--help")
            .output()
            .is_err_and(|error| error.kind() == ErrorKind::NotFound)
        {
            println!("\nSKIPPED: latency, because {name} is not on PATH");
            return Ok(());
        }
    }
    let mut peers = json!({});
    for (name, module) in [("floor", wat::parse_str(FLOOR)?), ("rego", rego(folder)?)] {
        let path = folder.join(format!("{name}.wasm"));
        fs::write(&path, module)?;
        peers[name] = json!({"module": format!("file://{}", path.display())});
    }
    let server = PolicyServer::standalone(folder, peers)?;
    let mut client = server.connect()?;
    let is_allowed = |body: &[u8]| {
        serde_json::from_slice::<Value>(body).map(|answer| answer["response"]["allowed"] == true)
    };
    let leak = secret("app", &[("tls.key", &LEAF.key)]).exposed();
    for policy in ["rego", "gate"] {
        assert!(!is_allowed(&client.send(&post(policy, &leak))?)?, "{policy} admits a leak");
    }

    let mut rows: Vec<_> = typical()
        .into_iter()
        .map(|(name, object)| (name, POLICIES.map(|policy| (post(policy, &object), Vec::new()))))
        .collect();
    // Policies take turns, and each row is spread over the whole run, so that noise hits all alike.
    for _ in 0..ROUNDS {
        for (_, policies) in &mut rows {
            for turn in 0..PER_ROUND * POLICIES.len() {
                let (post, times) = &mut policies[turn % POLICIES.len()];
                let start = Instant::now();
                let body = client.send(post)?;
                times.push(start.elapsed());
                assert!(is_allowed(&body)?, "a sound object was denied: {}", String::from_utf8_lossy(&body));
            }
        }
    }
    println!("\n| Request | Floor, ms | Rego, ms | Labeller, ms | Gate, ms | Gate / floor | Gate / Rego |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, policies) in rows {
        let [floor, rego, labeller, gate] = policies
            .map(|(_, mut times)| times.select_nth_unstable(ROUNDS * PER_ROUND / 2).1.as_secs_f64() * 1000.0);
        let (over_floor, over_rego) = (gate / floor, gate / rego);
        println!(
            "| {name} | {floor:.2} | {rego:.2} | {labeller:.2} | {gate:.2} | {over_floor:.2} | {over_rego:.2} |"
        );
    }
    Ok(())
}
