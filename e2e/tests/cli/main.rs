//! The command line, as a user runs it.

mod against;
mod baseline;
mod cluster;
mod commands;
mod findings;
mod gitops;
mod input;
mod manual;
mod mounts;
mod outages;
mod repository;
mod rule_pages;
mod sarif;
mod survey;
mod who_can;
mod workflow;

use std::fs;
use std::process::Command;

use pki_contract_e2e::objects::{Edit, certificate, object, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF, Spec, b64};
use pki_contract_e2e::process::{Finished, run};
use pki_contract_e2e::{cli_path, examples, host};
use serde_json::{Value, json};

/// Runs in a folder that holds the files.
fn cli(line: &str, files: &[(&str, &[u8])], input: impl AsRef<[u8]>) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    run(Command::new(cli_path()).args(line.split(' ')).current_dir(&folder), input)
}

fn findings(result: &Finished) -> Vec<Value> {
    serde_json::from_str::<Value>(&result.out).unwrap_or_else(|_| panic!("{result:?}"))["findings"]
        .as_array()
        .unwrap()
        .clone()
}

/// `rule name` for each finding.
fn check(objects: &[&Value], settings: &str) -> Vec<String> {
    let result =
        cli("check -o json -s s.yaml -", &[("s.yaml", settings.as_bytes())], json!(objects).to_string());
    findings(&result)
        .iter()
        .map(|finding| format!("{} {}", finding["rule"], finding["name"]).replace('"', ""))
        .collect()
}

fn leak() -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: redis-a-auth\n  namespace: tenant-a\nstringData:\n  k: |\n    {}\n",
        LEAF.key.replace('\n', "\n    ")
    )
}

#[test]
fn it_agrees_with_the_module_on_every_example() {
    for review in examples::all() {
        let (request, settings) = (examples::request(&review).unwrap(), examples::settings(&review).unwrap());
        let module = host::validate(&request, &settings, &host::Cluster::default());
        let result = cli(
            "check -o json -s s.json -",
            &[("s.json", settings.to_string().as_bytes())],
            fs::read(&review).unwrap(),
        );
        let lines = |action: &str| -> Vec<_> {
            let all = findings(&result).into_iter().filter(|finding| finding["action"] == action);
            all.map(|finding| {
                ["rule", "field", "message"].map(|key| finding[key].as_str().unwrap().to_owned())
            })
            .map(|[r, f, m]| format!("[{r}] {f}: {m}"))
            .collect()
        };
        assert_eq!(lines("deny").join("\n"), module["message"].as_str().unwrap_or_default(), "{review:?}");
        assert_eq!(json!(lines("warn")), module.get("warnings").cloned().unwrap_or(json!([])), "{review:?}");
        assert_eq!(result.status, i32::from(module["accepted"] == false));
    }
}
