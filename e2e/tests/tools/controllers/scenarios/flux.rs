//! What `who-can` says of Flux, held to Flux's own kustomize-controller and RBAC.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{env, fs, thread};

use pki_contract_e2e::api::path;
use pki_contract_e2e::objects::{Edit, object, role_binding, tls, yaml};
use pki_contract_e2e::pki::CA;
use serde_json::{Value, json};

use crate::chart::items;
use crate::controllers::is_on_path;
use crate::controllers::stack::{Stack, wait_until};

const ACCOUNT: &str = "ServiceAccount/gitops/developer";
/// Without a group of its own it would keep those that the kubeconfig impersonates.
const AS_ACCOUNT: &str =
    "kubectl --as system:serviceaccount:gitops:developer --as-group system:authenticated";
const SOURCES: &str = "source.toolkit.fluxcd.io/v1";

/// Stands in for source-controller, which would fetch this from the team's repository. Returns a source's status.
fn serve_as_artifact(stack: &Stack, manifest: &Value) -> Value {
    stack.write("manifest.yaml", manifest);
    let digest = stack.sh("tar -czf artifact.tgz manifest.yaml && sha256sum artifact.tgz");
    let archive = fs::read(stack.folder.path().join("artifact.tgz")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/artifact.tgz", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
            let head = format!("HTTP/1.0 200 OK\r\ncontent-length: {}\r\n\r\n", archive.len());
            let _ = client.write_all(&[head.as_bytes(), &archive].concat());
        }
    });
    json!({"artifact": {"url": url, "revision": "main", "digest": format!("sha256:{}", &digest[..64])}})
}

fn is_listed_by_who_can(stack: &Stack) -> bool {
    let answer = stack.sh("pki-contract who-can --cluster --secret vault/root -o json 2>/dev/null");
    let answer: Value = serde_json::from_str(&answer).unwrap();
    items(&answer["keys"][0]["access"])
        .any(|access| access["subject"] == ACCOUNT && access["way"] == "deputy")
}

pub fn edit_in_one_namespace_gives_the_key_until_the_flag_is_set(stack: &Stack) {
    let folders = (env::var("KUSTOMIZE_CONTROLLER_CONFIG"), env::var("FLUX_RBAC"));
    let ((Ok(config), Ok(rbac)), true) = (folders, is_on_path("kustomize-controller")) else {
        return eprintln!(
            "SKIPPED: the scenario flux, which needs kustomize-controller, KUSTOMIZE_CONTROLLER_CONFIG and FLUX_RBAC"
        );
    };
    ["flux-system", "gitops", "vault"].into_iter().for_each(|name| stack.add_namespace(name));
    for kind in ["Bucket", "ExternalArtifact", "GitRepository", "OCIRepository"] {
        stack.plane.define(SOURCES, kind, "Namespaced");
    }
    stack.sh(&format!(
        "set -e
        kubectl apply --server-side -f {config}/crd/bases -f {rbac}/reconciler.yaml -f {rbac}/edit.yaml
        kubectl create serviceaccount kustomize-controller -n flux-system
        kubectl apply -n flux-system -k {config}/manager
        kubectl set serviceaccount -n flux-system deployment/kustomize-controller kustomize-controller"
    ));
    stack.api.create(&tls("root", &CA).within("vault")).ok();
    stack.api.create(&role_binding("developer", "ClusterRole/edit", &[ACCOUNT]).within("gitops")).ok();

    let grant = role_binding("from-git", "ClusterRole/edit", &[ACCOUNT]).within("vault");
    let source = object(SOURCES, "GitRepository", "team")
        .within("gitops")
        .with("/status", serve_as_artifact(stack, &grant));
    stack.api.create(&source).ok();
    let kustomization = |name| {
        let spec = yaml("{interval: 1h, prune: false, sourceRef: {kind: GitRepository, name: team}}");
        let kustomization = object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name)
            .within("gitops")
            .with("/spec", spec);
        stack.write("kustomization.json", &kustomization);
        wait_until("the account may write it", || {
            stack.try_sh(&format!("{AS_ACCOUNT} create -f kustomization.json")).status == 0
        });
        kustomization
    };
    let read = format!("{AS_ACCOUNT} get secret root -n vault -o json");

    stack.assert_refuses(&read, "Forbidden");
    assert!(is_listed_by_who_can(stack));
    let first = kustomization("open");
    wait_until("the account reads the key", || stack.try_sh(&read).out.contains("tls.key"));

    stack.api.delete(&first).ok();
    let flag = r#"[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--default-service-account=default"}]"#;
    let controller = "-n flux-system deployment/kustomize-controller";
    stack.sh(&format!("kubectl patch {controller} --type json -p '{flag}' && kubectl rollout status {controller} --timeout 5m"));
    stack.api.delete(&grant).ok();
    assert!(!is_listed_by_who_can(stack));
    let second = kustomization("confined");
    wait_until("the controller is refused", || {
        stack.read(&path(&second))["status"].to_string().contains("forbidden")
    });
    stack.assert_refuses(&read, "Forbidden");
    stack.sh(&format!("kubectl delete {controller}"));
}
