use std::fs;
use std::path::{Path, PathBuf};

use pki_contract_e2e::{examples, host, project};
use serde_json::Value;

/// As `NAME: OUTCOME`.
fn outcome(review: &Path, settings: &Value) -> String {
    let response = host::validate(&examples::request(review).unwrap(), settings, &host::Cluster::default());
    format!("{}: {}", review.file_stem().unwrap().display(), host::outcome(&response))
}

#[test]
fn each_example_gets_the_verdict_that_the_docs_give() {
    let with_own_settings = |review: &PathBuf| outcome(review, &examples::settings(review).unwrap());
    let expected = [
        "admin-kubeconfig: admit",
        "educates-copier: deny copied-everywhere",
        "educates-kind-ca: admit",
        "flux-wildcard-alert: deny wildcard-namespace",
        "helm-upgrade-new-ca: deny ca-lost",
        "hypershift-own-pki: admit",
        "hypershift-wrong-signer: deny wrong-signer",
        "kafka-ca-key: deny exposed-key",
        "karmada-missing-ca: deny missing-field",
        "last-applied-key: deny exposed-key",
        "own-engine: admit",
        "postgres-trust-anchor: admit",
        "replicators-everywhere: deny copied-everywhere",
    ];
    assert_eq!(examples::all().iter().map(with_own_settings).collect::<Vec<_>>(), expected);
}

#[test]
fn each_add_on_has_an_example_that_passes_and_one_that_does_not() {
    let settings = examples::read(&project("examples/addons/settings.yaml")).unwrap();
    let files = fs::read_dir(project("examples/addons")).unwrap().map(|file| file.unwrap().path());
    let reviews = files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let mut outcomes: Vec<_> = reviews.map(|review| outcome(&review, &settings)).collect();
    outcomes.sort();
    let expected = [
        "cert-manager-debug-pod: warn key-mounted",
        "cert-manager-webhook-ca: admit",
        "cilium-ca: admit",
        "cilium-wrong-key: deny key-mismatch",
        "cloudnative-pg-ca: admit",
        "cloudnative-pg-expired-ca: warn expired",
        "cluster-api-ca: admit",
        "cluster-api-leaf-as-ca: deny wrong-role",
        "eck-ca: admit",
        "eck-key-in-public: deny exposed-key",
        "istio-leaf-as-ca: deny wrong-role",
        "istio-own-ca: admit",
        "kamaji-ca: admit",
        "kamaji-other-writer: warn wrong-writer",
        "linkerd-debug-pod: warn key-mounted",
        "linkerd-issuer: admit",
        "sealed-secrets-debug-pod: warn key-mounted",
        "sealed-secrets-key: admit",
        "strimzi-key-in-anchor: deny exposed-key anchor-shape",
        "strimzi-trust-anchor: admit",
        "webhooks-debug-pod: warn key-mounted",
        "webhooks-gatekeeper-ca: admit",
    ];
    assert_eq!(outcomes, expected);
}

#[test]
fn the_documented_exception_is_what_admits_the_ca_of_an_educates_kind_install() {
    let review = project("examples/educates-kind-ca.json");
    let mut settings = examples::settings(&review).unwrap();
    settings.as_object_mut().unwrap().remove("exceptions");
    assert_eq!(outcome(&review, &settings), "educates-kind-ca: deny ca-key-copied");

    let [page, file] = ["docs/presets.md", "examples/educates-kind-ca.settings.yaml"]
        .map(|path| fs::read_to_string(project(path)).unwrap());
    assert!(page.contains(&file), "docs/presets.md shows other settings");
}
