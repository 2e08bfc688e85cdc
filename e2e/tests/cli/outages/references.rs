//! `missing-reference`.

use pki_contract_e2e::objects::secret;

use super::*;

const HOST: &str = "a.example.org";
const INGRESS: [&str; 1] = ["missing-reference Ingress/web"];

#[test]
fn an_absent_secret_counts_in_a_whole_input_or_beside_its_near_miss() {
    let served = [ingress(HOST, "web")];
    assert_eq!((found(&served), found_in_whole(&served)), (vec![], INGRESS.map(String::from).to_vec()));
    let elsewhere = |name| tls("web", &leaf(name, &CA)).within("edge");
    assert_eq!(only_finding(&with(&served, [elsewhere(HOST)]))["related"][0]["namespace"], "edge");

    let to_be_copied = elsewhere(HOST).annotate("replicator.v1.mittwald.de/replicate-to", "tenant-acme");
    for look_alike in [elsewhere("other.example.org"), elsewhere(HOST).within(""), to_be_copied] {
        assert_eq!(found(&with(&served, [look_alike])), NONE);
    }
    assert_eq!(found(&[ingress(HOST, "web").within(""), elsewhere(HOST)]), NONE);
}

#[test]
fn what_a_controller_will_write_is_not_missing() {
    let acme = issuer("acme", "acme: {privateKeySecretRef: {name: account}}");
    let annotated = ingress(HOST, "web").annotate("cert-manager.io/issuer", "acme");
    assert_eq!(found_in_whole(&[acme.clone(), annotated]), NONE);
    for writer in [
        order("web", "Issuer/acme", &format!("dnsNames: [{HOST}]")),
        order("web", "AWSPCAIssuer/unread", &format!("dnsNames: [{HOST}]")),
        object("external-secrets.io/v1", "ExternalSecret", "pull").with("/spec/target/name", "web"),
        object("bitnami.com/v1alpha1", "SealedSecret", "web"),
    ] {
        assert_eq!(found_in_whole(&[acme.clone(), ingress(HOST, "web"), writer]), NONE);
    }
}

#[test]
fn an_issuer_of_another_kind_namespace_or_spelling_is_a_near_miss() {
    let own = |name| issuer(name, "selfSigned: {}");
    let shared = |name| own(name).with("/kind", "ClusterIssuer").within("");
    for (reference, present, is_missing) in [
        ("Issuer/corp", own("corp"), false),
        ("Issuer/corp", shared("corp"), true),
        ("ClusterIssuer/corp", own("corp"), true),
        ("Issuer/corp", own("corp").within("other"), true),
        ("Issuer/corp", own("corp").within(""), false),
        ("ClusterIssuer/letsencrypt-prodd", shared("letsencrypt-prod"), true),
        ("ClusterIssuer/letsencrypt-prod", shared("letsencrypt-staging"), false),
        ("ClusterIssuer/corp-a", shared("corp-b"), false),
        ("ClusterIssuer/vault2", shared("vault1"), false),
    ] {
        let found = found(&[order("web", reference, "dnsNames: [a.example.org]"), present]);
        assert_eq!(
            found,
            Vec::from_iter(is_missing.then_some("missing-reference Certificate/web")),
            "{reference}"
        );
    }
    let finding =
        only_finding(&[ingress(HOST, "web").annotate("cert-manager.io/issuer", "corp"), shared("corp")]);
    assert_eq!(finding["field"], "metadata.annotations.cert-manager.io/issuer");
}

#[test]
fn an_issuer_needs_its_ca_and_its_credentials() {
    let missing = ["missing-reference Issuer/local"];
    let [local, ca] = local(&CA);
    assert_eq!(found(&[local.clone(), ca.within("other")]), missing);
    assert_eq!(found(&[local, secret("ca", &[("ca.crt", &CA.crt), ("ca.key", &CA.key)])]), missing);
    let solver = issuer(
        "local",
        "acme: {solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: token, key: t}}}}]}",
    );
    assert_eq!(found_in_whole(std::slice::from_ref(&solver)), missing);
    assert_eq!(found_in_whole(&[solver, secret("token", &[("t", &"x")])]), NONE);
}

#[test]
fn the_injector_needs_the_certificates_name_and_not_its_secrets() {
    let hook = webhook("", "{}").annotate("cert-manager.io/inject-ca-from", "tenant-acme/tls");
    let named =
        |name| certificate("tls", "Issuer/self", &format!("dnsNames: [{GATE}]")).with("/metadata/name", name);
    assert_eq!(
        found(&[hook.clone(), named("serving")]),
        ["missing-reference ValidatingWebhookConfiguration/gate"]
    );
    assert_eq!(found(&[hook, named("tls")]), NONE);
}

#[test]
fn a_listener_needs_a_grant_for_another_namespaces_secret() {
    let front = gateway(HOST, "[{name: web, namespace: certs}]");
    let secret = tls("web", &leaf(HOST, &CA)).within("certs");
    let grant = |kind: &str, to: &str| {
        let from = json!([{"group": "gateway.networking.k8s.io", "kind": kind, "namespace": "tenant-acme"}]);
        let grant = object("gateway.networking.k8s.io/v1beta1", "ReferenceGrant", "front").within("certs");
        grant.with("/spec", json!({"from": from, "to": [yaml(to)]}))
    };
    let (objects, missing) = ([front.clone(), secret.clone()], ["missing-reference Gateway/front"]);
    assert_eq!(found(&objects), NONE);
    assert_eq!(found_in_whole(&objects), missing);
    let any = "{group: '', kind: Secret}";
    for to in [any, "{group: '', kind: Secret, name: web}"] {
        assert_eq!(found_in_whole(&with(&objects, [grant("Gateway", to)])), NONE);
    }
    for near in [
        grant("Gateway", "{group: '', kind: Secret, name: other}"),
        grant("Gateway", any).within("tenant-acme"),
    ] {
        assert_eq!(found(&with(&objects, [near])), missing);
    }
    let set = [front.with("/kind", "ListenerSet"), secret];
    assert_eq!(found(&with(&set, [grant("Gateway", any)])), ["missing-reference ListenerSet/front"]);
    assert_eq!(found_in_whole(&with(&set, [grant("ListenerSet", any)])), NONE);
}

#[test]
fn a_pod_needs_each_field_that_it_lists_unless_the_volume_is_optional() {
    let app = |key: &str, optional: bool| {
        let source =
            json!({"secretName": "web", "optional": optional, "items": [{"key": key, "path": "file"}]});
        mounting("app", "web").with("/spec/template/spec/volumes", json!([{"name": "v", "secret": source}]))
    };
    let web = [tls("web", &leaf(HOST, &CA))];
    assert_eq!(found(&with(&web, [app("ca.crt", false)])), ["missing-reference Deployment/app"]);
    assert_eq!(found(&with(&web, [app("ca.crt", true), app("tls.crt", false)])), NONE);
    let with_store =
        order("web", "Issuer/acme", &format!("{{dnsNames: [{HOST}], keystores: {{jks: {{create: true}}}}}}"));
    assert_eq!(found(&with(&web, [app("keystore.jks", false), with_store])), NONE);
}
