//! `helm install` on a real API server, which tells Helm what kinds it has.

use pki_contract_e2e::control_plane::ControlPlane;
use pki_contract_e2e::objects::{Edit, object, yaml};
use pki_contract_e2e::process::{Finished, eventually, program, run};
use pki_contract_e2e::project;

use crate::chart::{every_option, items, render};

const SCANNER: &str = "system:serviceaccount:kubewarden:audit-scanner";

const MODULE: &str = "--set module=file:///policy.wasm";

fn helm(plane: &ControlPlane, options: &str, values: &str) -> Finished {
    let mut helm = program(
        plane.folder.path(),
        &format!("helm upgrade --install pki-contract -n kubewarden {options} -f -"),
    );
    helm.env("KUBECONFIG", plane.kubeconfig("installer", &["system:masters"]));
    run(helm.arg(project("deploy/chart")), values)
}

/// Returns the install notes.
fn install(plane: &ControlPlane, values: &str) -> String {
    helm(plane, MODULE, values).ok()
}

/// What Kubewarden's scanner does with each policy's rules, by `internal/audit-scanner/policies/client.go`.
/// It would drop a policy for a resource that does not exist, and a resource that it may not list.
fn audited(plane: &ControlPlane) -> Vec<String> {
    let scanner = plane.kubeconfig(SCANNER, &[]);
    let policies = plane.api.get("/apis/policies.kubewarden.io/v1/clusteradmissionpolicies").ok();
    let specs = items(&policies["items"]).map(|policy| &policy["spec"]);
    let mut resources = Vec::new();
    for rule in specs.filter(|spec| spec["backgroundAudit"] == true).flat_map(|spec| items(&spec["rules"])) {
        if rule["apiVersions"][0] != "*" && items(&rule["operations"]).any(|operation| operation == "CREATE")
        {
            let [resource, version, group] =
                ["resources", "apiVersions", "apiGroups"].map(|field| rule[field][0].as_str().unwrap());
            resources.push((resource.to_owned(), format!("{resource}.{version}.{group}")));
        }
    }
    let (names, in_full): (Vec<_>, Vec<_>) = resources.into_iter().unzip();
    let mut list = program(plane.folder.path(), &format!("kubectl get -A {}", in_full.join(",")));
    list.env("KUBECONFIG", scanner);
    assert!(eventually(|| run(&mut list, "").status == 0), "{}", run(&mut list, "").err);
    names
}

#[track_caller]
fn assert_says(notes: &str, lines: &[&str]) {
    for line in lines {
        assert!(notes.contains(line), "no `{line}` in {notes}");
    }
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and helm: make test-scope"]
fn the_audit_and_the_notes_follow_the_clusters_kinds() {
    let plane = ControlPlane::start();
    plane.define("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", "Cluster");
    plane.kubectl("delete crd certificates.cert-manager.io").ok();
    assert!(eventually(|| !plane.api.get("/apis/cert-manager.io/v1").is_ok()));

    let notes = install(&plane, "{settings: {lookups: true}, auditScanner: {listSecrets: true}}");
    assert_eq!(audited(&plane)[..4], ["applicationdefinitions", "roles", "secrets", "configmaps"]);
    assert_says(
        &notes,
        &[
            "DENIES",
            "It watches: ApplicationDefinition, Certificate, CertificateRequest, Role, Secret.",
            "Namespaces: kube-system, kubewarden, and any with the label cozystack.io/system=true.",
            "TenantProjection, which the cluster lacks",
            "may now read: ApplicationDefinition.",
            "until this release is upgraded: Certificate, CertificateRequest.",
        ],
    );

    plane.define("cert-manager.io/v1", "Certificate", "Namespaced");
    plane.define("cert-manager.io/v1", "CertificateRequest", "Namespaced");
    plane.define("internal.cozystack.io/v1alpha1", "TenantProjection", "Namespaced");
    let settings = "{presets: [cozystack, cilium], lookups: true, warnOnly: true, rules: {key-away: deny}}";
    let notes = install(&plane, &format!("{{settings: {settings}, auditScanner: {{listSecrets: true}}}}"));
    let audited = audited(&plane);
    for resource in
        ["certificates", "certificaterequests", "tenantprojections", "pods", "clusterrolebindings"]
    {
        assert!(audited.contains(&resource.to_owned()), "{audited:?}");
    }
    assert_says(
        &notes,
        &[
            "only warns, except for: key-away.",
            "The guard fails open",
            "in kube-system, though it is the home of cilium-ca.",
            "EVERY SECRET in the cluster.\n  Other policies on this shared server can use that right.",
        ],
    );
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and helm: make test-scope"]
fn helm_refuses_what_would_stop_the_server_or_drop_the_contract() {
    let plane = ControlPlane::start();
    plane.define("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", "Cluster");
    plane.define("policies.kubewarden.io/v1", "PolicyServer", "Cluster");
    let run_server = |tag: &str| {
        let server = object("policies.kubewarden.io/v1", "PolicyServer", "default").within("");
        plane
            .api
            .apply(&server.with("/spec/image", format!("registry.example:5000/policy-server:{tag}")))
            .ok();
    };
    let refuses = |options: &str, reason: &str| {
        let result = helm(&plane, options, "{}");
        assert!(result.status != 0 && result.err.contains(reason), "{options}: {}", result.err);
    };

    run_server("v1.32.1");
    refuses(MODULE, "needs 1.33.0 or later");
    run_server("v1.33.0-rc1");
    refuses("", "module: is the placeholder");
    install(&plane, "settings: {presets: [flux]}");
    refuses("--set settings.warnOnly=true", "--reset-then-reuse-values");
    refuses(&format!("{MODULE} --set settings.warnOnly=true"), "would drop the installed contract (presets)");
    refuses("--reset-then-reuse-values --set policyServer.name=other", "lets none move");
    helm(&plane, "--reset-then-reuse-values --set settings.warnOnly=true", "{}").ok();
    let gate =
        plane.api.get("/apis/policies.kubewarden.io/v1/clusteradmissionpolicies/pki-contract-gate").ok();
    assert_eq!(gate["spec"]["settings"], yaml("{presets: [flux], warnOnly: true, phase: validate}"));
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and helm: make test-scope"]
fn kubewardens_own_definitions_take_every_field() {
    let Ok(definitions) = std::env::var("KUBEWARDEN_CRDS") else {
        return eprintln!(
            "SKIPPED: the chart against Kubewarden's CRDs; set KUBEWARDEN_CRDS to their folder"
        );
    };
    let plane = ControlPlane::start();
    plane.kubectl(&format!("create -f {definitions}")).ok();
    assert!(eventually(|| plane.kubectl("get clusteradmissionpolicies,policyservers").status == 0));
    for object in render(&every_option()) {
        plane.send("apply --server-side --validate=strict --dry-run=server -f -", &object).ok();
    }
}
