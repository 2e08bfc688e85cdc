//! Helm must refuse the settings that the module refuses, since those keep policy-server from starting.

use pki_contract_e2e::host::validate_settings;
use pki_contract_e2e::objects::yaml;
use pki_contract_e2e::process::{program, run};
use pki_contract_e2e::{examples, project};
use serde_json::{Value, json};

use super::{helm, items};

/// As JSON, so that Helm's YAML 1.1 and the tests' YAML 1.2 cannot differ.
fn helm_takes(settings: &Value) -> Result<(), String> {
    let result = helm("", &json!({"settings": settings}).to_string());
    if result.status == 0 { Ok(()) } else { Err(result.err) }
}

fn table(name: &str) -> Value {
    yaml(include_str!("settings.yaml"))[name].clone()
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn both_take_good_settings() {
    let mut all: Vec<Value> = items(&table("good")).cloned().collect();
    all.push(examples::read(&project("e2e/tests/rules/stored-settings.yaml")).unwrap());
    for preset in std::fs::read_dir(project("presets")).unwrap() {
        all.push(examples::read(&preset.unwrap().path()).unwrap());
    }
    for settings in all {
        assert_eq!([validate_settings(&settings), helm_takes(&settings)], [Ok(()), Ok(())], "{settings}");
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn both_refuse_bad_settings_and_name_the_field() {
    for settings in items(&table("bad")) {
        let field = settings.as_object().unwrap().keys().next().unwrap();
        for answer in [validate_settings(settings), helm_takes(settings)] {
            assert!(answer.as_ref().is_err_and(|error| error.contains(field)), "{settings}: {answer:?}");
        }
    }
}

/// The module must go on loading them, since such settings are stored.
#[test]
#[ignore = "needs helm: make test-chart"]
fn only_helm_refuses_a_custody_item_that_can_match_nothing() {
    for item in items(&table("unmatchable")) {
        let settings = json!({"custody": [item]});
        assert_eq!(validate_settings(&settings), Ok(()));
        assert!(
            helm_takes(&settings).is_err_and(|error| error.contains("settings.custody[0].name")),
            "{item}"
        );
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn settings_that_kubewarden_cannot_store_are_refused() {
    let settings = json!({"trusted": Vec::from_iter((0..3500).map(|n| format!("User/{n:0100}")))});
    assert!(helm_takes(&settings).is_err_and(|error| error.contains("Kubewarden can store at most")));
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn a_dedicated_server_needs_a_release_name_that_kubewarden_can_use() {
    let folder = tempfile::tempdir().unwrap();
    for (name, is_taken) in [("a".repeat(38), true), ("a".repeat(39), false), ("a.b".into(), false)] {
        let line = format!(
            "helm template {name} --set policyServer.dedicated.enabled=true,policyServer.dedicated.image=a"
        );
        let result = run(program(folder.path(), &line).arg(project("deploy/chart")), "");
        assert_eq!(
            (result.status == 0, result.err.contains("38 characters")),
            (is_taken, !is_taken),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_charts_own_values_are_checked_too() {
    for (option, field) in [
        ("--set settings.warnonly=true", "warnonly"),
        ("--set-string settings.warnOnly=true", "warnOnly"),
        ("--set setings.warnOnly=true", "setings"),
        ("--set module=", "module"),
        ("--set scope.excludeNamespaces={a}", "excludeNamespaces"),
        ("--set scope.excludedNamespaces=a", "excludedNamespaces"),
        ("--set scope.excludedNamespaces={team-*}", "excludedNamespaces"),
        ("--set scope.optOutLabel=a", "optOutLabel"),
        ("--set scope.matchExpressions[0].key=a,scope.matchExpressions[0].operator=In", "matchExpressions"),
        ("--set timeoutSeconds=1", "timeoutSeconds"),
        ("--set timeoutEvalSeconds=6", "timeoutEvalSeconds"),
        ("--set policyServer.dedicated.enable=true", "enable"),
        ("--set policyServer.dedicated.enabled=true", "image"),
        (
            "--set policyServer.dedicated.enabled=true,policyServer.dedicated.image=a:5000/b:v1.32.1",
            "1.33.0 or later",
        ),
        ("--kube-version 1.29.0", "kubeVersion"),
        ("--set-string auditScanner.listSecrets=false", "listSecrets"),
    ] {
        let result = helm(option, "{}");
        assert!(result.status != 0 && result.err.contains(field), "{option}: {}", result.err);
    }
}
