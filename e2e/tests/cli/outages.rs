//! Will it work? The rules that join certificates with their consumers, and `impact`.

mod dates;
mod mounts;
mod names;
mod references;
mod rotation;
mod trust;

use pki_contract_e2e::objects::{Edit, certificate, deployment, object, tls, yaml};
use pki_contract_e2e::pki::{CA, Identity, Spec, b64};
use serde_json::{Value, json};

use super::cli;

const NONE: [&str; 0] = [];
/// These speak of who can get a key, and not of whether a certificate works.
const OTHER_RULES: [&str; 3] = ["not-covered", "key-reach", "key-reused"];

fn answer(objects: &[Value], settings: &str, flags: &str) -> Value {
    let line = format!("check -o json -s s{flags} -");
    let result = cli(&line, &[("s", settings.as_bytes())], json!(objects).to_string());
    let mut answer: Value = serde_json::from_str(&result.out).unwrap_or_else(|_| panic!("{result:?}"));
    let findings = answer["findings"].as_array_mut().unwrap();
    findings.retain(|finding| !OTHER_RULES.contains(&finding["rule"].as_str().unwrap()));
    answer
}

/// `rule Kind/name` for each finding, sorted.
fn lines(answer: &Value) -> Vec<String> {
    let line = |each: &Value| format!("{} {}/{}", each["rule"], each["kind"], each["name"]).replace('"', "");
    let mut lines: Vec<_> = answer["findings"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn found(objects: &[Value]) -> Vec<String> {
    lines(&answer(objects, "presets: []", ""))
}

fn found_in_whole(objects: &[Value]) -> Vec<String> {
    lines(&answer(objects, "presets: []", " --whole"))
}

#[track_caller]
fn only_finding(objects: &[Value]) -> Value {
    let answer = answer(objects, "presets: []", "");
    assert_eq!(lines(&answer).len(), 1, "{answer:#}");
    answer["findings"][0].clone()
}

fn with(objects: &[Value], more: impl IntoIterator<Item = Value>) -> Vec<Value> {
    objects.iter().cloned().chain(more).collect()
}

/// One of several CAs with the same name.
fn root(seed: u64) -> Identity {
    Spec { seed, ..Spec::ca("root") }.self_signed()
}

fn leaf(name: &str, authority: &Identity) -> Identity {
    Spec { alt_names: &[name], ..Spec::leaf(name) }.signed_by(authority)
}

fn config_map(name: &str, roots: &[&Identity]) -> Value {
    let pem: String = roots.iter().map(|root| &*root.crt).collect();
    object("v1", "ConfigMap", name).set(&["data", "ca.crt"], pem)
}

fn issuer(name: &str, spec: &str) -> Value {
    object("cert-manager.io/v1", "Issuer", name).with("/spec", yaml(spec))
}

/// A Certificate named as its Secret.
fn order(name: &str, issuer: &str, spec: &str) -> Value {
    certificate(name, issuer, spec).with("/metadata/name", name)
}

/// The Secret as cert-manager writes it for `Issuer/local`.
fn written(name: &str, identity: &Identity, root: &Identity) -> Value {
    let secret = tls(name, identity).field("ca.crt", &root.crt);
    secret.annotate("cert-manager.io/certificate-name", name).annotate("cert-manager.io/issuer-name", "local")
}

fn issued(name: &str, identity: &Identity, root: &Identity) -> [Value; 2] {
    [order(name, "Issuer/local", &format!("dnsNames: [{name}.example.org]")), written(name, identity, root)]
}

/// `Issuer/local`, which signs with the Secret `ca`.
fn local(authority: &Identity) -> [Value; 2] {
    [issuer("local", "ca: {secretName: ca}"), tls("ca", authority)]
}

fn ingress(host: &str, secret: &str) -> Value {
    let spec = json!({"tls": [{"hosts": [host], "secretName": secret}], "rules": [{"host": host}]});
    object("networking.k8s.io/v1", "Ingress", "web").with("/spec", spec)
}

/// `references` is a list in YAML.
fn gateway(host: &str, references: &str) -> Value {
    let listener =
        json!({"protocol": "HTTPS", "hostname": host, "tls": {"certificateRefs": yaml(references)}});
    object("gateway.networking.k8s.io/v1", "Gateway", "front").with("/spec/listeners", json!([listener]))
}

fn mounting(name: &str, secret: &str) -> Value {
    deployment(name, &format!("volumes: [{{name: v, secret: {{secretName: {secret}}}}}]"))
}

/// A trust-manager Bundle. `sources` is a list in YAML.
fn bundle(sources: &str) -> Value {
    object("trust.cert-manager.io/v1alpha1", "Bundle", "roots")
        .with("/spec/sources", yaml(sources))
        .within("")
}

fn bundle_copy(namespace: &str, roots: &[&Identity]) -> Value {
    config_map("roots", roots).label("trust.cert-manager.io/bundle", "roots").within(namespace)
}

const GATE: &str = "gate.tenant-acme.svc";

/// `more` is YAML for the one webhook's other fields.
fn webhook(ca_bundle: &str, more: &str) -> Value {
    let client = json!({"service": {"namespace": "tenant-acme", "name": "gate"}, "caBundle": b64(ca_bundle)});
    let hooks = json!([yaml(more).with("/clientConfig", client)]);
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "gate")
        .with("/webhooks", hooks)
        .within("")
}

/// The Service `gate`, and the workload behind it that mounts the Secret `tls`.
fn gate() -> [Value; 2] {
    [object("v1", "Service", "gate").with("/spec/selector/app", "gate"), mounting("gate", "tls")]
}

fn sound_gate() -> Vec<Value> {
    with(&gate(), [tls("tls", &leaf(GATE, &CA))])
}

#[test]
fn a_malformed_consumer_is_unchecked_and_stops_nothing() {
    let objects = [
        ingress("a.example.org", "web").with("/spec/tls", "yes"),
        gateway("a.example.org", "{name: web}"),
        webhook(&CA.crt, "rules: 7"),
        webhook("not a certificate", "{}").with("/metadata/name", "other"),
        bundle("7"),
        mounting("app", "web").with("/spec/template/spec/volumes", "none"),
        config_map("old", &[&Spec::ca("old").days(-9, -1).self_signed()]),
    ];
    let expected = [
        "expired ConfigMap/old",
        "unchecked Bundle/roots",
        "unchecked Deployment/app",
        "unchecked Gateway/front",
        "unchecked Ingress/web",
        "unchecked ValidatingWebhookConfiguration/gate",
        "unchecked ValidatingWebhookConfiguration/other",
    ];
    assert_eq!(found(&objects), expected);
}

#[test]
fn the_summary_counts_the_consumers_that_could_not_be_checked() {
    let count = |objects: &[Value]| {
        let lines = answer(objects, "presets: []", "")["summary"]["notChecked"].as_array().unwrap().clone();
        lines.iter().find(|line| line["what"] == "consumers").map(|line| line["count"].clone())
    };
    let consumers = [webhook(&CA.crt, "{}"), ingress(GATE, "tls")];
    assert_eq!(count(&consumers), Some(json!(2)));
    assert_eq!(count(&with(&consumers, sound_gate())), None);
}

#[test]
fn the_order_of_the_input_does_not_show() {
    let (old, new) = (root(1), root(2));
    let mut objects = with(&sound_gate(), local(&new));
    objects.extend(["a", "b"].iter().flat_map(|name| issued(name, &leaf(name, &old), &old)));
    objects.extend(["a", "b"].map(|namespace| bundle_copy(namespace, &[&old])));
    objects.extend([webhook(&old.crt, "{}"), ingress("c.example.org", "a"), tls("ca", &root(3))]);
    let forwards = answer(&objects, "presets: []", " --whole");
    assert_eq!(lines(&forwards).len(), 5, "{forwards:#}");
    objects.reverse();
    assert_eq!(answer(&objects, "presets: []", " --whole"), forwards);
}
