//! `--cluster`, on a real API server.

use std::fs;
use std::path::Path;
use std::process::Command;

use pki_contract_e2e::control_plane::ControlPlane;
use pki_contract_e2e::objects::{Edit, certificate, cluster_role_binding, object, plural, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF};
use pki_contract_e2e::process::{Finished, eventually, run};
use pki_contract_e2e::{cli_path, project};
use serde_json::{Value, json};

fn cli(kubeconfig: &Path, line: &str) -> Finished {
    run(Command::new(cli_path()).args(line.split(' ')).env_clear().env("KUBECONFIG", kubeconfig), "")
}

/// The ClusterRole that the manual gives.
fn documented_role() -> Value {
    let manual = fs::read_to_string(project("docs/offline.md")).unwrap();
    let mut blocks = manual.split("```yaml\n").filter_map(|block| Some(block.split_once("```")?.0));
    yaml(blocks.find(|block| block.contains("kind: ClusterRole\n")).unwrap())
}

#[test]
fn the_documented_role_lists_each_kind_that_is_read_and_no_other() {
    let role = documented_role();
    let rules = role["rules"].as_array().unwrap();
    let mut documented: Vec<String> = Vec::new();
    for rule in rules {
        assert_eq!(rule["verbs"], json!(["list"]));
        let group = rule["apiGroups"][0].as_str().unwrap();
        let resources = rule["resources"].as_array().unwrap().iter();
        documented.extend(resources.map(|resource| format!("{group}/{}", resource.as_str().unwrap())));
    }
    let kinds = pki_contract_offline::input::kinds::listed();
    let mut read: Vec<_> = kinds.map(|(group, kind)| format!("{group}/{}", plural(kind))).collect();
    documented.sort();
    read.sort();
    assert_eq!(documented, read);
}

#[test]
#[ignore = "needs etcd and kube-apiserver: make test-live"]
fn a_cluster_is_read_whole_or_not_at_all() {
    let plane = ControlPlane::start();
    // More than a page, with the leak on the last.
    for number in 0..300 {
        plane.api.create(&secret(&format!("a-{number}"), &[("password", &"hunter2")])).ok();
    }
    plane.api.create(&secret("z-leak", &[("notes", &CA.key)]).exposed()).ok();
    plane.api.create(&tls("web", &LEAF)).ok();
    plane.api.create(&certificate("web", "Issuer/a", "{}")).ok();
    plane.api.create(&object("v1", "ConfigMap", "settings").with("/data", json!({"a": "b"}))).ok();

    let role = documented_role();
    let name = role["metadata"]["name"].as_str().unwrap();
    plane.api.create(&role).ok();
    plane
        .api
        .create(&cluster_role_binding("auditor", &format!("ClusterRole/{name}"), &["User/auditor"]))
        .ok();
    let auditor = plane.kubeconfig("auditor", &[]);
    assert!(
        eventually(|| cli(&auditor, "check --cluster").status != 2),
        "{:?}",
        cli(&auditor, "check --cluster")
    );

    let result = cli(&auditor, "check --cluster -o json");
    let output: Value = serde_json::from_str(&result.out).unwrap();
    let denials: Vec<_> =
        output["findings"].as_array().unwrap().iter().filter(|each| each["action"] == "deny").collect();
    assert!(result.status == 1 && denials.len() == 1, "{result:?}");
    assert_eq!(
        [&denials[0]["name"], &denials[0]["field"], &denials[0]["file"], &denials[0]["fieldLine"]],
        [&json!("z-leak"), &json!("data.notes"), &json!("cluster test"), &json!(0)]
    );
    assert!(output["summary"]["checked"].as_u64().unwrap() > 302, "{}", output["summary"]);
    assert!(cli(&auditor, "inventory --context test").ok().contains("/web "));

    let mut without_secrets = role.clone();
    without_secrets["rules"][0]["resources"].as_array_mut().unwrap().retain(|resource| resource != "secrets");
    plane.api.replace(&without_secrets).ok();
    assert!(eventually(|| cli(&auditor, "check --cluster").status == 2));
    for command in ["check", "inventory", "explain"] {
        let refused = cli(&auditor, &format!("{command} --cluster"));
        assert!(refused.status == 2 && refused.out.is_empty(), "{refused:?}");
        assert!(refused.err.contains("may not list secrets; "), "{refused:?}");
    }

    let stranger = plane.folder.path().join("stranger");
    fs::write(&stranger, fs::read_to_string(&auditor).unwrap().replace("\"admin\"", "\"hunter2\"")).unwrap();
    let unknown = cli(&stranger, "check --cluster");
    assert!(unknown.status == 2 && unknown.err.contains("does not accept the credentials"), "{unknown:?}");
}
