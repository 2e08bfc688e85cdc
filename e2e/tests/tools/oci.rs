use std::fs;
use std::path::Path;

use pki_contract_e2e::process::{Daemon, free_port, program, run};
use pki_contract_e2e::{module_path, project};
use serde_json::{Value, json};

pub fn registry(folder: &Path) -> Daemon {
    let port = free_port();
    let config = json!({"version": "0.1", "storage": {"filesystem": {"rootdirectory": "store"}}, "http": {"addr": format!("127.0.0.1:{port}")}});
    fs::write(folder.join("registry.yml"), config.to_string()).unwrap();
    Daemon::start(program(folder, "docker-registry serve registry.yml"), port)
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn push(folder: &Path, repository: &str) {
    let line = format!("make -o annotated-policy.wasm push REGISTRY={repository} ORAS_FLAGS=--plain-http -C");
    run(program(folder, &line).arg(project("")), "").ok();
}

/// A registry that holds the module, and the module's reference.
fn pushed(folder: &Path) -> (Daemon, String) {
    let registry = registry(folder);
    let host = format!("127.0.0.1:{}", registry.port);
    push(folder, &host);
    (registry, format!("{host}/pki-contract:v{}", env!("CARGO_PKG_VERSION")))
}

#[test]
#[ignore = "needs docker-registry and oras: make test-oci"]
fn the_same_bytes_come_back_with_kubewardens_media_types() {
    let folder = tempfile::tempdir().unwrap();
    let (_registry, reference) = pushed(folder.path());
    let oras =
        |verb| run(&mut program(folder.path(), &format!("oras {verb} --plain-http {reference}")), "").ok();
    let manifest: Value = serde_json::from_str(&oras("manifest fetch")).unwrap();
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v1+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/vnd.wasm.content.layer.v1+wasm");
    oras("pull");
    assert!(
        fs::read(folder.path().join("annotated-policy.wasm")).unwrap() == fs::read(module_path()).unwrap()
    );
}

#[test]
#[ignore = "needs docker-registry, oras and kwctl: make test-oci"]
fn kwctl_runs_it_from_the_registry() {
    let folder = tempfile::tempdir().unwrap();
    let (registry, reference) = pushed(folder.path());
    fs::write(
        folder.path().join("sources.yml"),
        format!("insecure_sources: ['127.0.0.1:{}']", registry.port),
    )
    .unwrap();
    let review = project("examples/kafka-ca-key.json");
    let response = &crate::kwctl::kwctl_run(
        folder.path(),
        "--sources-path sources.yml",
        &review,
        format!("registry://{reference}"),
    )[0];
    assert!(
        response["status"]["message"].as_str().unwrap().starts_with("[exposed-key] data.ca.key"),
        "{response}"
    );
}
