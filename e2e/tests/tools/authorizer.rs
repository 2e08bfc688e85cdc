//! Holds `who-can` to the API server's own authorizer, and its built-in roles to the server's.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;
use pki_contract_e2e::cli_path;
use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::objects::{
    Edit, cluster_role, cluster_role_binding, object, role_binding, role_with, secret,
};
use pki_contract_e2e::process::{eventually, run};
use serde_json::{Value, json};

const RBAC: &str = "rbac.authorization.k8s.io";
const ROUNDS: u64 = 20;
const NAMESPACES: [&str; 2] = ["a", "b"];
const SECRETS: [&str; 2] = ["ca", "web"];
const SUBJECTS: [&str; 9] = [
    "User/alice",
    "User/bob",
    "User/system:serviceaccount:a:one",
    "Group/ops",
    "Group/alice",
    "Group/system:serviceaccounts:b",
    "ServiceAccount/a/one",
    "ServiceAccount/a/two",
    "ServiceAccount/b/one",
];

/// Each subject with each of its ways.
fn access(secret: &str, objects: &[Value]) -> BTreeSet<(String, String)> {
    let mut command = Command::new(cli_path());
    let output =
        run(command.args(["who-can", "--secret", secret, "-o", "json", "-"]), json!(objects).to_string());
    let output: Value = serde_json::from_str(&output.ok()).unwrap();
    let all = output["keys"][0]["access"].as_array().unwrap().iter();
    all.map(|each| ["subject", "way"].map(|key| each[key].as_str().unwrap().to_owned()).into()).collect()
}

/// Whether any request that answers with the Secret's data is allowed, for this subject alone.
fn may_read(plane: &ControlPlane, subject: &str, namespace: &str, name: &str) -> bool {
    let who = match subject.split_once('/').unwrap() {
        ("User", user) => json!({"user": user}),
        ("Group", group) => json!({"groups": [group]}),
        (_, account) => json!({"user": format!("system:serviceaccount:{}", account.replace('/', ":"))}),
    };
    let named = ["get", "list", "watch", "patch"].map(|verb| (verb, name));
    let unnamed = ["list", "watch", "deletecollection"].map(|verb| (verb, ""));
    named.iter().chain(&unnamed).any(|(verb, name)| {
        let request = json!({"verb": verb, "resource": "secrets", "namespace": namespace, "name": name});
        let review = object("authorization.k8s.io/v1", "SubjectAccessReview", "").within("");
        let review = review.with("/spec", who.clone().with("/resourceAttributes", request));
        plane.api.create(&review).ok()["status"]["allowed"] == true
    })
}

fn some<'a>(rng: &mut Rng, least: usize, words: &[&'a str]) -> Vec<&'a str> {
    (0..rng.usize(least..3)).map(|_| words[rng.usize(..words.len())]).collect()
}

fn seeded_rules(rng: &mut Rng) -> String {
    let rule = |_| {
        json!({
            "apiGroups": some(rng, 1, &["", "", "", "", "*", "*", "apps", "core"]),
            "resources": some(rng, 1, &["secrets", "secrets", "secrets", "secrets", "*", "Secrets", "secrets/*", "*/status", "configmaps"]),
            "verbs": some(rng, 1, &["get", "list", "watch", "patch", "deletecollection", "*", "GET", "update", "delete", "create"]),
            "resourceNames": some(rng, 0, &["ca", "web", "*", "c*", "other", ""]),
        })
    };
    (0..2).map(rule).collect::<Value>().to_string()
}

/// The names are the same in every round, and some of the bound roles do not exist.
fn seeded_rbac(rng: &mut Rng) -> Vec<Value> {
    let mut objects = Vec::new();
    for name in ["r0", "r1", "r2"] {
        objects.push(cluster_role(name, &seeded_rules(rng)));
        for home in NAMESPACES {
            objects.push(role_with(name, &seeded_rules(rng)).within(home));
            let role = format!("{}/r{}", if rng.bool() { "Role" } else { "ClusterRole" }, rng.u8(..4));
            let mut binding = role_binding(name, &role, &some(rng, 1, &SUBJECTS)).within(home);
            if binding["subjects"][0]["kind"] == "ServiceAccount" && rng.bool() {
                binding["subjects"][0]["namespace"] = "".into();
            }
            objects.push(binding);
        }
    }
    objects.push(cluster_role_binding(
        "r0",
        &format!("ClusterRole/r{}", rng.u8(..4)),
        &some(rng, 1, &SUBJECTS),
    ));
    objects
}

/// The authorizer learns of each kind by a watch of its own, so a marker of each kind goes last.
fn wait_for_the_authorizer(plane: &ControlPlane, round: u64) {
    let (name, rules) =
        (format!("marker-{round}"), "[{apiGroups: [''], resources: [secrets], verbs: [get]}]");
    let (local, global) = (format!("User/local-{round}"), format!("User/global-{round}"));
    for marker in [
        role_with(&name, rules).within("a"),
        role_binding(&name, &format!("Role/{name}"), &[&local]).within("a"),
        cluster_role(&name, rules),
        cluster_role_binding(&name, &format!("ClusterRole/{name}"), &[&global]),
    ] {
        plane.api.create(&marker).ok();
    }
    assert!(eventually(|| [&local, &global].iter().all(|user| may_read(plane, user, "a", "ca"))));
}

/// The cases that the authorizer allowed, and all cases.
fn compare_reads(plane: &ControlPlane, round: u64) -> (usize, usize) {
    let (rbac, mut counts) = (seeded_rbac(&mut Rng::with_seed(round)), (0, 0));
    for object in &rbac {
        plane.api.create(object).ok();
    }
    wait_for_the_authorizer(plane, round);
    for (home, name) in NAMESPACES.iter().flat_map(|home| SECRETS.map(|name| (*home, name))) {
        let ours =
            access(&format!("{home}/{name}"), &[&rbac[..], &[secret(name, &[]).within(home)]].concat());
        // A ServiceAccount's user name is listed as that ServiceAccount.
        let listed = SUBJECTS.into_iter().filter(|subject| !subject.starts_with("User/system:"));
        for subject in listed.chain(["ServiceAccount/b/two"]) {
            let is_allowed = may_read(plane, subject, home, name);
            let is_listed = ours.contains(&(subject.into(), "read".into()));
            assert_eq!(
                is_listed,
                is_allowed,
                "round {round}: {subject} on {home}/{name} under {}",
                json!(rbac)
            );
            counts = (counts.0 + usize::from(is_allowed), counts.1 + 1);
        }
    }
    for object in &rbac {
        plane.api.delete(object).ok();
    }
    counts
}

/// No controller runs here, so the server's aggregated roles are empty and `who-can` fills them too.
fn compare_built_in_roles(plane: &ControlPlane) {
    let listed = plane.api.get(&format!("/apis/{RBAC}/v1/clusterroles")).ok();
    let mut objects = vec![
        secret("ca", &[]).within("a"),
        role_binding("reader", "ClusterRole/edit", &["ServiceAccount/b/reader"]).within("a"),
    ];
    for role in ["cluster-admin", "admin", "edit", "view", "system:auth-delegator"] {
        let (name, role) = (role.replace(':', "-"), format!("ClusterRole/{role}"));
        objects.push(cluster_role_binding(&name, &role, &[&format!("Group/{name}")]));
        objects.extend(
            NAMESPACES
                .map(|home| role_binding(&name, &role, &[&format!("Group/{name}-{home}")]).within(home)),
        );
    }
    let assumed = access("a/ca", &objects);
    assert!(assumed.contains(&("Group/edit-b".into(), "become".into())), "{assumed:?}");
    objects.push(listed);
    assert_eq!(assumed, access("a/ca", &objects));
}

#[test]
#[ignore = "needs etcd and kube-apiserver: make test-authorizer"]
fn who_can_agrees_with_the_api_server() {
    let plane = ControlPlane::start();
    for name in NAMESPACES {
        plane.add_namespace(&namespace(name));
    }
    compare_built_in_roles(&plane);
    let counts = (0..ROUNDS).map(|round| compare_reads(&plane, round));
    let (allowed, all) = counts.fold((0, 0), |sum, round| (sum.0 + round.0, sum.1 + round.1));
    println!("{all} cases agree, of which the authorizer allowed {allowed}");
    assert!(allowed > all / 10 && allowed < all * 9 / 10, "the seeded cases prove little");
}
