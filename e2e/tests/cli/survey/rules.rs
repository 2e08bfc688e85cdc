//! The offline rules.

use pki_contract_e2e::objects::{certificate, deployment, pod, secret};
use pki_contract_e2e::pki::LEAF;

use super::*;

const NONE: [&str; 0] = [];

fn asks(namespace: &str, name: &str, host: &str) -> Value {
    let spec = format!("dnsNames: ['{host}']");
    certificate("web-tls", "ClusterIssuer/corp", &spec).with("/metadata/name", name).within(namespace)
}

fn ingress(namespace: &str, name: &str, host: &str) -> Value {
    object("networking.k8s.io/v1", "Ingress", name)
        .annotate("cert-manager.io/cluster-issuer", "corp")
        .with("/spec/tls", json!([{"hosts": [host], "secretName": "web-tls"}]))
        .within(namespace)
}

#[test]
fn a_key_in_two_namespaces_is_reused_unless_it_is_a_leafs_marked_copy() {
    let original = tls("web", &LEAF).within("a");
    let renamed = secret("other", &[("der", &LEAF.traditional_der)]).within("b");
    let both = [original.clone(), renamed.clone()];
    assert_eq!(found(&both, NO_PRESET), ["key-reused a/web data.tls.key", "key-reused b/other data.der"]);
    assert_eq!(found(&both, "rules: {key-reused: 'off'}"), NONE);
    let excepted = "exceptions: [{rules: [key-reused], namespaces: [a], reason: original}]";
    assert_eq!(found(&both, excepted), ["key-reused b/other data.der"]);
    assert_eq!(found(&[original.clone(), original.clone(), renamed.within("a")], NO_PRESET), NONE);

    let marked =
        |secret: Value| secret.within("b").annotate("reflector.v1.k8s.emberstack.com/reflects", "a/web");
    assert_eq!(found(&[original.clone(), marked(original)], NO_PRESET), NONE);
    assert_eq!(found(&[tls("ca", &CA), marked(tls("ca", &CA))], NO_PRESET).len(), 2);
}

#[test]
fn a_key_outside_a_secret_is_reported_once_at_its_field() {
    let in_env =
        pod("job", "{}").with("/spec/containers", json!([{"env": [{"name": "K", "value": LEAF.key}]}]));
    let applied = in_env.to_string();
    let in_env = in_env.annotate("kubectl.kubernetes.io/last-applied-configuration", &applied);
    assert_eq!(found(&[in_env], NO_PRESET), ["inline-key tenant-acme/job spec.containers[0].env[0].value"]);

    let release =
        object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "app").with("/spec/values/key", &*LEAF.key);
    assert_eq!(found(&[release], NO_PRESET), ["inline-key tenant-acme/app spec.values.key"]);

    let karmada = object("operator.karmada.io/v1alpha1", "Karmada", "fleet")
        .with("/spec/components/etcd/external/keyData", &*LEAF.key);
    let inline =
        check(&[&karmada], "presets: [karmada]").into_iter().filter(|line| line.starts_with("inline-key"));
    assert_eq!(inline.count(), 1);

    let bundle = config_map("bundle", "ca.crt", &LEAF.key);
    let listed = "engines: [{name: trust, configMaps: [{names: [bundle]}]}]";
    assert_eq!(found(&[bundle], listed), ["exposed-key tenant-acme/bundle data.ca.crt"]);

    let advice = "Paste your key, which starts with -----BEGIN PRIVATE KEY-----, into the form.";
    assert_eq!(
        found(&[config_map("help", "README", advice), config_map("ca", "ca.crt", &CA.crt)], NO_PRESET),
        NONE
    );
}

#[test]
fn a_guarded_key_is_away_in_any_kind_and_gets_no_second_finding() {
    let settings = run("init", &corp());
    for (copy, field) in [
        (tls("copy", &CA), "data.tls.key"),
        (config_map("copy", "key", &CA.key), "data.key"),
        (
            pod("copy", "{}").with("/spec/containers", json!([{"args": [CA.key]}])),
            "spec.containers[0].args[0]",
        ),
        (object("example.org/v1", "Widget", "copy").with("/spec/key", &*CA.key), "spec.key"),
    ] {
        let objects = [corp(), vec![copy]].concat();
        assert_eq!(found(&objects, &settings), [format!("key-away tenant-acme/copy {field}")]);
    }
}

#[test]
fn what_cannot_be_opened_is_reported_once() {
    let (settings, xz) = (run("init", &corp()), "/Td6WFoAAATm1rRGAAAAABzfRCEftvN9AQAAAAAEWVo=");
    let in_pod = pod("a", "{}").with("/spec/containers", json!([{"args": [xz]}]));
    assert_eq!(found(&[config_map("a", "v", xz)], &settings), ["unchecked tenant-acme/a data.v"]);
    assert_eq!(found(&[in_pod], &settings), ["unchecked tenant-acme/a spec.containers[0].args[0]"]);
}

#[test]
fn a_name_is_claimed_only_across_namespaces_from_one_common_issuer() {
    let first = asks("a", "web", "shop.example.org");
    assert_eq!(
        found(&[first.clone(), ingress("b", "web", "Shop.Example.org.")], NO_PRESET),
        ["name-claimed a/web spec.dnsNames[0]", "name-claimed b/web spec.tls[0].hosts[0]"]
    );
    let second = asks("b", "web", "shop.example.org");
    let by_issuer = |certificate: &Value| certificate.clone().with("/spec/issuerRef/kind", "Issuer");
    for harmless in [
        vec![first.clone(), first.clone()],
        vec![first.clone(), second.clone().with("/spec/issuerRef/name", "other")],
        vec![by_issuer(&first), by_issuer(&second)],
        vec![first, second, cluster_issuer("corp", "selfSigned: {}")],
        vec![asks("a", "web", "localhost"), asks("b", "web", "localhost")],
    ] {
        assert_eq!(found(&harmless, NO_PRESET), NONE);
    }
}

#[test]
fn two_writers_of_a_secret_conflict() {
    let (one, two) = (asks("a", "one", "a.example.org"), asks("a", "two", "b.example.org"));
    assert_eq!(
        found(&[one, two], NO_PRESET),
        ["secret-conflict a/one spec.secretName", "secret-conflict a/two spec.secretName"]
    );
    let site = ingress("a", "site", "a.example.org");
    let made = asks("a", "web-tls", "a.example.org")
        .with("/metadata/ownerReferences", json!([{"kind": "Ingress", "name": "site", "controller": true}]));
    assert_eq!(found(&[site.clone(), made, ingress("a", "twin", "a.example.org")], NO_PRESET), NONE);
    assert_eq!(found(&[site, ingress("a", "other", "b.example.org")], NO_PRESET).len(), 2);

    let issuer = object("cert-manager.io/v1", "Issuer", "local").with("/spec/ca/secretName", "own-ca");
    let writes_the_ca = |issuer_name, spec| {
        let certificate = certificate("own-ca", issuer_name, spec).with("/metadata/name", "ca");
        check(&[&issuer, &certificate], NO_PRESET)
    };
    assert_eq!(writes_the_ca("Issuer/local", "isCA: true"), ["secret-conflict ca"]);
    assert_eq!(writes_the_ca("Issuer/root", "isCA: false"), ["secret-conflict ca"]);
    assert_eq!(writes_the_ca("Issuer/root", "isCA: true"), NONE);
}

#[test]
fn an_ingress_or_a_gateway_is_held_to_the_limits_of_its_certificates() {
    let limit = "{presets: [], certificates: [{allow: {dnsNames: ['*.a.example.org'], maxDuration: 2160h}}]}";
    let long = ingress("a", "long", "www.a.example.org").annotate("cert-manager.io/duration", "9000h");
    assert_eq!(
        found(&[long], limit),
        ["certificate-limit a/long metadata.annotations.cert-manager.io/duration"]
    );
    let listener = |mode| json!({"hostname": "bank.example.org", "protocol": "TLS", "tls": {"mode": mode, "certificateRefs": [{"name": "tls"}]}});
    let gateway = object("gateway.networking.k8s.io/v1", "Gateway", "edge")
        .with("/spec/listeners", json!([listener("Passthrough"), listener("Terminate")]));
    let annotated = gateway.clone().annotate("cert-manager.io/issuer", "local");
    assert_eq!(found(&[annotated], limit), ["certificate-limit tenant-acme/edge spec.listeners[1].hostname"]);
    assert_eq!(found(&[gateway], limit), NONE);
}

#[test]
fn a_ca_is_guarded_once_it_signs_for_another_namespace() {
    let (authority, leaf) = database(1);
    let own = [tls("db-ca", &authority).within("a"), tls("db", &leaf).within("a")];
    let own = [&own[..], &reads_secrets("support", "Group/helpdesk")].concat();
    let trusted = config_map("trust", "ca.crt", &format!("{}{}", authority.crt, leaf.crt)).within("b");
    assert_eq!(found(&[own.clone(), vec![trusted]].concat(), NO_PRESET), NONE);
    let client = tls("client", &Spec::leaf("client").signed_by(&authority)).within("b");
    assert_eq!(found(&[own, vec![client]].concat(), NO_PRESET), ["key-reach /support subjects[0]"]);
}

#[test]
fn ciliums_copy_of_a_leaf_is_meant() {
    let copy =
        |identity| tls("a-web", identity).label("secretsync.cilium.io/owning-secret-name", "web").within("b");
    assert_eq!(found(&[tls("web", &LEAF).within("a"), copy(&LEAF)], NO_PRESET), NONE);
    let reused = ["key-reused a/web data.tls.key", "key-reused b/a-web data.tls.key"];
    assert_eq!(found(&[tls("web", &CA).within("a"), copy(&CA)], NO_PRESET), reused);
}

#[test]
fn annotations_are_read_as_ingress_shim_reads_them() {
    let limit = "{presets: [], certificates: [{match: {issuers: [ClusterIssuer/corp]},
        allow: {dnsNames: ['*.a.example.org'], subject: {organizations: ['Acme, Inc.']}}}]}";
    let limited = |objects: &[Value]| {
        let mut lines = found(objects, limit);
        lines.retain(|line| line.starts_with("certificate-limit"));
        lines
    };
    let of = |organizations| {
        ingress("a", "web", "www.a.example.org")
            .annotate("cert-manager.io/subject-organizations", organizations)
    };
    assert_eq!(limited(&[of("\"Acme, Inc.\"")]), NONE);
    assert_eq!(limited(&[of("Acme")]).len(), 1);

    let tls = json!({"certificateRefs": [{"name": "tls"}]});
    let listeners =
        json!([{"name": "bank", "hostname": "bank.example.org", "protocol": "HTTPS", "tls": tls}]);
    let gateway = object("gateway.networking.k8s.io/v1", "Gateway", "edge")
        .annotate("cert-manager.io/cluster-issuer", "corp")
        .annotate("cert-manager.io/ignore-tls-listeners", "other, bank")
        .with("/spec/listeners", listeners.clone());
    let set = object("gateway.networking.k8s.io/v1", "ListenerSet", "more").within("b").with(
        "/spec",
        json!({"parentRef": {"namespace": "tenant-acme", "name": "edge"}, "listeners": listeners}),
    );
    assert_eq!(
        limited(&[gateway.clone(), set.clone()]),
        ["certificate-limit b/more spec.listeners[0].hostname"]
    );
    assert_eq!(limited(&[gateway, set.annotate("cert-manager.io/issuer", "own")]), NONE);

    let legacy = ingress("a", "web", "bank.example.org")
        .with("/metadata/annotations", json!({"kubernetes.io/tls-acme": "true"}));
    let flags = "[--default-issuer-name=corp, --default-issuer-kind=ClusterIssuer]";
    let controller =
        deployment("cm", &format!("containers: [{{name: cert-manager-controller, args: {flags}}}]"));
    assert_eq!(limited(&[legacy.clone(), controller]), ["certificate-limit a/web spec.tls[0].hosts[0]"]);
    assert!(run("check", &[legacy]).contains("default issuer"));
}
