//! Runs that must not end green with a key in sight, and what a finding carries besides its message.

use pki_contract_e2e::objects::{Edit, certificate, object, role_with, secret, tls};
use pki_contract_e2e::pki::{CA, LEAF};
use serde_json::{Value, json};

use crate::{cli, findings};

/// `rule field` for each finding.
fn found(flags: &str, settings: &str, objects: &[Value]) -> Vec<String> {
    let result = cli(
        &format!("check -o json -s s {flags}-"),
        &[("s", settings.as_bytes())],
        json!(objects).to_string(),
    );
    findings(&result)
        .iter()
        .map(|each| format!("{} {}", each["rule"], each["field"]).replace('"', ""))
        .collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_key_under_a_field_that_kubernetes_drops_is_found() {
    for kind in ["Secret", "ConfigMap"] {
        for field in ["stringdata", "metadata/stringData", "metadata/labels", "spec"] {
            let astray = object("v1", kind, "a").with(&format!("/{field}/key"), &*LEAF.key);
            assert_eq!(found("", "", &[astray]), [format!("inline-key {}", field.replace('/', "."))]);
        }
    }
    assert_eq!(found("", "", &[object("v1", "Secret", "a").with("/stringData/key", &*LEAF.key)]), NONE);
    assert_eq!(found("", "", &[object("v1", "Secret", "a").with("/stringdata/crt", &*LEAF.crt)]), NONE);
}

#[test]
fn an_issuer_that_cannot_be_read_is_unchecked() {
    let issuer =
        |spec: Value| [object("cert-manager.io/v1", "ClusterIssuer", "corp").within("").with("/spec", spec)];
    assert_eq!(found("", "", &issuer(json!({"ca": "corp"}))), ["unchecked spec.ca"]);
    assert_eq!(found("", "", &issuer(json!({"ca": {"secretname": "corp"}}))), ["unchecked spec.ca"]);
    assert_eq!(found("", "", &issuer(json!("corp"))), ["unchecked spec"]);
    assert_eq!(found("", "", &issuer(json!({"ca": {"secretName": "corp"}}))), NONE);
}

#[test]
fn an_object_with_no_namespace_is_unchecked_if_one_of_the_contract_would_deny_it() {
    const DOUBT: [&str; 1] = ["unchecked metadata.namespace"];
    let keyed = [secret("redis-a-auth", &[("key", &LEAF.key)]).within("")];
    assert_eq!(found("", "", &keyed), DOUBT);
    assert_eq!(found("", "warnOnly: true", &keyed), DOUBT);
    assert_eq!(found("", "{presets: [], exposed: [{namespaces: [shop], names: [redis-*]}]}", &keyed), DOUBT);
    assert_eq!(found("", "{presets: [], exposed: [{namespaces: [shop], names: [db-*]}]}", &keyed), NONE);
    assert_eq!(found("-n shop ", "", &keyed), NONE);
    assert_eq!(found("", "", &[secret("redis-a-auth", &[("password", &"x")]).within("")]), NONE);

    let limited = "{presets: [], certificates: [{match: {namespaces: [team-*]}, allow: {isCA: false}}]}";
    assert_eq!(found("", limited, &[certificate("ca", "Issuer/a", "isCA: true").within("")]), DOUBT);
}

#[test]
fn json_and_sarif_name_the_other_end_with_its_place() {
    let file = |namespace| tls("ca", &CA).within(namespace).to_string().into_bytes();
    let files: [(&str, &[u8]); 2] = [("a.json", &file("a")), ("b.json", &file("b"))];
    let reused = findings(&cli("check -o json a.json b.json", &files, "")).remove(0);
    assert_eq!(
        reused["related"],
        json!([{"kind": "Secret", "namespace": "b", "name": "ca", "file": "b.json", "line": 1}])
    );
    assert_eq!(reused["about"], json!({"pin": pki_contract_e2e::csr::pin(&CA)}));

    let log: Value = serde_json::from_str(&cli("check -o sarif a.json b.json", &files, "").out).unwrap();
    let related = &log["runs"][0]["results"][0]["relatedLocations"][0];
    assert_eq!(related["physicalLocation"]["artifactLocation"]["uri"], "b.json");
    assert_eq!(related["message"]["text"], "Secret/b/ca");
}

#[test]
fn the_order_of_the_input_does_not_show() {
    let example = std::fs::read_to_string(pki_contract_e2e::project("examples/cluster.yaml")).unwrap();
    let mut objects: Vec<Value> = example.split("\n---\n").map(pki_contract_e2e::objects::yaml).collect();
    objects.retain(Value::is_object);
    let answers = |objects: &[Value]| {
        let input = json!(objects).to_string();
        let contract = cli("init -", &[], &input).ok();
        ["check -o json", "who-can -o json", "inventory -o json", "impact cert-manager/corp-ca"].map(
            |command| {
                cli(&format!("{command} -s s -"), &[("s", contract.as_bytes())], &input).out + &contract
            },
        )
    };
    let first = answers(&objects);
    assert!(first[0].contains("key-reach"));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2 {
        random.shuffle(&mut objects);
        assert_eq!(answers(&objects), first);
    }
}

#[test]
fn a_custody_item_that_can_fit_nothing_is_unchecked() {
    let under = |scope: &str| {
        found("", &format!("{{presets: [], custody: [{{name: a, {scope}}}]}}"), &[secret("a", &[])])
    };
    assert_eq!(under("namespaces: [Cert-Manager], names: [ca]"), ["unchecked custody[0].namespaces[0]"]);
    assert_eq!(under("namespaces: [pki], names: [ca, pki/ca]"), ["unchecked custody[0].names[1]"]);
    assert_eq!(under("namespaces: [pki], names: [ca]"), NONE);
}

#[test]
fn metrics_count_the_findings_and_give_the_time_of_the_run() {
    let result = cli("check -o prometheus --at 2020-01-01 -", &[], crate::leak());
    let value = |series: &str| {
        let line = result.out.lines().find_map(|line| line.strip_prefix(&format!("pki_contract_{series} ")));
        line.unwrap_or_else(|| panic!("no {series}: {result:?}")).parse::<i64>().unwrap()
    };
    assert_eq!(value(r#"findings{rule="exposed-key",action="deny"}"#), 1);
    assert_eq!(value(r#"findings{rule="key-reused",action="warn"}"#), 0);
    assert_eq!((result.status, value("check_errors")), (1, 0));
    // The clock's time, whatever `--at` says: this is 2024.
    assert!(value("check_timestamp_seconds") > 1_704_067_200);
}

#[test]
fn inventory_and_explain_agree_with_check_on_a_key_that_a_tenant_is_granted() {
    let settings: [(&str, &[u8]); 1] = [("s", b"{presets: [], tenantRoles: [{names: [tenant]}]}")];
    let answers = |role: &str, names: &str| {
        let rules =
            format!("[{{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [{names}]}}]");
        let input = json!([tls("db", &LEAF), role_with(role, &rules)]).to_string();
        let rows: Value =
            serde_json::from_str(&cli("inventory -o json -s s -", &settings, &input).ok()).unwrap();
        let is_explained =
            cli("explain -s s -", &settings, &input).ok().contains("by the tenant's Role tenant");
        (cli("check -s s -", &settings, &input).status, rows["inventory"][0]["exposed"] == true, is_explained)
    };
    assert_eq!(answers("tenant", "db"), (1, true, true));
    assert_eq!(answers("tenant", ""), (1, true, true));
    assert_eq!(answers("tenant", "other"), (0, false, false));
    assert_eq!(answers("operator", "db"), (0, false, false));
}
