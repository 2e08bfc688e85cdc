//! `who-can`, and `key-reach` by every way.

mod deputies;
mod output;

use pki_contract_e2e::objects::{
    Edit, cluster_role, cluster_role_binding, deployment, object, pod, role_binding, role_with, secret, tls,
    yaml,
};
use pki_contract_e2e::pki::{CA, LEAF};
use serde_json::{Value, json};

use super::{check, cli};

const SETTINGS: &str = "{presets: [], custody: [{name: root, namespaces: [pki], names: [ca]}]}";
const NONE: [&str; 0] = [];

/// Rules written as `VERBS RESOURCE[.GROUP] [NAME]`, with `;` between them.
fn rules(text: &str) -> String {
    let rule = |text: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        let (resource, group) = words[1].split_once('.').unwrap_or((words[1], ""));
        let verbs: Vec<_> = words[0].split(',').collect();
        json!({"verbs": verbs, "apiGroups": [group], "resources": [resource], "resourceNames": words[2..]})
    };
    text.split(';').map(rule).collect::<Value>().to_string()
}

/// A role and its binding, both called `name`. Without a namespace they hold in the whole cluster.
fn grant(name: &str, namespace: &str, subject: &str, may: &str) -> Vec<Value> {
    if namespace.is_empty() {
        vec![
            cluster_role(name, &rules(may)),
            cluster_role_binding(name, &format!("ClusterRole/{name}"), &[subject]),
        ]
    } else {
        let binding = role_binding(name, &format!("Role/{name}"), &[subject]);
        vec![role_with(name, &rules(may)).within(namespace), binding.within(namespace)]
    }
}

fn with_key(objects: &[Value]) -> Vec<Value> {
    [&[tls("ca", &CA).within("pki")], objects].concat()
}

fn who_can(flags: &str, objects: &[Value]) -> String {
    let input = json!(with_key(objects)).to_string();
    cli(&format!("who-can -s s {flags} -"), &[("s", SETTINGS.as_bytes())], input).ok()
}

fn access(objects: &[Value]) -> Vec<Value> {
    yaml(&who_can("--secret pki/ca -o json", objects))["keys"][0]["access"].as_array().unwrap().clone()
}

fn ways(subject: &str, objects: &[Value]) -> Vec<String> {
    let own = access(objects).into_iter().filter(|each| each["subject"] == subject);
    own.map(|each| each["way"].as_str().unwrap().into()).collect()
}

fn findings(objects: &[Value]) -> Vec<String> {
    check(&with_key(objects).iter().collect::<Vec<_>>(), SETTINGS)
}

#[test]
fn each_permission_opens_its_way_and_its_near_miss_opens_none() {
    let signer =
        deployment("signer", "{serviceAccountName: signer, volumes: [{name: v, secret: {secretName: ca}}]}");
    let reader = grant("reader", "pki", "ServiceAccount/ops/reader", "get secrets ca");
    let setting = [vec![signer.within("pki")], reader].concat();
    for (namespace, may, expected) in [
        ("pki", "get secrets", "read"),
        ("pki", "list secrets ca", "read"),
        ("", "patch secrets ca", "read"),
        ("pki", "deletecollection secrets", "read"),
        ("pki", "deletecollection secrets ca", ""),
        ("pki", "get secrets other", ""),
        ("pki", "get secrets *", ""),
        ("pki", "update,delete secrets", ""),
        ("other", "* *", ""),
        ("pki", "create cronjobs.batch", "workload"),
        ("pki", "patch deployments.apps any", "workload"),
        ("pki", "create deployments.apps any", ""),
        ("pki", "patch deployments/scale.apps", ""),
        ("pki", "create pods/exec", "exec"),
        ("pki", "get */attach signer-0", "exec"),
        ("pki", "create pods/exec other-0", ""),
        ("pki", "create pods/*", ""),
        ("pki", "get pods/log", ""),
        ("pki", "patch pods/ephemeralcontainers", "exec"),
        ("", "get nodes/proxy", "node"),
        ("pki", "get nodes/proxy", ""),
        ("", "get nodes/metrics", ""),
        ("ops", "impersonate serviceaccounts reader", "become"),
        ("ops", "create serviceaccounts/token", "become"),
        ("ops", "create jobs.batch", "become"),
        ("ops", "create serviceaccounts/token other", ""),
        ("", "impersonate groups system:masters", "become"),
        ("", "impersonate groups interns", ""),
        ("kube-system", "create pods", "become"),
        ("kube-system", "get configmaps", ""),
        ("pki", "bind clusterroles.RBAC edit; create rolebindings.RBAC", "grant"),
        ("pki", "bind clusterroles.RBAC view; create rolebindings.RBAC", ""),
        ("pki", "escalate,update roles.RBAC", "grant"),
        ("pki", "create rolebindings.RBAC; update roles.RBAC", ""),
        ("pki", "bind clusterroles.RBAC", ""),
    ] {
        let tried = grant("tried", namespace, "User/eve", &may.replace("RBAC", "rbac.authorization.k8s.io"));
        let objects = [setting.clone(), tried].concat();
        assert_eq!(ways("User/eve", &objects).join(" "), expected, "{may} in {namespace:?}");
        let is_reported = findings(&objects).contains(&"key-reach tried".into());
        assert_eq!(is_reported, !expected.is_empty(), "{may} in {namespace:?}");
    }
}

#[test]
fn entering_a_pod_is_a_way_only_if_it_has_the_key() {
    let enters = |volume: &str| {
        let pod = pod("app", &format!("volumes: [{{name: v, secret: {volume}}}]")).within("pki");
        findings(&[vec![pod], grant("debug", "pki", "User/eve", "create pods/exec")].concat())
    };
    assert_eq!(enters("{secretName: ca}"), ["key-reach debug"]);
    assert_eq!(enters("{secretName: ca, items: [{key: tls.crt, path: crt}]}"), NONE);
    assert_eq!(enters("{secretName: other}"), NONE);
}

#[test]
fn a_chain_names_each_step_and_a_cycle_ends() {
    let objects = [
        grant("reads", "pki", "ServiceAccount/a/one", "get secrets"),
        grant("runs", "a", "ServiceAccount/b/two", "create pods"),
        grant("back", "b", "ServiceAccount/a/one", "impersonate serviceaccounts"),
        grant("token", "b", "User/eve", "create serviceaccounts/token two"),
    ]
    .concat();
    let eve = access(&objects).into_iter().find(|each| each["subject"] == "User/eve").unwrap();
    let chain = "[RoleBinding/b/token, Role/b/token, ServiceAccount/b/two, RoleBinding/a/runs, Role/a/runs,
        ServiceAccount/a/one, RoleBinding/pki/reads, Role/pki/reads]";
    assert_eq!((&eve["way"], &eve["through"]), (&json!("become"), &yaml(chain)));
    assert_eq!(ways("ServiceAccount/a/one", &objects), ["read"]);
}

#[test]
fn roles_are_aggregated_through_a_cycle_and_into_the_built_in_ones() {
    let gathers = |name: &str, label: &str| {
        let selectors = json!([{"matchLabels": {label: "true"}}]);
        cluster_role(name, "[]").with("/aggregationRule/clusterRoleSelectors", selectors)
    };
    let auditors = cluster_role_binding("auditors", "ClusterRole/view", &["Group/auditors"]);
    assert_eq!(findings(std::slice::from_ref(&auditors)), NONE);
    let objects = [
        auditors,
        gathers("a", "to-a")
            .label("to-b", "true")
            .label("rbac.authorization.k8s.io/aggregate-to-view", "true"),
        gathers("b", "to-b").label("to-a", "true"),
        cluster_role("backup", &rules("list secrets")).label("to-b", "true"),
    ];
    let chain = ["ClusterRoleBinding/auditors", "ClusterRole/view", "ClusterRole/backup"];
    assert_eq!(access(&objects)[0]["through"], json!(chain));
    assert_eq!(findings(&objects), ["key-reach auditors"]);
}

#[test]
fn only_readers_and_the_trusted_may_have_a_way() {
    let reads = |subject| findings(&grant("reads", "", subject, "get secrets"));
    for allowed in
        ["ServiceAccount/pki/a", "User/system:serviceaccount:pki:a", "ServiceAccount/kube-system/a"]
    {
        assert_eq!(reads(allowed), NONE, "{allowed}");
    }
    for outsider in ["Group/system:authenticated", "Group/system:serviceaccounts", "ServiceAccount/pki-2/a"] {
        assert_eq!(reads(outsider), ["key-reach reads"], "{outsider}");
    }
}

#[test]
fn a_signature_is_listed_and_is_no_finding() {
    let issuer =
        object("cert-manager.io/v1", "Issuer", "local").with("/spec/ca/secretName", "ca").within("pki");
    let asks = |namespace| {
        [
            vec![issuer.clone()],
            grant("asks", namespace, "User/eve", "create certificaterequests.cert-manager.io"),
        ]
        .concat()
    };
    assert_eq!(ways("User/eve", &asks("pki")), ["issuer"]);
    assert_eq!(ways("User/eve", &asks("other")), NONE);
    assert_eq!(findings(&asks("pki")), NONE);
}

#[test]
fn a_binding_gets_one_finding_whether_or_not_the_module_would_judge_it() {
    let edit = role_binding("edit", "ClusterRole/edit", &["Group/a", "Group/b"]).within("pki");
    let unknown = role_binding("unknown", "Role/absent", &["Group/a"]).within("pki");
    let objects = with_key(&[grant("reads", "pki", "User/eve", "get secrets"), vec![edit, unknown]].concat());
    let under =
        |lookups: &str| check(&objects.iter().collect::<Vec<_>>(), &SETTINGS.replacen('{', lookups, 1));
    assert_eq!(under("{"), ["key-reach edit", "key-reach reads"]);
    assert_eq!(under("{lookups: false, "), ["key-reach edit", "key-reach reads"]);
    assert_eq!(under("{lookups: true, "), ["key-reach edit", "key-reach reads", "lookup-failed unknown"]);
}

#[test]
fn a_presets_key_is_taken_to_exist_unless_the_input_shows_the_keys_of_its_namespace() {
    let reads = grant("reads", "cert-manager", "ServiceAccount/cert-manager/backup", "get secrets");
    let settings =
        "{presets: [cert-manager], custody: [{name: root, namespaces: [cert-manager], names: [ca]}]}";
    let root = tls("ca", &CA).within("cert-manager");
    assert_eq!(check(&[&reads[0], &reads[1]], settings), ["key-reach reads"]);
    assert_eq!(check(&[&reads[0], &reads[1], &root], settings), NONE);
}

#[test]
fn a_guarded_key_is_guarded_under_another_name_too() {
    let backup = |key: &str| {
        let copy = secret("backup", &[("key", &key)]).within("pki");
        findings(&[vec![copy], grant("reads", "pki", "User/eve", "get secrets backup")].concat())
    };
    assert_eq!(backup(&CA.key), ["key-reach reads"]);
    assert_eq!(backup(&LEAF.key), NONE);
}

#[test]
fn a_chain_that_the_input_shows_comes_before_one_through_the_control_plane() {
    let acts = grant("acts", "", "User/eve", "impersonate serviceaccounts");
    let last_step = |objects: &[Value]| {
        let eve = access(objects).into_iter().find(|each| each["subject"] == "User/eve").unwrap();
        eve["through"].as_array().unwrap().last().unwrap().clone()
    };
    assert_eq!(last_step(&acts), "ServiceAccount/kube-system/generic-garbage-collector");
    assert_eq!(
        last_step(&[acts, grant("reads", "pki", "ServiceAccount/pki/a", "get secrets")].concat()),
        "Role/pki/reads"
    );
}
