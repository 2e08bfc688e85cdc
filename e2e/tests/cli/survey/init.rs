//! `init`.

use pki_contract_e2e::objects::{certificate, role_binding, secret};
use pki_contract_e2e::pki::LEAF;

use super::*;

fn settings(objects: &[Value]) -> Value {
    yaml(&run("init", objects))
}

#[test]
fn the_example_cluster_shows_its_five_mistakes() {
    let cluster = include_bytes!("../../../../examples/cluster.yaml");
    let contract = cli("init -", &[], cluster).ok();
    assert!(!contract.contains("PRIVATE KEY"));
    let result = cli("check -o json -s s -", &[("s", contract.as_bytes())], cluster);
    let findings = crate::findings(&result);
    let mut lines: Vec<_> =
        findings.iter().map(|each| format!("{} {}", each["rule"], each["name"]).replace('"', "")).collect();
    lines.sort();
    let expected = [
        "certificate-limit preview",
        "inline-key nginx",
        "key-mismatch admin-tls",
        "key-reach contractors",
        "key-reach support",
        "name-claimed api",
        "name-claimed preview",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn it_trusts_controllers_and_blesses_nobody_else() {
    let objects = [
        vec![tls("a-copy", &CA).within("a-team")],
        corp(),
        reads_secrets("ingress", "ServiceAccount/ingress/controller"),
        reads_secrets("support", "Group/help\ntrusted: [Group/all]"),
        vec![role_binding("ci", "ClusterRole/edit", &["ServiceAccount/a-team/ci"]).within("cert-manager")],
    ]
    .concat();
    let text = run("init", &objects);
    let written = yaml(&text);
    assert_eq!(written["trusted"], json!(["ServiceAccount/ingress/controller"]));
    assert_eq!(written["custody"][0]["namespaces"], json!(["cert-manager"]));
    assert!(text.contains("# - ServiceAccount/a-team/ci") && text.contains("Group/help"), "{text}");
    let findings = check(&objects.iter().collect::<Vec<_>>(), &text);
    assert_eq!(findings, ["key-reach support", "key-away a-copy", "key-reach ci"]);
}

#[test]
fn it_is_no_longer_for_many_teams_than_for_a_few() {
    let cluster = |teams: u64| {
        let mut objects = corp();
        for team in 0..teams {
            let (name, (authority, leaf)) = (format!("team-{team}"), database(team));
            objects.extend([tls("db-ca", &authority).within(&name), tls("db", &leaf).within(&name)]);
            objects.push(
                role_binding(&name, "ClusterRole/edit", &[&format!("Group/{name}")]).within("cert-manager"),
            );
        }
        run("init", &objects).lines().count()
    };
    assert_eq!(cluster(20), cluster(40));
}

#[test]
fn a_common_name_is_no_sign_of_a_platform() {
    let common = [tls("root-ca", &CA), tls("nats-a-tls", &LEAF)];
    assert_eq!(settings(&common), json!({"warnOnly": true, "presets": []}));
    let plane = object("hypershift.openshift.io/v1beta1", "HostedControlPlane", "a").within("123");
    assert_eq!(settings(&[plane])["presets"], json!([{"name": "hypershift", "namespaces": ["123"]}]));
    let mesh =
        secret("linkerd-identity-issuer", &[("crt.pem", &CA.crt), ("key.pem", &CA.key)]).within("mesh");
    let written = settings(&[mesh]);
    assert_eq!(
        (&written["presets"], &written["custody"][0]["namespaces"]),
        (&json!(["linkerd"]), &json!(["mesh"]))
    );
}

#[test]
fn it_guards_cas_that_are_yet_to_be_issued() {
    let root = object("cert-manager.io/v1", "Issuer", "root").with("/spec/ca/secretName", "root-ca");
    let order = certificate("corp-ca", "Issuer/root", "isCA: true");
    let issuer = cluster_issuer("corp", "ca: {secretName: corp-ca}");
    let written = settings(&[root.within("cert-manager"), order.within("cert-manager"), issuer]);
    let names: Vec<_> = written["custody"].as_array().unwrap().iter().map(|item| &item["names"][0]).collect();
    assert_eq!(names, ["corp-ca", "root-ca"]);
}
