//! `who-can`, and `key-reach` by every way.

mod controllers;
mod copies;
mod deputies;
mod leaks;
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

fn reported(objects: &[Value], settings: &str) -> Vec<Value> {
    let input = json!(with_key(objects)).to_string();
    super::findings(&cli("check -s s -o json -", &[("s", settings.as_bytes())], input))
}

fn findings(objects: &[Value]) -> Vec<String> {
    check(&with_key(objects).iter().collect::<Vec<_>>(), SETTINGS)
}

#[test]
fn each_permission_opens_its_way_and_its_near_miss_opens_none() {
    let signer =
        deployment("signer", "{serviceAccountName: signer, volumes: [{name: v, secret: {secretName: ca}}]}");
    let reader = grant("reader", "pki", "ServiceAccount/ops/reader", "get secrets ca");
    let unbound = [
        ("enters", "create pods/exec signer-0"),
        ("reads-web", "get secrets web"),
        ("proxies", "get nodes/proxy"),
    ];
    let unbound = unbound.map(|(name, may)| cluster_role(name, &rules(may))).to_vec();
    let setting = [vec![signer.within("pki")], reader, unbound].concat();
    for (namespace, may, expected) in [
        ("pki", "get secrets", "read"),
        ("pki", "list secrets ca", "read"),
        ("", "patch secrets ca", "read"),
        ("pki", "deletecollection secrets", "read"),
        ("pki", "deletecollection secrets ca", ""),
        ("pki", "get secrets other", ""),
        ("pki", "get secrets *", ""),
        ("pki", "delete secrets ca", "read"),
        ("pki", "update secrets", ""),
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
        ("pki", "bind roles.RBAC reader; create rolebindings.RBAC", "grant"),
        ("", "bind roles.RBAC reader; create rolebindings.RBAC", "grant"),
        ("pki", "bind clusterroles.RBAC enters; create rolebindings.RBAC", "grant"),
        ("pki", "bind clusterroles.RBAC reads-web; create rolebindings.RBAC", ""),
        ("", "bind clusterroles.RBAC proxies; create clusterrolebindings.RBAC", "grant"),
        ("", "bind clusterroles.RBAC proxies; create rolebindings.RBAC", ""),
        (
            "",
            "create,get CSR; update APPROVAL; approve signers.certificates.k8s.io kubernetes.io/*",
            "become",
        ),
        ("", "create,get CSR; update APPROVAL; approve signers.certificates.k8s.io example.org/*", ""),
        ("", "create,get CSR; approve signers.certificates.k8s.io", ""),
        ("pki", "create,get CSR; update APPROVAL; approve signers.certificates.k8s.io", ""),
    ] {
        let may = may
            .replace("RBAC", "rbac.authorization.k8s.io")
            .replace("CSR", "certificatesigningrequests.certificates.k8s.io")
            .replace("APPROVAL", "certificatesigningrequests/approval.certificates.k8s.io");
        let tried = grant("tried", namespace, "User/eve", &may);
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
    for kind in ["ingresses.networking.k8s.io", "gateways.gateway.networking.k8s.io"] {
        let annotates = grant("asks", "pki", "User/eve", &format!("create {kind}"));
        assert_eq!(ways("User/eve", &annotates), NONE);
        assert_eq!(ways("User/eve", &[vec![issuer.clone()], annotates].concat()), ["issuer"]);
    }
    let own_issuer = "create issuers.cert-manager.io; create certificates.cert-manager.io";
    assert_eq!(ways("User/eve", &grant("asks", "pki", "User/eve", own_issuer)), ["issuer"]);
}

#[test]
fn a_privileged_pod_and_a_webhook_are_listed_as_uncertain_and_are_no_finding() {
    let runs = |level: Option<&str>| {
        let namespace = object("v1", "Namespace", "shop").within("");
        let labelled =
            level.map(|level| namespace.clone().label("pod-security.kubernetes.io/enforce", level));
        [vec![labelled.unwrap_or(namespace)], grant("runs", "shop", "User/eve", "create pods")].concat()
    };
    let hooks = grant(
        "hooks",
        "",
        "User/eve",
        "patch validatingwebhookconfigurations.admissionregistration.k8s.io one",
    );
    for (objects, way) in [(runs(None), "host"), (runs(Some("privileged")), "host"), (hooks, "webhook")] {
        let [eve] = &access(&objects)[..] else { panic!("{way}") };
        assert_eq!((&eve["way"], &eve["certain"]), (&json!(way), &json!(false)));
        let checked =
            cli("check -s s -o json -", &[("s", SETTINGS.as_bytes())], json!(with_key(&objects)).to_string());
        assert!(
            checked.out.contains("1 more subject may get every key") && findings(&objects).is_empty(),
            "{checked:?}"
        );
    }
    assert_eq!(ways("User/eve", &runs(Some("baseline"))), NONE);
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
