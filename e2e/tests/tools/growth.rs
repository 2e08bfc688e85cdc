//! Ten times the input may cost the command line at most 15 times the instructions. Valgrind counts them.

use std::fs;

use pki_contract_e2e::cli_path;
use pki_contract_e2e::objects::{
    Edit, certificate, cluster_role, cluster_role_binding, object, pod, role_binding, role_with, secret, yaml,
};
use pki_contract_e2e::pki::LEAF;
use pki_contract_e2e::process::{program, run};
use serde_json::{Value, json};

const FEW: usize = 20;

/// Also returns the output.
fn instructions(command: &str, settings: &str, objects: &[Value]) -> (u64, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("settings"), settings).unwrap();
    let mut valgrind =
        program(folder.path(), "valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts");
    // An idle thread spins, and that would count.
    valgrind
        .env("RAYON_NUM_THREADS", "1")
        .arg(cli_path())
        .args(command.split(' '))
        .args(["-s", "settings", "-o", "json", "-"]);
    let output = run(&mut valgrind, json!(objects).to_string()).out;
    let counts = fs::read_to_string(folder.path().join("counts")).unwrap();
    (counts.rsplit_once("summary: ").unwrap().1.trim().parse().unwrap(), output)
}

/// `part` makes the objects of one number, of which at least one must break the rule.
fn assert_linear(settings: &str, rule: &str, part: impl Fn(usize) -> Vec<Value>) {
    assert_linear_in("check", settings, &format!("\"rule\": \"{rule}\""), part);
}

/// The output must have `mark` at least once for each part.
fn assert_linear_in(command: &str, settings: &str, mark: &str, part: impl Fn(usize) -> Vec<Value>) {
    let [start_up, few, many] = [2, 2 + FEW, 2 + FEW * 10].map(|size| {
        let (count, output) = instructions(command, settings, &(0..size).flat_map(&part).collect::<Vec<_>>());
        assert!(output.matches(mark).count() >= size, "too few of {mark} for {size}");
        count
    });
    let growth = (many - start_up) as f64 / (few - start_up) as f64;
    println!("{mark}: ten times the input costs {growth:.1} times");
    assert!(growth <= 15.0);
}

#[test]
#[ignore = "needs valgrind: make test-growth"]
fn grants_are_joined_to_secrets() {
    assert_linear("", "granted-key", |n| {
        let name = format!("app{n}-a-tls");
        let rules =
            format!("[{{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [{name}]}}]");
        let spec = "{application: {kind: App#}, release: {prefix: app#-}, secrets: {include: [{resourceNames: ['app#-{{ .name }}-tls']}]}}";
        let definition = object("cozystack.io/v1alpha1", "ApplicationDefinition", &format!("app{n}"));
        vec![
            secret(&name, &[("key", &LEAF.key.lines().next().unwrap())]),
            role_with(&format!("app{n}-dashboard-resources"), &rules),
            definition.with("/spec", yaml(&spec.replace('#', &n.to_string()))),
        ]
    });
}

#[test]
#[ignore = "needs valgrind: make test-growth"]
fn chains_of_subjects_and_of_roles_are_followed() {
    let settings = "{presets: [], custody: [{name: ca, namespaces: [n0], names: [ca], readers: []}]}";
    assert_linear(settings, "key-reach", |n| {
        let (account, next) = (format!("ServiceAccount/n{}/a", n + 1), format!("r{}", n + 1));
        let gathering =
            cluster_role(&format!("r{n}"), "[{apiGroups: [''], resources: [secrets], verbs: [get]}]")
                .label("role", &format!("r{n}"))
                .with("/aggregationRule/clusterRoleSelectors", json!([{"matchLabels": {"role": next}}]));
        vec![
            role_binding("edit", "ClusterRole/edit", &[&account]).within(&format!("n{n}")),
            gathering,
            cluster_role_binding(&format!("r{n}"), &format!("ClusterRole/r{n}"), &[&format!("User/u{n}")]),
        ]
    });
}

#[test]
#[ignore = "needs valgrind: make test-growth"]
fn administrators_are_not_followed_again_for_each_key() {
    let part = |n| {
        let home = format!("n{n}");
        vec![
            secret("ca", &[]).within(&home),
            role_binding("own", "ClusterRole/edit", &[&format!("ServiceAccount/{home}/signer")])
                .within(&home),
            cluster_role_binding(&home, "ClusterRole/cluster-admin", &[&format!("User/u{n}")]),
            role_binding("team", "ClusterRole/edit", &[&format!("Group/{home}")]).within(&home),
        ]
    };
    let custody = "presets: []\ncustody: [{name: ca, namespaces: ['*'], names: [ca]}]";
    assert_linear_in("who-can --distinct", custody, "\"outsider\"", part);
    // The finding of an administrator who is not trusted lists every key.
    assert_linear(&format!("{custody}\ntrusted: [User/u*]"), "key-reach", part);
}

#[test]
#[ignore = "needs valgrind: make test-growth"]
fn pods_are_joined_to_the_roles_that_name_them() {
    assert_linear("{presets: [], custody: [{name: ca, namespaces: [pki], names: [ca]}]}", "key-reach", |n| {
        let name = format!("p{n}");
        let rules = format!(
            "[{{apiGroups: [''], resources: [pods/exec], verbs: [create], resourceNames: [{name}]}}]"
        );
        vec![
            pod(&name, &format!("serviceAccountName: {name}")).within("pki"),
            role_binding(&format!("edit-{n}"), "ClusterRole/edit", &[&format!("ServiceAccount/pki/{name}")])
                .within("pki"),
            role_with(&name, &rules).within("pki"),
            role_binding(&name, &format!("Role/{name}"), &[&format!("User/u{n}")]).within("pki"),
        ]
    });
}

#[test]
#[ignore = "needs valgrind: make test-growth"]
fn certificates_are_joined_to_their_rivals() {
    assert_linear("presets: []", "name-claimed", |n| {
        vec![certificate("web", "ClusterIssuer/corp", "dnsNames: [www.example.org]").within(&format!("n{n}"))]
    });
}
