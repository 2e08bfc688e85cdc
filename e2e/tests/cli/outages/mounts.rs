//! `frozen-mount`.

use pki_contract_e2e::objects::pod;

use super::*;

const FROZEN: [&str; 1] = ["frozen-mount Deployment/app"];

fn app(list: &str, container: &str) -> Value {
    mounting("app", "web").set(&["spec", "template", "spec", list], json!([yaml(container)]))
}

fn sub_path(key: &str) -> String {
    format!("volumeMounts: [{{name: v, subPath: {key}}}]")
}

fn renewed() -> Vec<Value> {
    with(&local(&CA), issued("web", &leaf("web.example.org", &CA), &CA))
}

#[test]
fn a_renewed_certificate_must_be_mounted_as_a_folder() {
    for (container, is_frozen) in [
        ("volumeMounts: [{name: v}]".into(), false),
        (sub_path("tls.crt"), true),
        ("volumeMounts: [{name: other, subPath: tls.crt}]".into(), false),
        ("env: [{name: CRT, valueFrom: {secretKeyRef: {name: web, key: tls.crt}}}]".into(), true),
        ("envFrom: [{secretRef: {name: web}}]".into(), true),
        // Nothing renews that CA.
        (sub_path("ca.crt"), false),
    ] {
        let found = found(&with(&renewed(), [app("containers", &container)]));
        assert_eq!(found, FROZEN[..usize::from(is_frozen)], "{container}");
    }
}

#[test]
fn a_sub_path_is_followed_through_the_volumes_items() {
    let source = yaml("[{name: v, secret: {secretName: web, items: [{key: tls.crt, path: certs/web.pem}]}}]");
    for path in ["certs/web.pem", "certs"] {
        let renamed = app("containers", &sub_path(path)).with("/spec/template/spec/volumes", source.clone());
        assert_eq!(found(&with(&renewed(), [renamed])), FROZEN, "{path}");
    }
}

#[test]
fn what_is_never_renewed_or_is_restarted_anyway_passes() {
    let frozen = app("containers", &sub_path("tls.crt"));
    assert_eq!(found(&[tls("web", &leaf("web.example.org", &CA)), frozen.clone()]), NONE);
    for passing in [
        frozen.clone().annotate("reloader.stakater.com/auto", "true"),
        frozen.with("/apiVersion", "batch/v1").with("/kind", "Job"),
        app("initContainers", &sub_path("tls.crt")),
    ] {
        assert_eq!(found(&with(&renewed(), [passing])), NONE);
    }
    let sidecar = app("initContainers", &format!("{}\nrestartPolicy: Always", sub_path("tls.crt")));
    assert_eq!(found(&with(&renewed(), [sidecar])), FROZEN);
}

#[test]
fn a_deployment_stands_for_its_pods() {
    let frozen = app("containers", &sub_path("tls.crt"));
    let owned = |object: Value, kind: &str| {
        object.with("/metadata/ownerReferences", json!([{"kind": kind, "name": "app"}]))
    };
    let set = owned(frozen.clone().with("/kind", "ReplicaSet"), "Deployment");
    let running =
        owned(pod("app-x", "{}").with("/spec", frozen["spec"]["template"]["spec"].clone()), "ReplicaSet");
    assert_eq!(found(&with(&renewed(), [frozen, set.clone(), running])), FROZEN);
    let mended = [mounting("app", "web"), set.with("/spec/replicas", 0)];
    assert_eq!(found(&with(&renewed(), mended)), NONE);
}

#[test]
fn an_operator_restarts_its_own_pods() {
    let owned =
        |object: Value| object.with("/metadata/ownerReferences", json!([{"kind": "Database", "name": "a"}]));
    let (secret, frozen) =
        (owned(tls("web", &leaf("web.example.org", &CA))), app("containers", &sub_path("tls.crt")));
    assert_eq!(found(&[secret.clone(), frozen.clone()]), FROZEN);
    assert_eq!(found(&[secret, owned(frozen)]), NONE);
}
