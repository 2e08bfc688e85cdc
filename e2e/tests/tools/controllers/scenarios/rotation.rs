//! The command line's plan and forecast, held to what cert-manager then does.

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract_e2e::objects::{Edit, object, yaml};
use serde_json::Value;

use crate::chart::items;
use crate::controllers::cert_manager::{self, ca, issue, issuer, leaf, renew, secret_of};
use crate::controllers::kubewarden::deploy;
use crate::controllers::stack::Stack;

const HOME: &str = "rotated";
const CLIENTS: [&str; 2] = ["client-a", "client-b"];

fn text_of(secret: &Value, field: &str) -> String {
    String::from_utf8(BASE64_STANDARD.decode(secret["data"][field].as_str().unwrap()).unwrap()).unwrap()
}

fn bundle(namespace: &str, roots: &str) -> Value {
    object("v1", "ConfigMap", "roots").within(namespace).with("/data/ca.crt", roots)
}

fn pin(stack: &Stack, certificate: &str) -> String {
    stack.write("pinned.crt", certificate);
    let digest = "openssl x509 -in pinned.crt -pubkey -noout | openssl pkey -pubin -outform der | openssl dgst -sha256 -binary | base64";
    format!("sha256:{}", stack.sh(digest).trim())
}

/// OpenSSL takes every stored leaf under every stored bundle.
fn all_verify(stack: &Stack, leaves: &[Value], bundles: &[String]) -> bool {
    leaves.iter().all(|leaf| {
        stack.write("leaf.crt", text_of(&secret_of(stack, leaf), "tls.crt"));
        bundles.iter().all(|bundle| {
            stack.write("roots.crt", bundle);
            stack.try_sh("openssl verify -CAfile roots.crt leaf.crt").status == 0
        })
    })
}

fn stored_bundles(stack: &Stack) -> Vec<String> {
    let read = |namespace| {
        stack.read(&format!("/api/v1/namespaces/{namespace}/configmaps/roots"))["data"]["ca.crt"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    CLIENTS.map(read).into()
}

pub fn the_plan_for_a_new_root_causes_no_outage(stack: &Stack) {
    cert_manager::install(stack, "cert-manager");
    CLIENTS.into_iter().chain([HOME]).for_each(|name| stack.add_namespace(name));
    stack.api.create(&issuer(HOME, "self", "selfSigned: {}")).ok();
    let [old, new] = ["old-root", "new-root"].map(|name| {
        let root = ca(HOME, name, "Issuer/self");
        issue(stack, &root);
        text_of(&secret_of(stack, &root), "tls.crt")
    });
    let signer = stack.api.create(&issuer(HOME, "signer", "ca: {secretName: old-root}")).ok();
    let leaves = ["api", "web"].map(|name| leaf(HOME, name, "Issuer/signer"));
    leaves.iter().for_each(|leaf| issue(stack, leaf));
    CLIENTS.into_iter().for_each(|name| drop(stack.api.create(&bundle(name, &old)).ok()));
    the_forecast_has_cert_managers_date(stack);
    assert!(!all_verify(stack, &leaves, std::slice::from_ref(&new)), "the check cannot fail");

    deploy(
        stack,
        yaml("settings: {presets: [], rules: {ca-lost: deny, trust-dropped: deny, lossy-renewal: deny}}"),
    );
    let impact = format!(
        "pki-contract impact {} --to {} --cluster -o json 2>/dev/null",
        pin(stack, &old),
        pin(stack, &new)
    );
    let mut done = Vec::new();
    // After the last step no object has the old root, so there is no plan to ask for.
    while done.last().is_none_or(|action| action != "remove") {
        let answer = stack.try_sh(&impact);
        let plan: Value = serde_json::from_str(&answer.out).unwrap_or_else(|_| panic!("{}", answer.err));
        let Some(step) = items(&plan["steps"]).find(|step| step["done"] == false) else { break };
        let action = step["action"].as_str().unwrap().to_owned();
        assert_eq!(answer.status == 0, action == "remove", "{plan:#}");
        assert!(!done.contains(&action), "{action} stays open: {plan:#}");
        for item in items(&step["items"]).filter(|item| item["done"] == false) {
            let namespace = item["place"]["namespace"].as_str().unwrap();
            let reply = match action.as_str() {
                "trust" => stack.api.replace(&bundle(namespace, &format!("{old}{new}"))),
                "remove" if item["place"]["kind"] == "Secret" => {
                    assert_eq!(item["place"]["name"], "old-root");
                    stack.sh(&format!("kubectl delete certificate old-root -n {HOME}"));
                    let consent = format!("pki-contract/retire={}", pin(stack, &old));
                    stack.sh(&format!("kubectl annotate secret old-root -n {HOME} {consent}"));
                    stack.api.delete(&object("v1", "Secret", "old-root").within(HOME))
                }
                "remove" => stack.api.replace(&bundle(namespace, &new)),
                "switch" => {
                    assert_eq!(item["via"]["name"], signer["metadata"]["name"]);
                    stack.api.apply(&issuer(namespace, "signer", "ca: {secretName: new-root}"))
                }
                "reissue" => {
                    let leaf = leaves.iter().find(|leaf| leaf["metadata"]["name"] == item["via"]["name"]);
                    renew(stack, leaf.unwrap_or_else(|| panic!("{item}")));
                    stack.api.get("/readyz")
                }
                _ => panic!("nothing here needs {item}"),
            };
            assert!(reply.is_ok() && reply.warnings.is_empty(), "{reply:?}");
            assert!(all_verify(stack, &leaves, &stored_bundles(stack)), "after {action} of {item}");
        }
        done.push(action);
    }
    assert_eq!(done, ["trust", "switch", "reissue", "remove"]);
    assert_eq!(stored_bundles(stack), [new.clone(), new]);
}

fn the_forecast_has_cert_managers_date(stack: &Stack) {
    let mut dump: Value = serde_json::from_str(
        &stack.sh(&format!("kubectl get -o json -n {HOME} secrets,issuers,certificates")),
    )
    .unwrap();
    let mut renewal = Value::Null;
    for object in dump["items"].as_array_mut().unwrap() {
        // The command line would take the date from here.
        let status = object.as_object_mut().unwrap().remove("status");
        if object["kind"] == "Certificate" && object["metadata"]["name"] == "old-root" {
            renewal = status.unwrap()["renewalTime"].take();
        }
    }
    stack.write("dump.json", dump);
    let report: Value =
        serde_json::from_str(&stack.sh("pki-contract check -o json dump.json 2>/dev/null")).unwrap();
    let forecast = items(&report["findings"]).find(|finding| finding["rule"] == "unsafe-rotation");
    assert_eq!(forecast.unwrap_or_else(|| panic!("{report:#}"))["date"], renewal.as_str().unwrap()[..10]);
}
