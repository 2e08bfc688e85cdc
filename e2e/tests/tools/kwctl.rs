use std::fs;
use std::path::Path;

use pki_contract_e2e::objects::{Edit, request, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF, Spec};
use pki_contract_e2e::process::{program, run};
use pki_contract_e2e::{examples, host, module_path, project};
use serde_json::{Value, json};

/// The responses of `kwctl run`, one for each policy.
pub fn kwctl_run(
    folder: &Path,
    options: &str,
    review: &Path,
    policy: impl AsRef<std::ffi::OsStr>,
) -> Vec<Value> {
    let mut command = program(folder, &format!("kwctl run --sigstore-trust-config trust.json {options} -r"));
    // The compiled module is kept from one run to the next.
    let output =
        run(command.arg(review).arg(policy).env("XDG_CACHE_HOME", project("target/kwctl-cache")), "").ok();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs kwctl: make test-kwctl"]
fn inspect_reads_the_metadata() {
    let folder = tempfile::tempdir().unwrap();
    let shown = yaml(&run(program(folder.path(), "kwctl inspect -o yaml").arg(module_path()), "").ok());
    let written = examples::read(&project("policy-metadata.yml")).unwrap();
    assert_eq!(
        [&shown["rules"], &shown["annotations"], &shown["protocolVersion"]],
        [&written["rules"], &written["annotations"], &json!("v1")]
    );
}

#[test]
#[ignore = "needs kwctl: make test-kwctl"]
fn every_example_gets_the_same_answer_as_in_the_tests() {
    let folder = tempfile::tempdir().unwrap();
    for review in examples::all() {
        let settings = examples::settings(&review).unwrap();
        fs::write(folder.path().join("settings.json"), settings.to_string()).unwrap();
        let theirs = &kwctl_run(folder.path(), "-s settings.json", &review, module_path())[0];
        let ours = host::validate(&examples::request(&review).unwrap(), &settings, &host::Cluster::default());
        assert_eq!(
            [&theirs["allowed"], &theirs["status"]["message"]],
            [&ours["accepted"], &ours["message"]],
            "{review:?}"
        );
        assert_eq!(theirs["patch"].is_string(), ours["mutated_object"].is_object(), "{review:?}");
    }
}

#[test]
#[ignore = "needs kwctl and helm: make test-kwctl"]
fn the_rendered_policies_run() {
    let folder = tempfile::tempdir().unwrap();
    let policies: Vec<_> = crate::chart::render("auditScanner: {enabled: false}")
        .iter()
        .map(|policy| yaml_serde::to_string(policy).unwrap())
        .collect();
    fs::write(folder.path().join("policies.yaml"), policies.join("---\n")).unwrap();
    let answers = |example: &str| -> Vec<_> {
        let responses = kwctl_run(folder.path(), "", &project(example), "policies.yaml");
        responses
            .iter()
            .map(|response| (response["allowed"] == true, response["patch"].is_string()))
            .collect()
    };
    // The labeller, the gate and the guard: kwctl runs each, whatever it watches.
    assert_eq!(answers("examples/kafka-ca-key.json"), [(true, true), (false, false), (false, false)]);
    assert_eq!(answers("examples/postgres-trust-anchor.json"), [(true, true), (true, false), (true, false)]);
}

#[test]
#[ignore = "needs kwctl: make test-kwctl"]
fn a_replayed_lookup_is_read_again_before_a_denial() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    write(
        "settings.json",
        examples::read(&project("examples/own-engine.settings.yaml"))
            .unwrap()
            .with("/lookups", true)
            .to_string(),
    );
    write("request.json", request(&tls("vault-a-tls", &LEAF).within("team-x"), None).to_string());
    let twin = Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed();
    for (answers, allowed) in [(vec![&*CA], true), (vec![&twin, &CA], true), (vec![&twin, &twin], false)] {
        let exchanges = answers.iter().enumerate().map(|(number, ca)| {
            let query = format!("!KubernetesGetResource\napi_version: v1\nkind: Secret\nname: vault-a-ca\nnamespace: team-x\ndisable_cache: {}\nfield_masks: null\n", number > 0);
            json!({"type": "Exchange", "request": query, "response": {"type": "Success", "payload": tls("vault-a-ca", ca).to_string()}})
        });
        write("replay.yml", Value::from_iter(exchanges).to_string());
        let options =
            "-s settings.json --allow-context-aware --replay-host-capabilities-interactions replay.yml";
        let response = &kwctl_run(folder.path(), options, Path::new("request.json"), module_path())[0];
        assert_eq!(
            [&response["allowed"], &response["warnings"]],
            [&json!(allowed), &Value::Null],
            "{response}"
        );
    }
}

#[test]
#[ignore = "needs kwctl: make test-kwctl"]
fn the_artifact_hub_file_is_what_kwctl_scaffolds_but_for_the_install() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = program(folder.path(), "kwctl scaffold artifacthub -m");
    let scaffolded = yaml(
        &run(command.arg(project("policy-metadata.yml")).arg("-q").arg(project("questions-ui.yml")), "").ok(),
    );
    let comparable = |mut file: Value| {
        for annotation in file["annotations"].as_object_mut().unwrap().values_mut() {
            *annotation = yaml(annotation.as_str().unwrap());
        }
        ["/createdAt", "/install", "/provider"]
            .into_iter()
            .fold(file, |file, own| file.with(own, Value::Null))
    };
    assert_eq!(comparable(examples::read(&project("artifacthub-pkg.yml")).unwrap()), comparable(scaffolded));
}
