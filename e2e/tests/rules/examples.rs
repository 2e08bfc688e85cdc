use pki_contract_e2e::{examples, host};

#[test]
fn each_example_gets_the_verdict_that_the_docs_give() {
    let outcome = |path: &std::path::PathBuf| {
        let response = host::validate(
            &examples::request(path).unwrap(),
            &examples::settings(path).unwrap(),
            &host::Cluster::default(),
        );
        format!("{}: {}", path.file_stem().unwrap().display(), host::outcome(&response))
    };
    let expected = [
        "admin-kubeconfig: admit",
        "educates-copier: deny copied-everywhere",
        "flux-wildcard-alert: deny wildcard-namespace",
        "hypershift-own-pki: admit",
        "hypershift-wrong-signer: deny wrong-signer",
        "kafka-ca-key: deny exposed-key",
        "karmada-missing-ca: deny missing-field",
        "last-applied-key: deny exposed-key",
        "own-engine: admit",
        "postgres-trust-anchor: admit",
        "replicators-everywhere: deny copied-everywhere",
    ];
    assert_eq!(examples::all().iter().map(outcome).collect::<Vec<_>>(), expected);
}
