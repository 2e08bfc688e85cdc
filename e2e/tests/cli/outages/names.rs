//! `wrong-name`, and `name-claimed` for hosts that are served.

use pki_contract_e2e::pki::OTHER_CA;

use super::*;

#[test]
fn an_ingress_needs_a_certificate_for_its_host() {
    for (name, host, is_wrong) in [
        ("a.example.org", "a.example.org", false),
        ("A.Example.org", "a.example.org", false),
        ("a.example.org", "b.example.org", true),
        ("*.example.org", "a.example.org", false),
        ("*.example.org", "a.b.example.org", true),
        ("*.example.org", "example.org", true),
        ("*.example.org", "*.example.org", false),
        ("a.example.org", "*.example.org", false),
        ("a.example.net", "*.example.org", true),
        ("a.example.org", "b.${DOMAIN}", false),
    ] {
        let found = found(&[tls("web", &leaf(name, &CA)), ingress(host, "web")]);
        assert_eq!(found, Vec::from_iter(is_wrong.then_some("wrong-name Ingress/web")), "{name} {host}");
    }
}

#[test]
fn the_finding_names_the_host_and_the_secret() {
    let finding =
        only_finding(&[tls("web", &leaf("a.example.org", &CA)), gateway("b.example.org", "[{name: web}]")]);
    let parts = [&finding["field"], &finding["about"]["name"], &finding["related"][0]["name"]];
    assert_eq!(parts, ["spec.listeners[0].hostname", "b.example.org", "web"]);
}

#[test]
fn any_certificate_of_a_listener_will_do_and_an_unknown_one_may() {
    let secrets = [tls("a", &leaf("a.example.org", &CA)), tls("b", &leaf("b.example.org", &CA))];
    for references in
        ["[{name: a}, {name: b}]", "[{name: a}, {name: absent}]", "[{name: a}, {kind: Vault, name: b}]"]
    {
        assert_eq!(found(&with(&secrets, [gateway("b.example.org", references)])), NONE, "{references}");
    }
    let passed_on =
        ingress("b.example.org", "a").annotate("nginx.ingress.kubernetes.io/ssl-passthrough", "true");
    assert_eq!(found(&with(&secrets, [passed_on])), NONE);
}

#[test]
fn some_rule_of_an_ingress_must_have_a_use_for_its_certificate() {
    let routing = |rules: &str| {
        found(&[
            tls("web", &leaf("a.example.org", &CA)),
            ingress("a.example.org", "web").with("/spec/rules", yaml(rules)),
        ])
    };
    assert_eq!(routing("[{host: b.example.org}]"), ["wrong-name Ingress/web"]);
    for rules in ["[{host: b.example.org}, {host: a.example.org}]", "[{host: b.example.org}, {}]", "[]"] {
        assert_eq!(routing(rules), NONE, "{rules}");
    }
}

#[test]
fn the_certificates_names_count_where_cert_manager_writes_the_secret() {
    let served = [ingress("b.example.org", "web")];
    let asking = |spec: &str| order("web", "ClusterIssuer/acme", spec);
    assert_eq!(found(&with(&served, [asking("dnsNames: [a.example.org]")])), ["wrong-name Ingress/web"]);
    for spec in ["dnsNames: [b.example.org]", "commonName: b.example.org", "dnsNames: ['b.${DOMAIN}']"] {
        assert_eq!(
            found(&with(&served, [asking(spec), tls("web", &leaf("a.example.org", &CA))])),
            NONE,
            "{spec}"
        );
    }
    let dropped = [asking("dnsNames: [a.example.org]"), tls("web", &leaf("b.example.org", &CA))];
    assert_eq!(found(&with(&served, dropped)), ["wrong-name Ingress/web"]);
}

#[test]
fn of_two_secrets_with_one_name_either_may_fit() {
    let [a, b] = ["a.example.org", "b.example.org"].map(|name| tls("web", &leaf(name, &CA)));
    assert_eq!(found(&[a, b, ingress("a.example.org", "web"), ingress("b.example.org", "web")]), NONE);
}

#[test]
fn a_webhooks_certificate_has_one_finding_however_many_call_it() {
    let callers = [webhook(&CA.crt, "{}"), webhook(&CA.crt, "{}").with("/metadata/name", "second")];
    let served =
        |name, authority| with(&with(&gate(), [tls("tls", &leaf(name, authority))]), callers.clone());
    assert_eq!(found(&served("gate.old.svc", &CA)), ["wrong-name Secret/tls"]);
    assert_eq!(found(&served("gate.tenant-acme.svc.cluster.local", &CA)), ["wrong-name Secret/tls"]);
    // A certificate for something else, beside one that is made in memory.
    assert_eq!(found(&served("metrics.example.org", &OTHER_CA)), NONE);
}

#[test]
fn an_injected_certificate_is_judged_before_it_is_issued() {
    let hook = webhook("\n", "{}").annotate("cert-manager.io/inject-ca-from", "tenant-acme/tls");
    let asking =
        |name: &str| found(&[hook.clone(), order("tls", "Issuer/self", &format!("dnsNames: ['{name}']"))]);
    assert_eq!(asking("gate.system.svc"), ["wrong-name Certificate/tls"]);
    for name in [GATE, "SERVICE_NAME.SERVICE_NAMESPACE.svc", "$(SERVICE_NAME).$(SERVICE_NAMESPACE).svc"] {
        assert_eq!(asking(name), NONE, "{name}");
    }
}

#[test]
fn a_host_that_another_namespace_serves_is_claimed() {
    let host = "pay.example.org";
    let asking = [order("web", "ClusterIssuer/corp", &format!("dnsNames: [{host}]"))];
    let theirs = [tls("own", &leaf(host, &CA)).within("pay"), ingress(host, "own").within("pay")];
    assert_eq!(found(&with(&asking, theirs)), ["name-claimed Certificate/web"]);

    let with_this_secret = gateway(host, "[{name: web, namespace: tenant-acme}]").within("edge");
    assert_eq!(found(&with(&asking, [with_this_secret])), NONE);
    let another_path = ingress(host, "").within("pay");
    assert_eq!(found(&with(&asking, [ingress(host, "web"), another_path])), NONE);
}
