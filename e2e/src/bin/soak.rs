//! 100,000 mixed requests from 16 clients through policy-server: no wrong verdict, no 500, flat memory.

use std::error::Error;
use std::{io, thread};

use pki_contract_e2e::containers::{harmless_forms, key_forms};
use pki_contract_e2e::objects::{Edit, secret};
use pki_contract_e2e::process;
use pki_contract_e2e::server::{PolicyServer, post};
use pki_contract_e2e::workloads::typical;
use serde_json::{Value, json};

const CLIENTS: u64 = 16;
const ROUNDS: u64 = 10;
const PER_CLIENT_AND_ROUND: usize = 625;

/// A request, and the code of its denial or `null`.
type Expected = (Vec<u8>, Value);

fn wrong_answers(server: &PolicyServer, requests: &[Expected], seed: u64) -> io::Result<usize> {
    let (mut client, mut random, mut wrong) = (server.connect()?, fastrand::Rng::with_seed(seed), 0);
    for _ in 0..PER_CLIENT_AND_ROUND {
        let (post, code) = &requests[random.usize(..requests.len())];
        let response = &serde_json::from_slice::<Value>(&client.send(post)?)?["response"];
        wrong += usize::from(response["allowed"] != code.is_null() || response["status"]["code"] != *code);
    }
    Ok(wrong)
}

fn main() -> Result<(), Box<dyn Error>> {
    let exposed = |(_, value): (_, Vec<u8>)| secret("app", &[("value", &value)]).exposed();
    let sound =
        typical().into_iter().map(|(_, object)| object).chain(harmless_forms().into_iter().map(exposed));
    let objects = sound
        .map(|object| (object, Value::Null))
        .chain(key_forms().into_iter().map(|form| (exposed(form), json!(403))));
    let requests: Vec<_> = objects
        .flat_map(|(object, code)| [(post("gate", &object), code), (post("labeller", &object), Value::Null)])
        .collect();
    let folder = tempfile::tempdir()?;
    let server = PolicyServer::standalone(folder.path(), json!({}))?;
    let (mut wrong, mut memory) = (0, Vec::new());
    for round in 0..ROUNDS {
        wrong += thread::scope(|scope| {
            let (server, requests) = (&server, &requests);
            let clients: Vec<_> = (0..CLIENTS)
                .map(|client| scope.spawn(move || wrong_answers(server, requests, round * CLIENTS + client)))
                .collect();
            clients
                .into_iter()
                .map(|client| client.join().expect("no client panics"))
                .sum::<io::Result<usize>>()
        })?;
        memory.push(process::memory(server.0.id(), "VmRSS").ok_or("policy-server has ended")?);
        println!(
            "{} requests, {wrong} wrong, {} MiB resident",
            (round + 1) * CLIENTS * PER_CLIENT_AND_ROUND as u64,
            memory[round as usize]
        );
    }
    let (early, late) = memory.split_at(memory.len() / 2);
    match (wrong, early.iter().max().zip(late.iter().max())) {
        (0, Some((early, late))) if *late <= early + early / 10 => Ok(()),
        (0, _) => Err("memory grew by more than a tenth in the second half".into()),
        _ => Err("there were wrong answers".into()),
    }
}
