//! What holds with nothing said: look-ups, the record of a warning, the audit scanner, and how issuers are spelled.

use pki_contract_e2e::host;

use crate::prelude::*;

#[test]
fn roles_are_looked_up_and_nothing_else() {
    let guarding = "{presets: [], custody: [{name: corp, namespaces: [pki], names: [corp-ca]}]}";
    let role = cluster_role("reader", "[{apiGroups: [''], resources: [secrets], verbs: [get]}]");
    let ask = |write: Write| {
        let outcome = host::outcome(&write.ask("all"));
        let queries = write.cluster.queries.lock().unwrap();
        (outcome, queries.first().map(|query| query["kind"].as_str().unwrap().to_owned()))
    };
    let bound = |more: &str| {
        let mut write =
            create(cluster_role_binding("b", "ClusterRole/reader", &["Group/helpdesk"])).under(guarding);
        write.cluster.objects = vec![role.clone()];
        write.under(more)
    };
    assert_eq!(ask(bound("{}")), ("warn key-reach".into(), Some("ClusterRole".into())));
    assert_eq!(ask(bound("lookups: false")), ("admit".into(), None));
    for (lookups, expected) in [("null", "warn lookup-failed"), ("true", "deny lookup-failed")] {
        let mut write = bound(&format!("{{lookups: {lookups}, rules: {{lookup-failed: deny}}}}"));
        write.cluster.forbidden = true;
        assert_eq!(ask(write).0, expected);
    }
    let signed = "engines: [{name: e, secrets: [{role: leaf, match: {names: [db]}, signedBy: db-ca}]}]";
    assert_eq!(ask(create(tls("db", &LEAF)).under(signed)), ("admit".into(), None));
}

#[test]
fn a_warning_is_also_an_audit_annotation() {
    let response = create(tls("a", &LEAF).exposed()).under("warnOnly: true").ask("validate");
    assert!(response["warnings"][0].as_str().unwrap().starts_with("[exposed-key] "));
    assert_eq!(response["audit_annotations"], json!({"warning": response["warnings"][0]}));
}

#[test]
fn the_audit_scanner_is_denied_what_a_writer_is_warned_of() {
    let scanned =
        |write: Write| Write { request: write.request.clone().with("/resource/resource", "Secret"), ..write };
    let leak = || create(tls("a", &LEAF).exposed()).under("warnOnly: true");
    let expired = create(tls("a", &Spec::leaf("db").days(-9, -1).signed_by(&CA)));
    let excepted = "exceptions: [{rules: [exposed-key], namespaces: ['*'], reason: moving}]";
    table! {
        "under warnOnly": scanned(leak()) => "deny exposed-key";
        "a rule that warns by default": scanned(expired) => "deny expired";
        "an exception": scanned(leak().under(excepted)) => "admit";
        "a sound Secret": scanned(create(tls("a", &LEAF))) => "admit";
        "a request with no user": leak() => "warn exposed-key";
        "a user": scanned(leak()).by("alice") => "warn exposed-key";
    }
    let quarantined = scanned(leak().under("rules: {exposed-key: quarantine}"));
    assert_eq!(quarantined.ask("mutate")["accepted"], true);
}

#[test]
fn an_issuer_may_be_spelled_as_kubectl_takes_it() {
    let asking = |globs: &str| {
        create(certificate("a", "ClusterIssuer/corp", "isCA: true")).under(&format!(
            "{{presets: [], certificates: [{{match: {{issuers: [{globs}]}}, allow: {{isCA: false}}}}]}}"
        ))
    };
    let allowing = |object: Value, globs: &str| {
        create(object).under(&format!("{{presets: [], certificates: [{{allow: {{issuers: [{globs}]}}}}]}}"))
    };
    let foreign = certificate("a", "clusterissuer/corp", "{}").with("/spec/issuerRef/group", "example.org");
    table! {
        "a name alone": asking("corp") => "deny certificate-limit";
        "a kind in lower case": asking("clusterissuer/corp") => "deny certificate-limit";
        "with its group": asking("clusterissuer.cert-manager.io/corp") => "deny certificate-limit";
        "a glob over both": asking("'Cluster*'") => "deny certificate-limit";
        "another kind": asking("issuer/corp") => "admit";
        "another name that starts as the kind": asking("'cluster*'") => "admit";
        "excluded by name": asking("'*', '!corp'") => "admit";
        "not allowed by name": allowing(certificate("a", "ClusterIssuer/corp", "{}"), "'*', '!corp'") => "deny certificate-limit";
        "another group's namesake": allowing(foreign, "ClusterIssuer/corp") => "deny certificate-limit";
    }
}

#[test]
fn a_private_name_does_not_stall_a_controller() {
    let public = |spec: &str| certificate("web", "ClusterIssuer/letsencrypt-prod", spec);
    let owned = |spec: &str, controller: bool| {
        public(spec).with("/metadata/ownerReferences", json!([{"kind": "Ingress", "controller": controller}]))
    };
    table! {
        "with a controller": owned("dnsNames: [nas.lan]", true) => "warn wrong-tier";
        "with a mere owner": owned("dnsNames: [nas.lan]", false) => "deny wrong-tier";
        "a CA": owned("isCA: true", true) => "deny wrong-role wrong-tier";
    }
}

#[test]
fn an_edge_issuer_takes_no_secret_from_its_engine() {
    let edge = "engines: [{name: public, tier: edge, secrets: [{role: leaf, match: {issuers: [public]}}]}]";
    let asking =
        |name| create(certificate(name, "ClusterIssuer/public", "dnsNames: [example.org]")).under(edge);
    assert_eq!(asking("nats-a-tls").outcome(), "deny wrong-tier");
    assert_eq!(asking("web").labels()["pki-contract/tier"], "edge");
}

#[test]
fn short_service_names_belong_to_their_namespace() {
    let limit = "{presets: [], certificates: [{allow: {serviceNamespaces: ['{namespace}'], knownNamespaces: [shop]}}]}";
    let asking = |namespace: &str, spec: &str| {
        create(certificate("a", "ClusterIssuer/corp", spec).within(namespace)).under(limit).outcome()
    };
    for name in
        ["api.team-b", "'*.team-b'", "db-0.db.team-b", "API.Shop.", "kubernetes", "kubernetes.default"]
    {
        assert_eq!(asking("team-a", &format!("dnsNames: [{name}]")), "deny certificate-limit", "{name}");
    }
    for name in ["web", "web.team-a", "example.org", "www.example.shop", "nas.lan", "a.xn--p1ai", "10.0.0.1"]
    {
        assert_eq!(asking("team-a", &format!("dnsNames: [{name}]")), "admit", "{name}");
    }
    assert_eq!(asking("team-a", "commonName: api.team-b"), "deny certificate-limit");
    assert_eq!(asking("team-a", "{commonName: kubernetes, isCA: true}"), "admit");
    assert_eq!(asking("default", "dnsNames: [web.default]"), "admit");
    assert_eq!(asking("default", "dnsNames: [kubernetes.default.svc]"), "deny certificate-limit");
}

#[test]
fn a_template_may_not_set_the_policys_labels() {
    let spec = "{dnsNames: [a], secretTemplate: {labels: {pki-contract/owner: me}}}";
    assert_eq!(create(certificate("a", "Issuer/a", spec)).outcome(), "warn renewal-loop");
}

#[test]
fn new_terms_are_validated() {
    for (settings, path) in [
        ("optOutLabels: {'a b': c}", "optOutLabels: "),
        ("optOutLabels: {a: 'b c'}", "optOutLabels: "),
        ("renewers: [{name: a, match: {}}]", "renewers[0].match: "),
        (
            "engines: [{name: e, secrets: [{role: leaf, match: {names: [a]}, anchor: '*-ca'}]}]",
            "engines[0].secrets[0].anchor: ",
        ),
    ] {
        let error = host::validate_settings(&yaml(settings)).unwrap_err();
        assert!(error.starts_with(path), "{error}");
    }
}
