//! `untrusted-certificate`, `stale-certificate` and `webhook-deadlock`.

use pki_contract_e2e::objects::{TENANT, TENANT_CA, role_with, secret};
use pki_contract_e2e::pki::OTHER_CA;

use super::*;

const UNTRUSTED: [&str; 1] = ["untrusted-certificate ValidatingWebhookConfiguration/gate"];

#[test]
fn a_ca_bundle_must_verify_the_certificate_behind_its_service() {
    let trusting = |pem: &str| found(&with(&sound_gate(), [webhook(pem, "{}")]));
    assert_eq!(trusting(&OTHER_CA.crt), UNTRUSTED);
    for pem in [CA.crt.clone(), format!("{}{}", OTHER_CA.crt, CA.crt), leaf(GATE, &CA).crt, String::new()] {
        assert_eq!(trusting(&pem), NONE);
    }
    // In a cluster, whatever should fill it in has had its turn.
    assert_eq!(found(&with(&sound_gate(), [webhook("", "{}").with("/metadata/uid", "1")])), UNTRUSTED);
}

#[test]
fn an_api_service_and_a_conversion_webhook_are_judged_too() {
    let client = webhook(&OTHER_CA.crt, "{}")["webhooks"][0]["clientConfig"].clone();
    let api = object("apiregistration.k8s.io/v1", "APIService", "v1.example.org")
        .with("/spec", client.clone())
        .within("");
    let definition = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things.example.org")
        .with("/spec/conversion", json!({"strategy": "Webhook", "webhook": {"clientConfig": client}}))
        .within("");
    let expected = [
        "untrusted-certificate APIService/v1.example.org",
        "untrusted-certificate CustomResourceDefinition/things.example.org",
    ];
    assert_eq!(found(&with(&sound_gate(), [api.clone(), definition])), expected);
    assert_eq!(found(&with(&sound_gate(), [api.with("/spec/insecureSkipTLSVerify", true)])), NONE);
}

#[test]
fn any_candidate_that_fits_will_do() {
    let second = mounting("gate", "new").with("/metadata/name", "canary");
    let objects =
        [second, tls("new", &Spec { seed: 1, alt_names: &[GATE], ..Spec::leaf(GATE) }.signed_by(&OTHER_CA))];
    assert_eq!(found(&with(&with(&sound_gate(), objects), [webhook(&OTHER_CA.crt, "{}")])), NONE);
}

#[test]
fn the_injector_may_be_pointed_at_the_wrong_certificate() {
    let from = |name: &str| {
        webhook("", "{}").annotate("cert-manager.io/inject-ca-from-secret", &format!("tenant-acme/{name}"))
    };
    let roots =
        [("right", &*CA), ("wrong", &*OTHER_CA)].map(|(name, root)| secret(name, &[("ca.crt", &root.crt)]));
    let objects = with(&sound_gate(), roots);
    assert_eq!(found(&with(&objects, [from("wrong")])), UNTRUSTED);
    assert_eq!(found(&with(&objects, [from("right")])), NONE);
}

#[test]
fn a_bundle_that_trusts_a_neighbours_name_needs_its_key() {
    let (old, new) = (root(1), root(2));
    let beside = |more: Vec<Value>| found(&with(&[tls("ca", &new)], more));
    assert_eq!(beside(vec![config_map("trust", &[&old])]), ["untrusted-certificate ConfigMap/trust"]);
    let kubeconfig = format!("clusters:\n- cluster:\n    certificate-authority-data: {}\n", b64(&old.crt));
    assert_eq!(
        beside(vec![secret("admin", &[("value", &kubeconfig)])]),
        ["untrusted-certificate Secret/admin"]
    );

    assert_eq!(beside(vec![config_map("trust", &[&old, &new])]), NONE);
    assert_eq!(beside(vec![config_map("trust", &[&old]).within("other")]), NONE);
    // That name also belongs to another team's CA, or to the cluster's own.
    assert_eq!(beside(vec![config_map("trust", &[&old]), tls("ca", &old).within("other")]), NONE);
    assert_eq!(beside(vec![config_map("trust", &[&old]), config_map("kube-root-ca.crt", &[&old])]), NONE);
}

#[test]
fn a_certificate_is_stale_once_its_issuer_has_another_root() {
    let (old, new) = (root(1), root(2));
    let objects = with(&local(&new), issued("web", &leaf("web.example.org", &old), &old));
    let finding = only_finding(&objects);
    assert_eq!([&finding["rule"], &finding["kind"]], ["stale-certificate", "Certificate"]);
    assert!(finding["message"].as_str().unwrap().ends_with("`cmctl renew -n tenant-acme web`"));

    let [order, secret] = issued("web", &leaf("web.example.org", &old), &old);
    assert_eq!(
        found(&with(&local(&new), [order, secret.annotate("cert-manager.io/issuer-name", "former")])),
        NONE
    );
    let renewed = Spec { seed: 1, ..Spec::ca("root").days(0, 5000) }.self_signed();
    assert_eq!(found(&with(&local(&renewed), issued("web", &leaf("web.example.org", &old), &old))), NONE);
}

#[test]
fn a_new_intermediate_under_the_same_root_breaks_nothing() {
    let [old, new] = [1, 2].map(|seed| Spec { seed, ..Spec::ca("issuing") }.signed_by(&CA));
    let web = leaf("web.example.org", &old);
    let [order, secret] = issued("web", &web, &CA);
    let objects = [order, secret.field("tls.crt", web.crt + &old.crt), config_map("trust", &[&CA])];
    assert_eq!(found(&with(&local(&new), objects)), NONE);
}

#[test]
fn the_tenant_gets_an_anchor_that_verifies_its_server() {
    let settings = format!(
        "{{presets: [], exposed: [{{labels: {{{TENANT_CA}: 'true'}}}}, {{labels: {{{TENANT}: 'true'}}}}],
          engines: [{{name: db, secrets: [{{role: leaf, match: {{names: ['db-*-server']}}, anchor: 'db-*.ca'}}]}}]}}"
    );
    let judged = |flags, more: Vec<Value>| {
        lines(&answer(&with(&[tls("db-a-server", &leaf("db", &CA))], more), &settings, flags))
    };
    let hidden = |root: &Identity| secret("db-a.ca", &[("ca.crt", &root.crt)]);
    let anchor = |root| hidden(root).label(TENANT_CA, "true");
    assert_eq!(judged(" --whole", vec![anchor(&CA)]), NONE);
    assert_eq!(judged("", vec![anchor(&OTHER_CA)]), ["untrusted-certificate Secret/db-a.ca"]);
    assert_eq!(judged("", vec![]), NONE);
    assert_eq!(judged(" --whole", vec![]), ["missing-reference Secret/db-a-server"]);
    for unreached in [hidden(&CA), anchor(&CA).label(TENANT, "false")] {
        assert_eq!(judged(" --whole", vec![unreached]), ["missing-reference Secret/db-a.ca"]);
    }
    let by_name = role_with(
        "db-a",
        "[{apiGroups: [''], resources: [secrets], resourceNames: [db-a.ca], verbs: [get]}]",
    );
    assert_eq!(judged(" --whole", vec![hidden(&CA), by_name]), NONE);
}

#[test]
fn a_webhook_must_let_its_own_secret_through() {
    let rules = "rules: [{apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [UPDATE]}]";
    let not_in = |key: &str, value: &str| {
        format!(
            "namespaceSelector: {{matchExpressions: [{{key: {key}, operator: NotIn, values: [{value}]}}]}}"
        )
    };
    let namespace = object("v1", "Namespace", "tenant-acme").within("");
    for (terms, more, is_stuck) in [
        (String::new(), None, true),
        ("failurePolicy: Ignore".into(), None, false),
        ("matchConditions: [{name: a, expression: b}]".into(), None, false),
        ("objectSelector: {matchLabels: {checked: 'yes'}}".into(), None, false),
        (not_in("kubernetes.io/metadata.name", "tenant-acme"), None, false),
        (not_in("kubernetes.io/metadata.name", "kube-system"), None, true),
        (not_in("tier", "system"), None, false),
        (not_in("tier", "system"), Some(namespace.clone()), true),
        (not_in("tier", "system"), Some(namespace.label("tier", "system")), false),
    ] {
        let found =
            found(&with(&with(&sound_gate(), more), [webhook(&CA.crt, &format!("{rules}\n{terms}"))]));
        assert_eq!(
            found,
            Vec::from_iter(is_stuck.then_some("webhook-deadlock ValidatingWebhookConfiguration/gate")),
            "{terms}"
        );
    }
}

#[test]
fn a_meshs_roots_must_verify_the_ca_beside_them() {
    let (old, new) = (root(1), root(2));
    let issuing = tls("identity", &Spec::ca("identity").signed_by(&new));
    assert_eq!(
        found(&[issuing.clone(), config_map("roots", &[&old])]),
        ["untrusted-certificate ConfigMap/roots"]
    );
    // The next root may already lie there, before anything has to trust it.
    assert_eq!(found(&[issuing, config_map("roots", &[&new]), tls("next", &root(3))]), NONE);

    let published =
        ["a", "tenant-acme"].map(|namespace| config_map("istio-ca-root-cert", &[&old]).within(namespace));
    assert_eq!(
        found(&with(&published, [tls("ca", &new)])),
        ["untrusted-certificate ConfigMap/istio-ca-root-cert"]
    );
}
