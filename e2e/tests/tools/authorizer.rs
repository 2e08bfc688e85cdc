//! Holds `who-can` and the table of ways to the API server's own authorizer, and its built-in roles to the server's.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::process::Command;

use fastrand::Rng;
use pki_contract::internals::access::{Permission, Powers, TABLE};
use pki_contract::internals::resource::rbac::PolicyRule;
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
/// The empty one, which fits a request without a name, is last.
const NAMES: [&str; 6] = ["ca", "web", "*", "c*", "other", ""];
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

/// Whether the request is allowed for this subject alone. `resource` may have a subresource.
fn is_allowed(
    plane: &ControlPlane,
    subject: &str,
    verb: &str,
    (group, resource): (&str, &str),
    [namespace, name]: [&str; 2],
) -> bool {
    let who = match subject.split_once('/').unwrap() {
        ("User", user) => json!({"user": user}),
        ("Group", group) => json!({"groups": [group]}),
        (_, account) => json!({"user": format!("system:serviceaccount:{}", account.replace('/', ":"))}),
    };
    let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
    let request = json!({"verb": verb, "group": group, "resource": resource, "subresource": subresource, "namespace": namespace, "name": name});
    let review = object("authorization.k8s.io/v1", "SubjectAccessReview", "").within("");
    plane.api.create(&review.with("/spec", who.with("/resourceAttributes", request))).ok()["status"]["allowed"]
        == true
}

/// Whether any request of the permission is allowed on the object.
fn has(plane: &ControlPlane, subject: &str, permission: &Permission, [namespace, name]: [&str; 2]) -> bool {
    let names = if permission.any_will_do { &NAMES[..NAMES.len() - 1] } else { &[name] };
    let named = permission.named.iter().flat_map(|verb| names.iter().map(move |name| (verb, *name)));
    let requests: Vec<_> = named.chain(permission.unnamed.iter().map(|verb| (verb, ""))).collect();
    permission.resources.iter().any(|resource| {
        requests.iter().any(|(verb, name)| is_allowed(plane, subject, verb, *resource, [namespace, name]))
    })
}

fn may_read(plane: &ControlPlane, subject: &str, namespace: &str, name: &str) -> bool {
    has(plane, subject, &Permission::to_read(&[("", "secrets")]), [namespace, name])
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
            "resourceNames": some(rng, 0, &NAMES),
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
fn wait_for_the_authorizer(plane: &ControlPlane, round: impl Display) {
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

/// One rule with one of the permission's requests, or with a near miss of it.
fn seeded_rule(rng: &mut Rng, verb: &str, permission: &Permission) -> Value {
    let (group, resource) = permission.resources[rng.usize(..permission.resources.len())];
    let (parent, subresource) = resource.split_once('/').unwrap_or((resource, "status"));
    let (any_parent, any_subresource) = (format!("*/{subresource}"), format!("{parent}/*"));
    let mut mostly = |right: &str, others: &[&str]| {
        json!([if rng.u8(..4) > 0 { right } else { others[rng.usize(..others.len())] }])
    };
    json!({
        "apiGroups": mostly(group, &["*", "example.org"]),
        "resources": mostly(resource, &["*", parent, &any_parent, &any_subresource]),
        "verbs": mostly(verb, &["*", "get", "create", "delete", "proxy"]),
        "resourceNames": some(rng, 0, &NAMES),
    })
}

/// Every verb of every row of the table, in a RoleBinding and in a ClusterRoleBinding.
fn compare_the_table(plane: &ControlPlane) -> (usize, usize) {
    let (mut rng, mut cases) = (Rng::with_seed(0), Vec::new());
    for row in TABLE {
        let verbs: BTreeSet<_> = row.permission.named.iter().chain(row.permission.unnamed).collect();
        // One exact rule for each verb, so that each is granted at least once.
        let (group, resource) = row.permission.resources[0];
        let mut tried = Vec::new();
        for verb in verbs {
            tried.push((json!({"apiGroups": [group], "resources": [resource], "verbs": [verb]}), true));
            tried.extend(
                [true, false, false].map(|is_wide| (seeded_rule(&mut rng, verb, &row.permission), is_wide)),
            );
        }
        for (rule, is_cluster_wide) in tried {
            let (name, rules) = (format!("t{}", cases.len()), json!([rule]).to_string());
            let (user, role) = (format!("User/{name}"), format!("ClusterRole/{name}"));
            plane.api.create(&cluster_role(&name, &rules)).ok();
            let binding = match is_cluster_wide {
                true => cluster_role_binding(&name, &role, &[&user]),
                false => role_binding(&name, &role, &[&user]).within("a"),
            };
            plane.api.create(&binding).ok();
            cases.push((row, user, rules, is_cluster_wide));
        }
    }
    wait_for_the_authorizer(plane, "table");
    let mut allowed = BTreeMap::new();
    for (row, user, rules, is_cluster_wide) in &cases {
        let powers = Powers::of(&serde_json::from_str::<Vec<PolicyRule>>(rules).unwrap());
        let ours = powers.bound(row.power, *is_cluster_wide).contains("ca");
        let namespace = if row.power.is_cluster_scoped() { "" } else { "a" };
        assert_eq!(ours, has(plane, user, &row.permission, [namespace, "ca"]), "{:?} by {rules}", row.power);
        *allowed.entry(row.power).or_insert(0) += usize::from(ours);
    }
    assert!(allowed.values().all(|count| *count > 0), "a row was never granted: {allowed:?}");
    (allowed.values().sum(), cases.len())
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
    let counts = counts.chain(std::iter::once_with(|| compare_the_table(&plane)));
    let (allowed, all) = counts.fold((0, 0), |sum, round| (sum.0 + round.0, sum.1 + round.1));
    println!("{all} cases agree, of which the authorizer allowed {allowed}");
    assert!(allowed > all / 10 && allowed < all * 9 / 10, "the seeded cases prove little");
}
