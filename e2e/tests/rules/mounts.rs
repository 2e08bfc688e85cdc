//! `key-mounted`.

use crate::prelude::*;

const GUARD: &str = "
presets: []
custody: [{name: corporate CA, namespaces: [pki], names: [corp-*], readers: [ServiceAccount/pki/signer]}]
trusted: [ServiceAccount/pki/backup]";
const WHOLE: &str = "volumes: [{name: v, secret: {secretName: corp-ca}}]";
const FOUND: &str = "warn key-mounted";

fn in_pki(spec: &str) -> Value {
    pod("p", spec).within("pki")
}

fn runs(spec: &str) -> Write {
    create(in_pki(spec)).under(GUARD)
}

fn items(keys: &str) -> String {
    let items: Vec<_> = keys.split(' ').map(|key| json!({"key": key, "path": key})).collect();
    json!({"volumes": [{"name": "v", "secret": {"secretName": "corp-ca", "items": items}}]}).to_string()
}

fn variable(list: &str, key: &str) -> String {
    format!(
        "{list}: [{{name: c, env: [{{name: K, valueFrom: {{secretKeyRef: {{name: corp-ca, key: {key}}}}}}}]}}]"
    )
}

#[test]
fn every_way_into_a_container_counts() {
    table! {
        "a volume": runs(WHOLE) => FOUND;
        "an empty list of items": runs("volumes: [{secret: {secretName: corp-ca, items: []}}]") => FOUND;
        "the key among the items": runs(&items("ca.crt tls.key")) => FOUND;
        "certificates alone": runs(&items("ca.crt tls.crt")) => "admit";
        "the key under a certificate's path": runs("volumes: [{secret: {secretName: corp-ca, items: [{key: tls.key, path: a.crt}]}}]") => FOUND;
        "projected": runs("volumes: [{projected: {sources: [{configMap: {name: a}}, {secret: {name: corp-ca}}]}}]") => FOUND;
        "a projected certificate": runs("volumes: [{projected: {sources: [{secret: {name: corp-ca, items: [{key: ca.crt}]}}]}}]") => "admit";
        "a variable": runs(&variable("containers", "tls.key")) => FOUND;
        "an init container's": runs(&variable("initContainers", "tls.key")) => FOUND;
        "an ephemeral container's": runs(&variable("ephemeralContainers", "tls.key")) => FOUND;
        "a certificate in a variable": runs(&variable("containers", "ca.crt")) => "admit";
        "envFrom": runs("containers: [{envFrom: [{secretRef: {name: corp-ca, optional: true}}]}]") => FOUND;
        "a ConfigMap of that name": runs("volumes: [{configMap: {name: corp-ca}}]") => "admit";
        "a pull secret": runs("imagePullSecrets: [{name: corp-ca}]") => "admit";
        "another Secret": runs("volumes: [{secret: {secretName: password}}]") => "admit";
        "another namespace": create(pod("p", WHOLE)).under(GUARD) => "admit";
    }
    assert_eq!(
        runs(&variable("initContainers", "tls.key")).says(),
        "[key-mounted] spec.initContainers[0].env[0]: gives tls.key of corp-ca (corporate CA) to \
         ServiceAccount/pki/default, which is no reader; take only the certificate, or add the account to readers"
    );
}

#[test]
fn every_kind_with_a_template_counts() {
    let template = json!({"spec": in_pki(WHOLE)["spec"]});
    for (version, kind, path) in [
        ("v1", "PodTemplate", "template"),
        ("v1", "ReplicationController", "spec.template"),
        ("apps/v1", "Deployment", "spec.template"),
        ("apps/v1", "ReplicaSet", "spec.template"),
        ("apps/v1", "StatefulSet", "spec.template"),
        ("apps/v1", "DaemonSet", "spec.template"),
        ("batch/v1", "Job", "spec.template"),
        ("batch/v1", "CronJob", "spec.jobTemplate.spec.template"),
    ] {
        let empty = object(version, kind, "w").within("pki");
        assert_eq!(create(empty.clone()).under(GUARD).outcome(), "admit", "{kind}");
        let said =
            create(empty.set(&path.split('.').collect::<Vec<_>>(), template.clone())).under(GUARD).says();
        assert!(said.starts_with(&format!("[key-mounted] {path}.spec.volumes[0]: ")), "{kind}: {said}");
    }
}

#[test]
fn readers_and_trusted_accounts_may_mount() {
    let with = |fields: &str| runs(&format!("{WHOLE}\n{fields}"));
    let items_of = |spec: &str, items: &str| runs(spec).under(&format!("custody: [{items}]"));
    let item = |more: &str| format!("{{name: a, namespaces: [pki], names: [corp-ca], {more}}}");
    table! {
        "a reader": with("serviceAccountName: signer") => "admit";
        "by the deprecated field": with("serviceAccount: signer") => "admit";
        "which the newer one overrides": with("serviceAccount: signer\nserviceAccountName: other") => FOUND;
        "a trusted account": with("serviceAccountName: backup") => "admit";
        "trusted by its user name": runs(WHOLE).under("trusted: ['User/system:serviceaccount:pki:def*']") => "admit";
        "trusted by its group": runs(WHOLE).under("trusted: ['Group/system:serviceaccounts:pki']") => "admit";
        "all users and groups are not all accounts": runs(WHOLE).under("trusted: ['User/*', 'Group/*']") => FOUND;
        "the default readers": items_of(WHOLE, &item("")) => "admit";
        "no readers": items_of(WHOLE, &item("readers: []")) => FOUND;
        "an excluded reader": items_of(WHOLE, &item("readers: ['ServiceAccount/pki/*', '!ServiceAccount/pki/default']")) => FOUND;
        "a second item adds a reader": items_of(WHOLE, &[item("readers: []"), item("readers: [ServiceAccount/pki/default]")].join(",")) => "admit";
        "but not the default ones": items_of(WHOLE, &[item("readers: []"), item("")].join(",")) => FOUND;
        "other public fields": items_of(&items("root.pem"), &item("readers: [], publicFields: [root.pem]")) => "admit";
        "which replace the default": items_of(&items("ca.crt"), &item("readers: [], publicFields: [root.pem]")) => FOUND;
        "kube-system": create(pod("p", WHOLE).within("kube-system")).under("custody: [{name: a, namespaces: ['*'], names: ['*'], readers: []}]") => "admit";
    }
}

#[test]
fn an_update_answers_only_for_what_it_adds() {
    let change = |old: &str, new: &str| {
        update(in_pki(old), in_pki(new)).under(GUARD).under("rules: {key-mounted: deny}")
    };
    let mut debugging = change("{}", &variable("ephemeralContainers", "tls.key"));
    debugging.request["subResource"] = "ephemeralcontainers".into();
    table! {
        "a new image": change(WHOLE, &format!("{WHOLE}\ncontainers: [{{name: app, image: newer}}]")) => "admit";
        "less than before": change(WHOLE, &items("tls.key")) => "admit";
        "a certificate more": change(&items("tls.key"), &items("tls.key ca.crt")) => "admit";
        "a key more": change(&items("tls.key"), &items("tls.key ca.key")) => "deny key-mounted";
        "everything": change(&items("tls.key"), WHOLE) => "deny key-mounted";
        "no longer as a reader": change(&format!("{WHOLE}\nserviceAccountName: signer"), WHOLE) => "deny key-mounted";
        "an ephemeral container": debugging => "deny key-mounted";
    }
}

#[test]
fn a_pod_that_cannot_be_read_is_admitted_and_said_to_be_unchecked() {
    for spec in
        ["volumes: hunter2", "containers: [{env: [{valueFrom: hunter2}]}]", "serviceAccountName: [hunter2]"]
    {
        assert_eq!(runs(spec).outcome(), "warn unchecked", "{spec}");
        assert!(!runs(spec).says().contains("hunter2"));
    }
    assert_eq!(
        runs("{volumes: null, containers: [{env: null, envFrom: [{secretRef: null}]}]}").outcome(),
        "admit"
    );
}

#[test]
fn padding_hides_no_mount() {
    let names: Vec<_> = (0..400).map(|n| format!("*-{n}-ca")).collect();
    let settings = json!({"custody": [{"name": "a", "namespaces": ["pki"], "names": names, "readers": []}]});
    let mut volumes = vec![json!({"secret": {"secretName": "a".repeat(250)}}); 400];
    volumes.push(json!({"secret": {"secretName": "corp-7-ca"}}));
    let said = runs(&json!({"volumes": volumes}).to_string()).under(&settings.to_string()).says();
    assert!(said.starts_with("[key-mounted]") && said.contains("too many Secrets"), "{said}");
}
