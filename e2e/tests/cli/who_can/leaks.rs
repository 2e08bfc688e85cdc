//! What a `key-reach` finding says, and where it lies.

use super::*;

fn with(more: &str) -> String {
    SETTINGS.replacen('{', &format!("{{{more}, "), 1)
}

#[test]
fn each_subject_has_a_finding_with_its_keys_and_its_objects() {
    let settings = SETTINGS.replace("[ca]", "[ca, old]");
    let objects = [
        tls("old", &LEAF).within("pki"),
        role_with("r", &rules("get secrets")).within("pki"),
        role_binding("b", "Role/r", &["Group/b", "ServiceAccount/pki/own", "Group/a", "Group/b"])
            .within("pki"),
    ];
    let summary = |each: &Value| {
        json!([
            each["field"],
            each["about"],
            each["related"][0]["kind"],
            each["related"][1]["name"],
            each["certain"]
        ])
    };
    let expected = "
        - ['subjects[2]', {subject: Group/a, keys: [pki/ca, pki/old]}, Role, ca, true]
        - ['subjects[0]', {subject: Group/b, keys: [pki/ca, pki/old]}, Role, ca, true]";
    assert_eq!(reported(&objects, &settings).iter().map(summary).collect::<Value>(), yaml(expected));
}

#[test]
fn look_ups_decide_only_whether_an_absent_role_is_a_finding() {
    let unknown = role_binding("unknown", "Role/absent", &["Group/a"]).within("pki");
    let objects = with_key(&[grant("reads", "pki", "User/eve", "get secrets"), vec![unknown]].concat());
    let under = |more| check(&objects.iter().collect::<Vec<_>>(), &with(more));
    assert_eq!(under("rules: {key-reach: deny}"), ["key-reach reads"]);
    assert_eq!(under("lookups: false"), ["key-reach reads"]);
    assert_eq!(under("lookups: true"), ["key-reach reads", "lookup-failed unknown"]);
}

#[test]
fn what_admission_would_deny_does_not_pass() {
    let enters = grant("debug", "pki", "User/eve", "create pods/exec");
    let certainty = |objects: &[Value], settings: &str| -> Vec<_> {
        reported(objects, settings).iter().map(|finding| finding["certain"].clone()).collect()
    };
    assert_eq!(certainty(&enters, SETTINGS), [false], "the input shows no Pod there");
    let beside_a_pod = [enters, vec![pod("app", "{}").within("pki")]].concat();
    assert_eq!(certainty(&beside_a_pod, SETTINGS), [false; 0]);
    assert_eq!(certainty(&beside_a_pod, &with("rules: {key-reach: deny}")), [false]);
}

#[test]
fn of_two_roles_with_one_name_both_count_in_any_order() {
    let mut objects = grant("r", "pki", "User/eve", "get secrets");
    objects.push(role_with("r", &rules("get configmaps")).within("pki"));
    let forward = access(&objects);
    objects.reverse();
    assert_eq!((findings(&objects), access(&objects)), (vec!["key-reach r".to_owned()], forward));
}

#[test]
fn bindings_with_no_guarded_key_do_not_look_checked() {
    let everyone = cluster_role_binding("all", "ClusterRole/cluster-admin", &["Group/system:authenticated"]);
    let checked = cli("check -", &[], everyone.to_string());
    assert!(format!("{}{}", checked.out, checked.err).contains("No key is guarded"), "{checked:?}");
}
