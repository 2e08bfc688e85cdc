use pki_contract_e2e::objects::yaml;
use pki_contract_e2e::process::{Finished, program, run};
use pki_contract_e2e::{module_path, project};
use serde_json::{Value, json};

fn helm(values: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    run(program(folder.path(), "helm template pki-contract -f -").arg(project("deploy/chart")), values)
}

/// The chart's objects for these values, with the module that was built here.
pub fn render(values: &str) -> Vec<Value> {
    let text = helm(&format!("module: file://{}\n{values}", module_path().display())).ok();
    text.split("\n---").map(yaml).filter(Value::is_object).collect()
}

fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    objects
        .iter()
        .find(|object| object["kind"] == kind && object["metadata"]["name"] == name)
        .unwrap_or(&Value::Null)
}

fn sorted<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<&'a str> {
    let mut words: Vec<_> = values.filter_map(Value::as_str).collect();
    words.sort_unstable();
    words
}

fn resources(rules: &Value) -> Vec<&str> {
    sorted(rules.as_array().into_iter().flatten().flat_map(|rule| rule["resources"].as_array().unwrap()))
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_plain_manifest_is_the_charts_default() {
    assert_eq!(
        helm("{}").ok(),
        std::fs::read_to_string(project("deploy/pki-contract.yaml")).unwrap(),
        "run `make generated`"
    );
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn kinds_and_rights_follow_from_the_settings() {
    for (settings, watched, read) in [
        ("{}", "applicationdefinitions certificates roles secrets", ""),
        ("{lookups: true}", "applicationdefinitions certificates roles secrets", "applicationdefinitions"),
        ("{presets: [flux, replicators], lookups: true}", "alerts certificates secrets", ""),
        ("{presets: [{name: karmada}], lookups: true}", "certificates karmadas secrets", "secrets"),
        (
            "{presets: [], lookups: true, engines: [{name: e, secrets: [{role: leaf, match: {names: [a*]}, signedBy: b*}]}]}",
            "certificates secrets",
            "secrets",
        ),
    ] {
        let objects = render(&format!("settings: {settings}"));
        assert_eq!(
            resources(&find(&objects, "ClusterAdmissionPolicy", "pki-contract-gate")["spec"]["rules"])
                .join(" "),
            watched
        );
        assert_eq!(
            resources(&find(&objects, "ClusterRole", "pki-contract-lookups")["rules"]).join(" "),
            read
        );
    }
    let objects = render("settings: {presets: [hypershift], lookups: true}");
    let secrets = &find(&objects, "ClusterRole", "pki-contract-lookups")["rules"][1];
    assert!(
        secrets["verbs"] == json!(["get"])
            && secrets["resourceNames"].as_array().unwrap().contains(&json!("csr-signer"))
    );
    assert!(helm("settings: {presets: [cosystack]}").err.contains("unknown preset cosystack"));
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn all_presets_together_need_what_the_metadata_declares() {
    let objects = render(
        "settings: {presets: [cozystack, educates, flux, hypershift, karmada, replicators], lookups: true}",
    );
    let gate = &find(&objects, "ClusterAdmissionPolicy", "pki-contract-gate")["spec"];
    let metadata = yaml(&std::fs::read_to_string(project("policy-metadata.yml")).unwrap());
    assert_eq!(resources(&gate["rules"]), resources(&metadata["rules"]));
    let [ours, declared] = [gate, &metadata].map(|spec| {
        sorted(spec["contextAwareResources"].as_array().unwrap().iter().map(|item| &item["kind"]))
    });
    assert_eq!(ours, declared);
}

pub const EVERY_OPTION: &str = "settings: {lookups: true}\nauditScanner: {listSecrets: true}\npolicyServer: {dedicated: {enabled: true, image: policy-server}}";

#[test]
#[ignore = "needs helm: make test-chart"]
fn a_dedicated_server_gets_the_policies_and_the_rights() {
    let objects = render(EVERY_OPTION);
    let server = json!({"image": "policy-server", "replicas": 2, "serviceAccountName": "pki-contract", "maxUnavailable": 1});
    assert_eq!(find(&objects, "PolicyServer", "pki-contract")["spec"], server);
    assert_eq!(
        find(&objects, "ClusterAdmissionPolicy", "pki-contract-labeller")["spec"]["policyServer"],
        "pki-contract"
    );
    assert_eq!(
        find(&objects, "ClusterRoleBinding", "pki-contract-lookups")["subjects"][0]["name"],
        "pki-contract"
    );
    assert_eq!(
        find(&objects, "ClusterRole", "pki-contract-audit")["rules"],
        yaml("[{apiGroups: [''], resources: [secrets], verbs: [list]}]")
    );
}
