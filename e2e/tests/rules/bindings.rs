//! `key-reach` at admission.

use crate::prelude::*;

const GUARD: &str = "
presets: []
custody: [{name: corporate CA, namespaces: [pki], names: [corp-*], readers: [ServiceAccount/pki/signer]}]
trusted: [Group/platform-admins]";
const FOUND: &str = "warn key-reach";
const READER: &str = "[{apiGroups: [''], resources: [secrets], verbs: [get]}]";

/// Binds a ClusterRole in the namespace, or everywhere if that is empty.
fn binding(namespace: &str, subjects: &[&str]) -> Value {
    match namespace {
        "" => cluster_role_binding("b", "ClusterRole/r", subjects),
        _ => role_binding("b", "ClusterRole/r", subjects).within(namespace),
    }
}

fn bound(binding: Value, rules: &str) -> Write {
    create(binding).under(GUARD).beside(&[&cluster_role("r", rules)])
}

/// The way that the finding names. Each rule is `GROUP RESOURCES VERBS [NAMES]`, with commas in lists.
fn way(namespace: &str, rules: &[&str]) -> String {
    let rules = rules.iter().map(|rule| {
        let lists = rule.split(' ').map(|list| list.split(',').map(|word| word.replace("''", "")).collect());
        ["apiGroups", "resources", "verbs", "resourceNames"]
            .into_iter()
            .zip(lists)
            .collect::<std::collections::BTreeMap<_, Vec<_>>>()
    });
    let said =
        bound(binding(namespace, &["User/alice"]), &json!(rules.collect::<Vec<_>>()).to_string()).says();
    said.split('`').nth(1).unwrap_or(&said).to_owned()
}

#[test]
fn rules_match_as_in_kubernetes() {
    for (rule, expected) in [
        ("'' secrets get", "read"),
        ("* * watch", "read"),
        ("'' secrets patch", "read"),
        ("'' secrets deletecollection", "read"),
        ("'' secrets delete corp-ca", "read"),
        ("'' secrets create,update", ""),
        ("external-secrets.io pushsecrets create", "deputy"),
        ("external-secrets.io clustersecretstores create", ""),
        ("cert-manager.io certificates create", ""),
        ("apps secrets get", ""),
        ("'' secrets/*,Secrets,*/status get", ""),
        ("'' secrets list corp-ca", "read"),
        ("'' secrets * password", ""),
        ("'' secrets get *,corp-*", ""),
        ("'' secrets deletecollection corp-ca", ""),
        ("'' secrets list ''", "read"),
        ("'' secrets get ''", ""),
        ("'' pods create", "workload"),
        ("'' pods create one", ""),
        ("apps deployments patch one", "workload"),
        ("batch cronjobs update", "workload"),
        ("apps deployments/scale,deployments/status *", ""),
        ("'' pods,pods/log,podtemplates get,list,delete", ""),
        ("'' pods/exec get", "exec"),
        ("'' */attach create", "exec"),
        ("'' pods/* *", ""),
        ("'' pods/ephemeralcontainers patch", "exec"),
        ("'' nodes/proxy get", ""),
        ("* roles escalate,update", "grant"),
        ("* roles escalate", ""),
        ("* clusterroles escalate,update", ""),
        ("* rolebindings,clusterroles create,bind", "grant"),
        ("* rolebindings,roles create,update", ""),
        ("'' serviceaccounts impersonate", ""),
    ] {
        assert_eq!(way("pki", &[rule]), expected, "{rule}");
    }
    assert_eq!(way("", &["'' nodes/proxy get"]), "node");
    assert_eq!(way("", &["* clusterroles escalate,update"]), "grant");
    assert_eq!(way("pki", &["* rolebindings create", "* clusterroles bind edit"]), "grant");
    assert_eq!(way("pki", &["* rolebindings create", "* clusterroles bind view"]), "");
    assert_eq!(way("shop", &["* * *"]), "");
}

#[test]
fn only_readers_and_the_trusted_may_be_bound() {
    let to = |subject: &str| bound(binding("", &[subject]), READER);
    let homes = |namespace: &str, subject: &str| {
        bound(binding(namespace, &[subject]), READER)
            .under("custody: [{name: a, namespaces: ['pki-*', '!pki-test'], names: [ca]}]")
    };
    let local = binding("pki", &[]).with("/subjects", yaml("[{kind: ServiceAccount, name: signer}]"));
    table! {
        "a reader": to("ServiceAccount/pki/signer") => "admit";
        "by its user name": to("User/system:serviceaccount:pki:signer") => "admit";
        "without its namespace": bound(local, READER) => "admit";
        "a user that only looks like it": to("User/pki/signer") => FOUND;
        "its whole namespace": to("Group/system:serviceaccounts:pki") => FOUND;
        "which is trusted": to("Group/system:serviceaccounts:pki").under("trusted: ['ServiceAccount/pki/*']") => "admit";
        "but for one": to("Group/system:serviceaccounts:pki").under("trusted: ['ServiceAccount/pki/*', '!ServiceAccount/pki/a']") => FOUND;
        "a trusted group": to("Group/platform-admins") => "admit";
        "a user of that name": to("User/platform-admins") => FOUND;
        "the masters": to("Group/system:masters") => "admit";
        "the controller manager": to("User/system:kube-controller-manager") => "admit";
        "kube-system": to("ServiceAccount/kube-system/any") => "admit";
        "everyone": to("Group/system:authenticated") => FOUND;
        "every account": to("Group/system:serviceaccounts") => FOUND;
        "anonymous": to("User/system:anonymous") => FOUND;
        "an account in its own home": homes("pki-a", "ServiceAccount/pki-a/x") => "admit";
        "in another home": homes("pki-b", "ServiceAccount/pki-a/x") => FOUND;
        "in all homes": homes("", "ServiceAccount/pki-a/x") => FOUND;
        "in no home": homes("pki-test", "User/alice") => "admit";
    }
}

#[test]
fn each_subject_has_a_finding_that_names_the_first_keys() {
    let write = bound(binding("", &["Group/platform-admins", "User/a", "User/a", "User/c\n"]), READER)
        .under("custody: [{name: CAs, namespaces: [x, y], names: [ca, root-*]}]");
    let said = write.says();
    for (at, subject) in [(1, "User/a"), (3, "User/c\\n")] {
        let finding = format!(
            "[key-reach] subjects[{at}]: lets {subject} get the key of x/ca (CAs), x/root-* (CAs) and 2 more, by `read`;"
        );
        assert!(said.contains(&finding), "{said}");
    }
    assert_eq!(said.matches("[key-reach]").count(), 2);
}

#[test]
fn a_role_that_may_be_bound_is_looked_up_too() {
    let binds = |names: &str, other: &str| {
        let rules = format!(
            "[{{apiGroups: ['*'], resources: [rolebindings], verbs: [create]}},
              {{apiGroups: ['*'], resources: [clusterroles], verbs: [bind], resourceNames: [{names}]}}]"
        );
        let other = cluster_role("other", &format!("[{{apiGroups: [''], verbs: [get], {other}}}]"));
        create(binding("pki", &["User/alice"])).under(GUARD).beside(&[&cluster_role("r", &rules), &other])
    };
    table! {
        "it names the key": binds("other", "resources: [secrets], resourceNames: [corp-ca]") => FOUND;
        "it names another Secret": binds("other", "resources: [secrets], resourceNames: [web]") => "admit";
        "it enters Pods": binds("other", "resources: [pods/exec]") => FOUND;
        "too many to look up": binds("a, b, c, d, e, f, g, h, other", "resources: [secrets]") => "warn lookup-failed";
    }
}

#[test]
fn any_number_of_subjects_may_be_bound_to_a_harmless_role() {
    let item = |n| json!({"name": "CA", "namespaces": [format!("team-{n}")], "names": ["ca"]});
    let settings = json!({"custody": (0..500).map(item).collect::<Value>()}).to_string();
    let subjects: Vec<_> = (0..1600).map(|n| format!("Group/developers-of-team-{n}")).collect();
    let to = |rules| {
        bound(binding("", &subjects.iter().map(String::as_str).collect::<Vec<_>>()), rules).under(&settings)
    };
    table! {
        "ConfigMaps": to("[{apiGroups: [''], resources: [configmaps], verbs: [get]}]") => "admit";
        "another Secret": to("[{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [pull]}]") => "admit";
        "every Secret": to(READER) => FOUND;
    }
}

#[test]
fn an_update_answers_only_for_the_subjects_that_it_adds() {
    let change = |old: &[&str], new: &[&str]| {
        let write =
            update(binding("pki", old), binding("pki", new)).under(GUARD).under("rules: {key-reach: deny}");
        write.beside(&[&cluster_role("r", READER)])
    };
    table! {
        "one more": change(&["User/a"], &["User/a", "User/b"]) => "deny key-reach";
        "one less": change(&["User/a", "User/b"], &["User/b"]) => "admit";
        "a reader more": change(&["User/a"], &["ServiceAccount/pki/signer", "User/a"]) => "admit";
    }
    assert!(!change(&["User/a"], &["User/a", "User/b"]).says().contains("User/a"));
}

#[test]
fn the_role_is_looked_up_only_when_it_matters() {
    let alice = || binding("pki", &["User/alice"]);
    let local = role_binding("b", "Role/r", &["User/alice"]).within("pki");
    table! {
        "look-ups are off": create(alice()).under(GUARD).under("lookups: false") => "admit";
        "no such role": create(alice()).under(GUARD).beside(&[]) => "warn lookup-failed";
        "refused": create(alice()).under(GUARD).forbidden() => "warn lookup-failed";
        "a Role": create(local.clone()).under(GUARD).beside(&[&role_with("r", READER).within("pki")]) => FOUND;
        "is no ClusterRole": bound(local, READER) => "warn lookup-failed";
        "just created": bound(alice(), READER).cached(&[]) => FOUND;
        "just narrowed": bound(alice(), "[]").cached(&[&cluster_role("r", READER)]) => "admit";
        "an unreadable role": bound(alice(), "[{verbs: get}]") => "warn lookup-failed";
    }
    for quiet in [
        binding("shop", &["User/alice"]),
        binding("pki", &["ServiceAccount/pki/signer", "Group/platform-admins"]),
        binding("", &[]),
    ] {
        let write = create(quiet).under(GUARD).forbidden();
        assert_eq!((&*write.outcome(), write.cluster.queries.lock().unwrap().len()), ("admit", 0));
    }
}

#[test]
fn a_binding_that_cannot_be_read_is_admitted_and_said_to_be_unchecked() {
    for (field, value) in [("/subjects", "hunter2"), ("/roleRef", "hunter2"), ("/roleRef/kind", "hunter2")] {
        let write = bound(binding("pki", &["User/alice"]).with(field, value), READER);
        assert_eq!(write.outcome(), "warn unchecked", "{field}");
        assert!(!write.says().contains("hunter2"));
    }
}

#[test]
fn padding_hides_no_subject() {
    let trusted: Vec<_> = (0..400).map(|n| format!("Group/*-{n}")).collect();
    let subjects: Vec<_> = (0..400).map(|n| format!("Group/{}-{n}", "a".repeat(250))).collect();
    let subjects: Vec<_> = subjects.iter().map(String::as_str).chain(["User/alice"]).collect();
    let said =
        bound(binding("pki", &subjects), READER).under(&json!({"trusted": trusted}).to_string()).says();
    assert!(said.starts_with("[key-reach] subjects: are too many"), "{said}");
}

#[test]
fn a_role_that_names_a_secret_is_judged_for_hundreds_of_homes() {
    let role = "[{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [app-password]}]";
    let with_homes = |count: usize| {
        let item = |n| json!({"name": "CA", "namespaces": [format!("team-{n}")], "names": ["ca"]});
        let settings = json!({"custody": (0..count).map(item).collect::<Value>()});
        bound(binding("", &["User/alice"]), role).under(&settings.to_string())
    };
    assert_eq!(with_homes(850).outcome(), "admit");
    assert!(with_homes(950).says().starts_with("[key-reach] subjects: are too many"));
}
