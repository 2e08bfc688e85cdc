//! What a baseline knows a finding by, and that the files which version 0.1.0 wrote keep working.

use std::fs;

use pki_contract_e2e::objects::{Edit, object, role_binding, role_with, tls};
use pki_contract_e2e::pki::{CA, LEAF, OTHER_CA};
use pki_contract_e2e::process::Finished;
use pki_contract_e2e::project;
use serde_json::{Value, json};

use crate::{cli, findings};

const SETTINGS: &str = "{presets: [], custody: [{name: root, namespaces: [pki], names: [ca, next]}]}";

fn check(settings: &str, flags: &str, objects: &str, baseline: &str) -> Finished {
    let files = [("s", settings), ("known", baseline), ("tree/objects.yaml", objects)];
    cli(&format!("check -s s -o json {flags} tree"), &files.map(|(name, text)| (name, text.as_bytes())), "")
}

/// Each finding's rule, and what it is about.
fn abouts(result: &Finished) -> Vec<String> {
    let about = |finding: &Value| {
        let mut parts = ["subject", "name"].into_iter().filter_map(|part| finding["about"][part].as_str());
        format!("{} {}", finding["rule"].as_str().unwrap(), parts.next().unwrap_or_default()).trim().into()
    };
    findings(result).iter().map(about).collect()
}

fn news(flags: &str, before: &[Value], after: &[Value]) -> Vec<String> {
    let known = check(SETTINGS, flags, &json!(before).to_string(), "");
    assert!(!findings(&known).is_empty());
    abouts(&check(SETTINGS, &format!("{flags} --baseline known"), &json!(after).to_string(), &known.out))
}

fn readers(groups: &[&str], secrets: &str) -> Vec<Value> {
    let rules =
        format!("[{{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [{secrets}]}}]");
    let subjects: Vec<_> = groups.iter().map(|name| format!("Group/{name}")).collect();
    let binding = role_binding("r", "Role/r", &subjects.iter().map(String::as_str).collect::<Vec<_>>());
    [tls("ca", &CA), tls("next", &OTHER_CA), role_with("r", &rules), binding]
        .map(|each| each.within("pki"))
        .into()
}

const NONE: [&str; 0] = [];

#[test]
fn a_subject_is_known_wherever_it_stands_and_another_is_not() {
    let before = readers(&["a", "b", "c", "d", "e", "f"], "ca");
    assert_eq!(news("--all", &before, &readers(&["f", "e", "d", "c", "b"], "ca")), NONE);
    assert_eq!(
        news("--all", &before, &readers(&["a", "b", "c", "d", "e", "g"], "ca")),
        ["key-reach Group/g"]
    );
}

#[test]
fn a_subject_is_news_if_it_reaches_a_key_that_it_did_not() {
    let (one, other, both) = (readers(&["a"], "ca"), readers(&["a"], "next"), readers(&["a"], "ca, next"));
    assert_eq!(news("--all", &both, &one), NONE);
    assert_eq!(news("--all", &one, &both), ["key-reach Group/a"]);
    assert_eq!(news("--all", &one, &other), ["key-reach Group/a"]);
}

#[test]
fn another_key_in_the_same_place_is_news() {
    let inline = |key: &str| [object("example.org/v1", "Proxy", "edge").with("/spec/key", key)];
    assert_eq!(news("--all", &inline(&LEAF.key), &inline(&LEAF.key)), NONE);
    assert_eq!(news("--all", &inline(&LEAF.key), &inline(&CA.key)), ["inline-key"]);
    let pasted = |key: &str| [object("v1", "ConfigMap", "edge").with("/data/key", key)];
    assert_eq!(news("--all", &pasted(&LEAF.key), &pasted(&CA.key)), ["inline-key"]);
    assert_eq!(news("--repository", &[tls("a", &LEAF)], &[tls("a", &LEAF)]), NONE);
    assert_eq!(news("--repository", &[tls("a", &LEAF)], &[tls("a", &CA)]), ["committed-key"]);
}

#[test]
fn a_baseline_from_a_later_version_is_refused() {
    let result = check(SETTINGS, "--baseline known", "[]", r#"{"version": 3, "findings": []}"#);
    assert!(result.status == 2 && result.err.contains("later version"), "{result:?}");
}

fn released(name: &str) -> String {
    fs::read_to_string(project("e2e/tests/cli/released").join(name)).unwrap()
}

fn since_the_release(from: &str, to: &str) -> Finished {
    let objects = released("objects.yaml").replace(": <key>", &format!(": {}", json!(LEAF.key)));
    assert!(objects.contains(from));
    let flags = "--repository --fail-on warn --baseline known";
    check(&released("settings.yaml"), flags, &objects.replace(from, to), &released("baseline.json"))
}

#[test]
fn a_released_baseline_silences_what_it_names_and_asks_to_be_written_again() {
    let result = since_the_release("name: e}", "name: e}");
    assert_eq!((result.status, abouts(&result)), (0, vec![]));
    assert!(result.err.contains("from version 0.1") && result.err.contains("write it again"), "{result:?}");
}

#[test]
fn a_released_baseline_silences_no_more_than_it_names() {
    let rows = [
        ("db.bank.svc", "b.bank.svc", "certificate-limit b.bank.svc"),
        ("[db-tls]", "[db-client]", "granted-key db-client"),
        ("name: e}", "name: e}\n  - {kind: Group, name: f}", "key-reach Group/f"),
        ("name: e}", "name: 'system:authenticated'}", "key-reach Group/system:authenticated"),
    ];
    for (from, to, expected) in rows {
        assert_eq!(abouts(&since_the_release(from, to)), [expected]);
    }
}

#[test]
fn a_released_contract_still_finds_the_mistakes_of_the_example() {
    let example = fs::read_to_string(project("examples/cluster.yaml")).unwrap();
    let result = check(&released("contract.yaml"), "--all", &example, "");
    let found = findings(&result);
    for (rule, name) in [("key-reach", "support"), ("certificate-limit", "preview")] {
        assert!(found.iter().any(|each| each["rule"] == rule && each["name"] == name), "{result:?}");
    }
    assert_eq!(result.status, 0);
}
