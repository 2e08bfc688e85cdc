//! SARIF output.

use std::path::Path;

use pki_contract_e2e::project;

use crate::*;

fn run_of(result: &Finished) -> Value {
    serde_json::from_str::<Value>(&result.out).unwrap_or_else(|_| panic!("{result:?}"))["runs"][0].clone()
}

/// OASIS's schema, as the serde-sarif package ships it.
fn schema() -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    let metadata = run(cargo.args(["metadata", "--format-version=1"]).current_dir(project("e2e")), "").ok();
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let package =
        metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "serde-sarif");
    let path =
        Path::new(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json");
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn it_fits_the_schema_and_has_what_github_asks_for() {
    let settings = b"exceptions: [{rules: [exposed-key], namespaces: [tenant-b], reason: moving}]";
    let excepted = leak().replace("tenant-a", "tenant-b");
    let files: [(&str, &[u8]); 5] = [
        ("s.txt", settings),
        ("a b.yaml", &leak().into_bytes()),
        ("b.yaml", excepted.as_bytes()),
        ("broken.yaml", b"apiVersion: v1\nkind: ["),
        ("key.pem", CA.key.as_bytes()),
    ];
    let result = cli("check --repository -o sarif -s s.txt .", &files, "");

    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:sarif", schema()).unwrap();
    let sarif = compiler.compile("urn:sarif", &mut schemas).unwrap();
    let log: Value = serde_json::from_str(&result.out).unwrap();
    schemas.validate(&log, sarif).unwrap_or_else(|error| panic!("{error:#}"));
    assert!(schemas.validate(&log.with("/version", json!("1")), sarif).is_err());

    let run = run_of(&result);
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        for part in ["shortDescription", "fullDescription", "help"] {
            let length = rule[part]["text"].as_str().unwrap().len();
            assert!(length > 0 && (part == "help" || length <= 1024), "{rule}");
        }
    }
    let results = run["results"].as_array().unwrap();
    let leak = &results[1];
    assert_eq!([&leak["ruleId"], &leak["level"]], ["exposed-key", "error"]);
    assert_eq!(
        leak["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%20b.yaml"}, "region": {"startLine": 7}})
    );
    let told = |rule: &str| results.iter().filter(|result| result["ruleId"] == rule).count();
    assert_eq!(told("exposed-key"), 1, "what an exception silences must open no alert");
    let invocation = &run["invocations"][0];
    assert_eq!(
        [&invocation["executionSuccessful"], &invocation["toolExecutionNotifications"][0]["level"]],
        [&json!(true), &json!("error")]
    );
}

#[test]
fn a_fingerprint_follows_its_finding_and_no_other() {
    let fingerprints = |text: String| -> Vec<Value> {
        let run = run_of(&cli("check -o sarif a.yaml", &[("a.yaml", text.as_bytes())], ""));
        let results = run["results"].as_array().unwrap().iter();
        results.map(|result| result["partialFingerprints"]["primaryLocationLineHash"].clone()).collect()
    };
    let alone = fingerprints(leak());
    let among =
        fingerprints(format!("{}---\n{}---\n{}", leak().replace("redis-a", "redis-b"), leak(), leak()));
    assert!(alone[0].is_string() && among[0] == alone[0], "{among:?}");
    assert!(among[0] != among[1] && among[0] != among[2], "{among:?}");
}

#[test]
fn uris_start_at_the_repository() {
    let folder = tempfile::tempdir().unwrap();
    for inner in [".git", "apps/shop/.git", "other"] {
        fs::create_dir_all(folder.path().join(inner)).unwrap();
    }
    let file = folder.path().join("apps/shop/a.yaml");
    fs::write(&file, leak()).unwrap();
    for path in [file.as_path(), Path::new("../apps/./shop/a.yaml")] {
        let mut command = Command::new(cli_path());
        command.args(["check", "-o", "sarif"]).arg(path).current_dir(folder.path().join("other"));
        let location = &run_of(&run(&mut command, ""))["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(location["artifactLocation"]["uri"], "apps/shop/a.yaml");
    }
}

#[test]
fn text_from_outside_makes_no_link_and_no_placeholder() {
    let result = cli("check --repository -o sarif .", &[("[a](b){0}", CA.key.as_bytes())], "");
    let text = run_of(&result)["results"][0]["message"]["text"].to_string();
    assert!(text.starts_with(r#""File \\[a\\](b){{0}}, "#), "{text}");
}

#[test]
fn past_what_github_takes_the_worst_are_kept() {
    let names: Vec<_> = (0..100).map(|number| format!("a{number}.test")).collect();
    let asking =
        |number| certificate(&format!("a{number}"), "Issuer/a", &json!({"dnsNames": names}).to_string());
    let mut objects: Vec<_> = (0..251).map(asking).collect();
    objects.push(yaml(&leak().replace("tenant-a", "tenant-z")));
    let settings = b"certificates: [{warnOnly: true, allow: {dnsNames: [b.test]}}]";
    let result = cli("check -o sarif -s s -", &[("s", settings)], json!(objects).to_string());
    let results = run_of(&result)["results"].as_array().unwrap().clone();
    assert_eq!((results.len(), &results[0]["ruleId"]), (25_000, &json!("exposed-key")));
    assert!(result.err.contains("leaves out the 101 findings"), "{}", result.err);
}
