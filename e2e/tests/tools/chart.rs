//! What Helm makes of the chart, with no cluster.

mod released;
mod values;

use pki_contract::internals::contract::presets::PRESETS;
use pki_contract_e2e::objects::yaml;
use pki_contract_e2e::process::{Finished, program, run};
use pki_contract_e2e::{examples, module_path, project};
use serde_json::{Value, json};

/// Values for a test with servers, which a busy machine must not fail.
pub const PATIENT: &str = "timeoutSeconds: 30";
const CUSTODY: &str = "custody: [{name: CA, namespaces: [pki], names: [ca]}]";
const POLICY: &str = "ClusterAdmissionPolicy";

fn helm(options: &str, values: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let line = format!("helm template pki-contract {options} -f -");
    run(program(folder.path(), &line).arg(project("deploy/chart")), values)
}

fn render_with(options: &str, values: &str) -> Vec<Value> {
    let text = helm(options, &format!("module: file://{}\n{values}", module_path().display())).ok();
    text.split("\n---").map(yaml).filter(Value::is_object).collect()
}

/// The chart's objects for these values, with the module that was built here.
pub fn render(values: &str) -> Vec<Value> {
    render_with("", values)
}

pub fn every_preset() -> Value {
    PRESETS.iter().map(|(name, _)| *name).collect()
}

/// Values that make the chart write every object and field that it can.
pub fn every_option() -> String {
    format!(
        "settings: {{presets: {}, lookups: true}}
auditScanner: {{listSecrets: true}}
policyServer:
  dedicated:
    enabled: true
    image: policy-server
    imagePullSecret: login
    sourceAuthorities: {{registry.example: ['-----BEGIN CERTIFICATE-----']}}
    insecureSources: ['registry.example:5000']
    verificationConfig: signers
    requests: {{cpu: 100m}}
    limits: {{memory: 1Gi}}
    affinity: {{podAntiAffinity: {{}}}}
    tolerations: [{{operator: Exists}}]
    priorityClassName: high",
        every_preset()
    )
}

/// `null` if there is none.
pub fn find<'a>(objects: &'a [Value], kind: &str, suffix: &str) -> &'a Value {
    let name = format!("pki-contract{suffix}");
    let is_it = |object: &&Value| object["kind"] == kind && object["metadata"]["name"] == name;
    objects.iter().find(is_it).unwrap_or(&Value::Null)
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn sorted<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    let mut words: Vec<_> = values.filter_map(Value::as_str).collect();
    words.sort_unstable();
    words.join(" ")
}

fn resources(rules: &Value) -> String {
    sorted(items(rules).flat_map(|rule| items(&rule["resources"])))
}

fn readable(spec: &Value) -> String {
    sorted(items(&spec["contextAwareResources"]).map(|resource| &resource["kind"]))
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_plain_manifest_is_the_charts_default() {
    let manifest = std::fs::read_to_string(project("deploy/pki-contract.yaml")).unwrap();
    // Releases of Helm differ in the blank lines between documents.
    let lines =
        |text: &str| text.lines().filter(|line| !line.is_empty()).map(String::from).collect::<Vec<_>>();
    assert!(lines(&helm("", "{}").ok()) == lines(&manifest), "run `make generated`");
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_gates_kinds_and_the_rights_follow_from_the_settings() {
    let cozystack = "applicationdefinitions certificaterequests certificates roles secrets";
    for (settings, watched, read) in [
        ("{}", cozystack, ""),
        ("{lookups: true}", cozystack, "applicationdefinitions"),
        (
            "{lookups: true, rules: {request-limit: off, stale-exposure: 'off'}}",
            "applicationdefinitions certificates roles secrets",
            "",
        ),
        ("{presets: [flux, replicators], lookups: true}", "alerts certificates secrets", ""),
        ("{presets: [{name: karmada}], lookups: true}", "certificates karmadas secrets", "secrets"),
        (
            "{presets: [], certificates: [{allow: {isCA: false}}]}",
            "certificaterequests certificates secrets",
            "",
        ),
        (
            "{presets: [], lookups: true, engines: [{name: e, secrets: [{role: leaf, match: {names: [a*]}, signedBy: b*}]}]}",
            "certificates secrets",
            "secrets",
        ),
    ] {
        let objects = render(&format!("settings: {settings}"));
        assert_eq!(resources(&find(&objects, POLICY, "-gate")["spec"]["rules"]), watched, "{settings}");
        assert_eq!(resources(&find(&objects, "ClusterRole", "-lookups")["rules"]), read, "{settings}");
    }
    let objects = render("settings: {presets: [hypershift], lookups: true}");
    let secrets = &find(&objects, "ClusterRole", "-lookups")["rules"][1];
    assert_eq!(secrets["verbs"], json!(["get"]));
    assert!(items(&secrets["resourceNames"]).any(|name| name == "csr-signer"));
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn a_kind_that_is_watched_only_for_look_ups_gives_rights_only_where_it_exists() {
    let options = "--api-versions internal.cozystack.io/v1alpha1/TenantProjection";
    let objects = render_with(options, "settings: {lookups: true}");
    assert!(resources(&find(&objects, POLICY, "-gate")["spec"]["rules"]).contains("tenantprojections"));
    assert_eq!(
        resources(&find(&objects, "ClusterRole", "-lookups")["rules"]),
        "applicationdefinitions secrets"
    );
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_guard_always_exists_and_fails_open() {
    let workloads = "configmaps cronjobs daemonsets deployments jobs pods pods/ephemeralcontainers podtemplates \
        replicasets replicationcontrollers";
    let with_bindings = format!("clusterrolebindings {workloads} rolebindings secrets statefulsets");
    for (settings, watched) in [
        (String::new(), "configmaps secrets".into()),
        (format!("lookups: false, {CUSTODY}"), format!("{workloads} secrets statefulsets")),
        (CUSTODY.into(), with_bindings.clone()),
        (format!("lookups: true, {CUSTODY}"), with_bindings),
    ] {
        let objects = render(&format!("settings: {{presets: [], {settings}}}"));
        let guard = &find(&objects, POLICY, "-guard")["spec"];
        assert_eq!([&guard["failurePolicy"], &guard["settings"]["phase"]], ["Ignore", "validate"]);
        assert_eq!(resources(&guard["rules"]), watched);
        let secrets = items(&guard["rules"]).find(|rule| rule["resources"][0] == "secrets");
        assert_eq!(secrets.unwrap()["operations"], json!(["DELETE"]));
        assert_eq!(resources(&find(&objects, POLICY, "-gate")["spec"]["rules"]), "certificates secrets");
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn each_policy_may_read_only_what_it_looks_up() {
    for (settings, expected) in [
        ("", ["", "ApplicationDefinition", ""]),
        ("rules: {stale-exposure: quarantine}", ["ApplicationDefinition", "ApplicationDefinition", ""]),
        ("presets: [hypershift]", ["", "ConfigMap Secret", ""]),
        // Cozystack's preset has a stamp, which the labeller sets only on a Secret with the right signer.
        (
            "presets: [cozystack, hypershift]",
            ["ConfigMap Secret", "ApplicationDefinition ConfigMap Secret", ""],
        ),
        (CUSTODY, ["", "ApplicationDefinition", "ClusterRole Role"]),
    ] {
        let objects = render(&format!("settings: {{lookups: true, {settings}}}"));
        let read =
            ["-labeller", "-gate", "-guard"].map(|name| readable(&find(&objects, POLICY, name)["spec"]));
        assert_eq!(read, expected, "{settings}");
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn with_no_word_on_look_ups_only_roles_are_read() {
    let objects = render(&format!("settings: {{presets: [cozystack, hypershift, educates], {CUSTODY}}}"));
    let read = ["-labeller", "-gate", "-guard"].map(|name| readable(&find(&objects, POLICY, name)["spec"]));
    assert_eq!(read, ["", "", "ClusterRole Role"]);
    let rights = &find(&objects, "ClusterRole", "-lookups")["rules"];
    assert_eq!(resources(rights), "clusterroles roles");
    assert!(items(rights).all(|rule| rule["verbs"] == json!(["get"])));
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_opt_out_label_comes_from_the_presets() {
    for (values, keys) in [
        ("settings: {presets: [flux]}", ""),
        ("settings: {presets: [flux, {name: cozystack, namespaces: [tenant-*]}]}", "cozystack.io/system"),
        ("settings: {optOutLabels: {a: b}}", "a cozystack.io/system"),
        ("scope: {optOutLabel: a=b}", "a"),
    ] {
        let objects = render_with("--set scope.includeKubeSystem=true", values);
        let requirements = &find(&objects, POLICY, "-gate")["spec"]["namespaceSelector"]["matchExpressions"];
        assert_eq!(sorted(items(requirements).map(|requirement| &requirement["key"])), keys, "{values}");
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn no_object_has_the_name_of_the_command_lines_cluster_role() {
    let manual = std::fs::read_to_string(project("docs/offline.md")).unwrap();
    let objects = render(&every_option());
    let roles = Vec::from_iter(objects.iter().filter(|object| object["kind"] == "ClusterRole"));
    assert_eq!(roles.len(), 2);
    for name in roles.iter().map(|role| role["metadata"]["name"].as_str().unwrap()) {
        // Clusters still hold the command line's role under its name from release 0.1.0.
        assert!(name != "pki-contract-audit" && !manual.contains(&format!("name: {name}\n")), "{name}");
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn all_presets_together_need_what_the_metadata_declares() {
    let objects =
        render_with("--api-versions internal.cozystack.io/v1alpha1/TenantProjection", &every_option());
    let [gate, guard] = ["-gate", "-guard"].map(|name| &find(&objects, POLICY, name)["spec"]);
    let metadata = examples::read(&project("policy-metadata.yml")).unwrap();
    assert_eq!(resources(&gate["rules"]), resources(&metadata["rules"]));
    let read = [gate, guard].into_iter().flat_map(|spec| items(&spec["contextAwareResources"]));
    assert_eq!(sorted(read.map(|resource| &resource["kind"])), readable(&metadata));
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn kube_system_stays_out_unless_its_own_value_says_otherwise() {
    let by_name =
        |names: &str| format!("{{key: kubernetes.io/metadata.name, operator: NotIn, values: [{names}]}}");
    let by_default_label = "{key: cozystack.io/system, operator: NotIn, values: ['true']}";
    for (scope, expected) in [
        ("{}", format!("[{}, {by_default_label}]", by_name("kube-system"))),
        ("{excludedNamespaces: [ci]}", format!("[{}, {by_default_label}]", by_name("kube-system, ci"))),
        ("{excludedNamespaces: [kube-system], optOutLabel: ''}", format!("[{}]", by_name("kube-system"))),
        (
            "{includeKubeSystem: true, optOutLabel: a/b=c}",
            "[{key: a/b, operator: NotIn, values: [c]}]".into(),
        ),
        ("{includeKubeSystem: true, optOutLabel: ''}", "null".into()),
    ] {
        let objects = render(&format!("scope: {scope}\nsettings: {{{CUSTODY}}}"));
        for name in ["-labeller", "-gate", "-guard"] {
            let selector = &find(&objects, POLICY, name)["spec"]["namespaceSelector"];
            assert_eq!(selector["matchExpressions"], yaml(&expected), "{scope}");
        }
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_module_may_run_as_long_as_the_api_server_waits() {
    for (values, seconds) in [("", 5), ("timeoutSeconds: 3", 3), ("timeoutEvalSeconds: 2", 2)] {
        assert_eq!(find(&render(values), POLICY, "-labeller")["spec"]["timeoutEvalSeconds"], seconds);
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn a_dedicated_server_gets_the_policies_the_rights_and_the_registry() {
    let objects = render(&every_option());
    let server = yaml(
        "{image: policy-server, replicas: 2, serviceAccountName: pki-contract, maxUnavailable: 1,
        imagePullSecret: login, sourceAuthorities: {registry.example: ['-----BEGIN CERTIFICATE-----']},
        insecureSources: ['registry.example:5000'], verificationConfig: signers, requests: {cpu: 100m},
        limits: {memory: 1Gi}, affinity: {podAntiAffinity: {}}, tolerations: [{operator: Exists}], priorityClassName: high}",
    );
    assert_eq!(find(&objects, "PolicyServer", "")["spec"], server);
    for name in ["-labeller", "-gate", "-guard"] {
        assert_eq!(find(&objects, POLICY, name)["spec"]["policyServer"], "pki-contract");
    }
    assert_eq!(find(&objects, "ClusterRoleBinding", "-lookups")["subjects"][0]["name"], "pki-contract");
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_scanner_may_list_secrets_only_when_asked() {
    for (scanner, listed) in
        [("{}", "configmaps"), ("{listSecrets: true}", "configmaps secrets"), ("{enabled: false}", "")]
    {
        let objects = render(&format!("auditScanner: {scanner}\nsettings: {{presets: []}}"));
        assert_eq!(resources(&find(&objects, "ClusterRole", "-audit-scanner")["rules"]), listed);
        let gate = find(&objects, POLICY, "-gate");
        assert_eq!(gate["spec"]["backgroundAudit"], !listed.is_empty());
        let annotations = "{io.kubewarden.policy.severity: critical, io.kubewarden.policy.category: Secrets}";
        assert_eq!(gate["metadata"]["annotations"], yaml(annotations));
    }
}
