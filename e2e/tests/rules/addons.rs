//! The presets for common add-ons, on objects shaped as their controllers and charts write them.

use std::fs;

use pki_contract_e2e::project;

use crate::prelude::*;

const CLUSTER_API: &str = "cluster.x-k8s.io/cluster-name";

/// Every add-on preset is on, so a row also shows that no other preset gets in the way.
fn on(write: impl Into<Write>) -> Write {
    write.into().under(&fs::read_to_string(project("examples/addons/settings.yaml")).unwrap())
}

/// `account` is `namespace:name`.
fn by(account: &str, object: Value) -> Write {
    on(object).by(&format!("system:serviceaccount:{account}"))
}

/// An Opaque Secret with `STEM.crt` and `STEM.key`.
fn pair(name: &str, stem: &str, identity: &Identity) -> Value {
    secret(name, &[(&format!("{stem}.crt"), &identity.crt), (&format!("{stem}.key"), &identity.key)])
}

fn webhook_ca(name: &str) -> Value {
    pair(name, "tls", &CA).field("ca.crt", &CA.crt).annotate("cert-manager.io/allow-direct-injection", "true")
}

fn istio(name: &str, identity: &Identity) -> Value {
    secret(name, &[("ca-cert.pem", &identity.crt), ("ca-key.pem", &identity.key), ("root-cert.pem", &CA.crt)])
}

fn linkerd(identity: &Identity) -> Value {
    secret("linkerd-identity-issuer", &[("crt.pem", &identity.crt), ("key.pem", &identity.key)])
}

fn cluster_api(secret: Value) -> Value {
    secret.label(CLUSTER_API, "db").with("/type", "cluster.x-k8s.io/secret")
}

fn kamaji(secret: Value) -> Value {
    secret.label("kamaji.clastix.io/project", "kamaji")
}

fn cloudnative_pg(secret: Value) -> Value {
    secret.label("app.kubernetes.io/managed-by", "cloudnative-pg")
}

fn strimzi(secret: Value) -> Value {
    secret.label("strimzi.io/kind", "Kafka")
}

fn eck(secret: Value) -> Value {
    secret.label("common.k8s.elastic.co/type", "elasticsearch")
}

/// As `OWNER ROLE: OUTCOME`, with a dash for a label that is not set.
fn standing(write: &Write) -> String {
    let labels = write.labels();
    let [owner, role] =
        ["owner", "role"].map(|name| labels[format!("pki-contract/{name}")].as_str().unwrap_or("-"));
    format!("{owner} {role}: {}", write.outcome())
}

fn assert_admitted_as(expected: &str, writes: &[Write]) {
    for write in writes {
        let name = &write.request["object"]["metadata"]["name"];
        assert_eq!(standing(write), format!("{expected}: admit"), "{name}: {}", write.says());
    }
}

#[test]
fn cert_manager_owns_its_webhook_ca_and_acme_accounts() {
    let webhook_cas = [
        by("cert-manager:cert-manager-webhook", webhook_ca("cert-manager-webhook-ca")),
        by("infra:certs-cert-manager-webhook", webhook_ca("certs-cert-manager-webhook-ca")),
    ];
    assert_admitted_as("cert-manager ca", &webhook_cas);
    let account = secret("letsencrypt", &[("tls.key", &RSA_LEAF.key)]);
    let account = account.label("app.kubernetes.io/managed-by", "cert-manager");
    assert_admitted_as("cert-manager credentials", &[on(account).by("alice")]);
}

#[test]
fn a_mesh_ca_is_admitted_however_it_is_installed() {
    let middle = Spec::ca("mesh").signed_by(&CA);
    let issued = |name| tls(name, &middle).field("ca.crt", &CA.crt);
    let asked = |name| {
        certificate(
            name,
            "ClusterIssuer/root",
            "{isCA: true, commonName: mesh, duration: 48h, renewBefore: 25h}",
        )
    };
    let generated = |name| {
        istio(name, &CA).field("key.pem", "").field("cert-chain.pem", "").with("/type", "istio.io/ca-root")
    };
    let istio_cas = [
        by("istio-system:istiod", generated("istio-ca-secret")),
        by("mesh:istiod-canary", generated("cacerts").field("istio-generated", "")),
        on(istio("cacerts", &middle).field("cert-chain.pem", format!("{}{}", middle.crt, CA.crt)))
            .by("alice"),
        on(issued("cacerts").within("istio-system")),
        on(asked("cacerts").within("istio-system")),
    ];
    assert_admitted_as("istio ca", &istio_cas);
    let linkerd_cas = [
        on(linkerd(&middle)).by("alice"),
        on(issued("linkerd-identity-issuer")),
        on(asked("linkerd-identity-issuer")),
        on(update(linkerd(&middle), linkerd(&Spec { seed: 1, ..Spec::ca("mesh") }.signed_by(&CA)))),
        on(tls("linkerd-trust-anchor", &CA)),
    ];
    assert_admitted_as("linkerd ca", &linkerd_cas);
    assert_admitted_as(
        "cilium ca",
        &[on(pair("cilium-ca", "ca", &CA)), on(issued("cilium-ca")), on(asked("cilium-ca"))],
    );
}

#[test]
fn labels_tell_whose_a_ca_of_the_same_name_is() {
    let public = armour("PUBLIC KEY", &RSA_CA.public_der);
    let cluster_api_cas = [
        on(cluster_api(pair("db-ca", "tls", &CA))),
        on(cluster_api(pair("db-proxy", "tls", &CA))),
        on(tls("db-ca", &CA).label(CLUSTER_API, "db")).by("alice"),
        // With an external etcd, Cluster API gets only the certificate.
        on(secret("db-etcd", &[("tls.crt", &CA.crt)]).label(CLUSTER_API, "db")),
    ];
    assert_admitted_as("cluster-api ca", &cluster_api_cas);
    let token_key = secret("db-sa", &[("tls.crt", &public), ("tls.key", &RSA_CA.key)]);
    assert_admitted_as("cluster-api credentials", &[on(cluster_api(token_key))]);

    let by_kamaji = |secret| by("kamaji-system:kamaji-controller-manager", kamaji(secret));
    let kamaji_cas = [
        by_kamaji(pair("db-ca", "ca", &CA).field("tls.crt", &CA.crt).field("tls.key", &CA.key)),
        by_kamaji(pair("db-front-proxy-ca-certificate", "front-proxy-ca", &CA)),
    ];
    assert_admitted_as("kamaji ca", &kamaji_cas);
    let token_key = secret("db-sa-certificate", &[("sa.pub", &public), ("sa.key", &RSA_CA.key)]);
    assert_admitted_as("kamaji credentials", &[by_kamaji(token_key)]);

    let database_cas = [
        by("cnpg-system:cnpg-manager", cloudnative_pg(pair("db-ca", "ca", &CA))),
        by("postgres:cnpg-cloudnative-pg", pair("cnpg-ca-secret", "ca", &CA)),
    ];
    assert_admitted_as("cloudnative-pg ca", &database_cas);
}

#[test]
fn strimzi_and_eck_keep_their_keys_apart_from_what_clients_get() {
    let key = |name| on(strimzi(secret(name, &[("ca.key", &CA.key)]))).by("alice");
    assert_admitted_as("strimzi ca", &[key("a-cluster-ca"), key("a-clients-ca")]);
    let rotating = secret("a-clients-ca-cert", &[("ca.crt", &CA.crt), ("ca.password", &"x")]);
    let rotating = rotating.field("ca-2030-01-01T00-00-00Z.crt", &OTHER_CA.crt);
    assert_admitted_as("strimzi trust-anchor", &[on(strimzi(rotating))]);

    let internal = |name| by("elastic-system:elastic-operator", eck(pair(name, "tls", &CA)));
    assert_admitted_as(
        "eck ca",
        &[internal("a-es-transport-ca-internal"), internal("a-kb-http-ca-internal")],
    );
    table! {
        "a served certificate with no CA": on(eck(secret("a-es-http-certs-public", &[("tls.crt", &LEAF.crt)]))) => "admit";
        "and with its key": on(eck(pair("a-es-http-certs-public", "tls", &LEAF))) => "deny exposed-key";
        "the transport CA's key": on(eck(pair("a-es-transport-certs-public", "ca", &CA))) => "deny exposed-key";
        "a key in Kafka's anchor": on(strimzi(pair("a-cluster-ca-cert", "ca", &CA))) => "deny exposed-key anchor-shape";
    }
}

#[test]
fn a_sealing_key_is_known_by_its_label() {
    let sealing = |name, state| {
        // The controller's certificate names nobody, unless it is told to.
        let nameless = Spec { key: Kind::Rsa(2048), ..Spec::ca("") }.self_signed();
        on(tls(name, &nameless).label("sealedsecrets.bitnami.com/sealed-secrets-key", state)).by("alice")
    };
    // The labeller sees a generated name before the API server has filled it in.
    let keys =
        [sealing("", "active"), sealing("own-key", "active"), sealing("sealed-secrets-keyx", "compromised")];
    assert_admitted_as("sealed-secrets credentials", &keys);
}

#[test]
fn a_webhook_ca_is_admitted_from_placeholder_to_rotation() {
    const GATEKEEPER: &str = "gatekeeper-webhook-server-cert";
    const KYVERNO: &str = "kyverno-svc.kyverno.svc.kyverno-tls-ca";
    let filled = pair(GATEKEEPER, "ca", &CA).field("tls.crt", &LEAF.crt).field("tls.key", &LEAF.key);
    let [old, new] =
        [(-300, 60), (-1, 364)].map(|(start, end)| Spec::ca("kyverno").days(start, end).self_signed());
    let retired = Spec::ca("retired").days(-400, -1).self_signed();
    let cas = [
        on(secret(GATEKEEPER, &[])),
        on(update(secret(GATEKEEPER, &[]), filled)),
        on(tls(KYVERNO, &new).field("tls.crt", format!("{}{}", old.crt, new.crt))),
        on(certificate(KYVERNO, "ClusterIssuer/self-signed", "{isCA: true, commonName: kyverno}")),
        on(pair("kubewarden-ca", "ca", &CA).field("old-ca.crt", &retired.crt)),
    ];
    assert_admitted_as("webhooks ca", &cas);
    let issued = [
        on(tls(GATEKEEPER, &LEAF).field("ca.crt", &CA.crt)),
        on(certificate(
            GATEKEEPER,
            "Issuer/a",
            "{dnsNames: [gatekeeper-webhook-service.gatekeeper-system.svc]}",
        )),
    ];
    assert_admitted_as("webhooks leaf", &issued);
}

#[test]
fn a_common_name_alone_claims_nothing() {
    let names = "db-ca db-etcd db-proxy db-sa cacerts a-cluster-ca a-cluster-ca-cert a-sa-certificate \
                 a-es-http-ca-internal a-es-http-certs-public a-webhook-ca cert-manager-webhook-ca sealed-secrets-key";
    let mut others: Vec<_> = names.split_whitespace().map(|name| on(tls(name, &LEAF))).collect();
    others.push(on(cluster_api(secret(
        "workers-proxy",
        &[("value", &"#cloud-config"), ("format", &"cloud-config")],
    ))));
    others.push(on(tls("web", &LEAF).label("app.kubernetes.io/managed-by", "cert-manager")));
    assert_admitted_as("- -", &others);
}

#[test]
fn a_broken_ca_or_a_strange_writer_is_reported() {
    let takeover = "{isCA: true, commonName: a, secretTemplate: {labels: {app.kubernetes.io/managed-by: cloudnative-pg}}}";
    table! {
        "Istio, a leaf": on(istio("cacerts", &LEAF)) => "deny wrong-role";
        "Linkerd, a leaf": on(linkerd(&LEAF)) => "deny wrong-role";
        "Linkerd, a Certificate without isCA": on(certificate("linkerd-identity-issuer", "Issuer/a", "{commonName: a}")) => "deny wrong-role";
        "Cluster API, a leaf": on(cluster_api(pair("db-etcd", "tls", &LEAF))) => "deny wrong-role";
        "Cilium, another CA's key": on(pair("cilium-ca", "ca", &CA).field("ca.key", &OTHER_CA.key)) => "deny key-mismatch";
        "CloudNativePG, a Certificate": on(certificate("db-ca", "Issuer/a", takeover)) => "deny wrong-minter";
        "CloudNativePG, a person": on(cloudnative_pg(pair("db-ca", "ca", &CA))).by("alice") => "warn wrong-writer";
        "cert-manager, a person": on(webhook_ca("cert-manager-webhook-ca")).by("alice") => "warn wrong-writer";
        "Istio, a gateway": by("istio-system:istio-ingressgateway", istio("istio-ca-secret", &CA)) => "warn wrong-writer";
        "Kamaji, a pipeline": by("fleet:ci", kamaji(pair("db-ca", "ca", &CA))) => "warn wrong-writer";
        "ECK, a pipeline": by("search:ci", eck(pair("a-es-http-ca-internal", "tls", &CA))) => "warn wrong-writer";
    }
}

#[test]
fn a_cluster_wide_key_is_mounted_only_by_its_readers() {
    for (namespace, name, reader, public_field) in [
        ("cert-manager", "cert-manager-webhook-ca", "cert-manager-webhook", "ca.crt"),
        ("istio-system", "cacerts", "istiod", "root-cert.pem"),
        ("istio-system", "istio-ca-secret", "istiod-1-27", "ca-cert.pem"),
        ("linkerd", "linkerd-identity-issuer", "linkerd-identity", "crt.pem"),
        ("cert-manager", "linkerd-trust-anchor", "trust-manager", "tls.crt"),
        ("cert-manager", "linkerd-previous-anchor", "cert-manager", "tls.crt"),
        ("kubewarden", "kubewarden-ca", "kubewarden-admission-controller", "ca.crt"),
        ("cilium", "cilium-ca", "hubble-generate-certs", "ca.crt"),
        ("cnpg-system", "cnpg-ca-secret", "cnpg-cloudnative-pg", "ca.crt"),
        ("sealed-secrets", "sealed-secrets-key5rxd9", "sealed-secrets-controller", "tls.crt"),
        ("kyverno", "kyverno-svc.kyverno.svc.kyverno-tls-ca", "kyverno-admission-controller", "tls.crt"),
        ("gatekeeper-system", "gatekeeper-webhook-server-cert", "gatekeeper-admin", "ca.crt"),
        (
            "gatekeeper-system",
            "gatekeeper-webhook-server-cert",
            "gatekeeper-update-namespace-label",
            "ca.crt",
        ),
        ("kubewarden", "kubewarden-ca", "kubewarden-controller", "ca.crt"),
        ("cattle-kubewarden-system", "kubewarden-ca", "rancher-kubewarden-controller", "ca.crt"),
    ] {
        let outcome = |account: &str, items: &str| {
            let volume = format!("{{name: a, secret: {{secretName: {name}, {items}}}}}");
            let spec = format!("{{serviceAccountName: {account}, volumes: [{volume}]}}");
            on(deployment("a", &spec).within(namespace)).outcome()
        };
        let public = format!("items: [{{key: {public_field}, path: a}}]");
        let outcomes = [outcome(reader, ""), outcome("default", &public), outcome("default", "")];
        assert_eq!(outcomes, ["admit", "admit", "warn key-mounted"], "{namespace}/{name}");
    }
}

#[test]
fn an_install_may_bind_its_own_accounts_to_the_secrets_beside_its_key() {
    let reader =
        cluster_role("reader", "[{apiGroups: [''], resources: [secrets], verbs: [get, list, watch]}]");
    for (namespace, accounts) in [
        ("cert-manager", "cert-manager cert-manager-cainjector trust-manager"),
        ("istio-system", "istio-ingressgateway istio-eastwestgateway istio-ingress"),
        ("istio-system", "istio-reader-service-account istio-ingressgateway-service-account"),
        ("linkerd", "linkerd-destination cert-manager"),
        ("cilium", "cilium-operator clustermesh-apiserver-generate-certs"),
        ("kyverno", "kyverno-background-controller kyverno-reports-controller"),
    ] {
        let outcome = |account: &str| {
            let subject = format!("ServiceAccount/{namespace}/{account}");
            on(role_binding("a", "ClusterRole/reader", &[&subject]).within(namespace))
                .beside(&[&reader])
                .outcome()
        };
        for account in accounts.split(' ') {
            assert_eq!(outcome(account), "admit", "{namespace}/{account}");
        }
        assert_eq!(outcome("default"), "warn key-reach", "{namespace}");
    }
    let gatekeeper = ["ServiceAccount/gatekeeper-system/gatekeeper-admin"];
    let everywhere = create(cluster_role_binding("a", "ClusterRole/reader", &gatekeeper));
    assert_eq!(everywhere.under("presets: [webhooks]").beside(&[&reader]).outcome(), "admit");
}

#[test]
fn the_add_ons_leave_cozystack_its_exposable_kubeconfig_in_either_order() {
    let review = pki_contract_e2e::examples::request(&project("examples/admin-kubeconfig.json")).unwrap();
    let kubeconfig = kamaji(review["object"].clone()).label(CLUSTER_API, "a");
    for presets in ["[cozystack, kamaji, cluster-api]", "[kamaji, cluster-api, cozystack]"] {
        assert_eq!(create(kubeconfig.clone()).under(&format!("presets: {presets}")).outcome(), "admit");
    }
}

#[test]
fn the_cas_that_providers_and_subcharts_add_have_entries() {
    assert_admitted_as("cluster-api ca", &[on(cluster_api(pair("db-cca", "tls", &CA)))]);
    let copy = kamaji(pair("db-ca", "tls", &CA)).label("kamaji.clastix.io/component", "capi");
    let kamaji_cas = [
        by("kamaji-system:capi-kamaji-controller-manager", copy),
        by("cert-manager:cert-manager", tls("kamaji-etcd-ca", &CA)),
        on(tls("store-ca", &CA).label("kamaji-etcd.clastix.io/etcd", "store")),
        on(pair("kamaji-etcd-certs", "ca", &CA)
            .field("peer.pem", &LEAF.crt)
            .field("peer-key.pem", &LEAF.key)),
    ];
    assert_admitted_as("kamaji ca", &kamaji_cas);
}

#[test]
fn what_only_looks_broken_is_not_denied() {
    let placeholder = |name| on(strimzi(secret(name, &[("ca.key", &"unused")])));
    let client = |name| on(tls(name, &Spec { alt_names: &[], ..Spec::leaf("remote") }.signed_by(&CA)));
    let synced =
        |identity| on(tls("shop-web", identity).label("secretsync.cilium.io/owning-secret-name", "web"));
    let backup = |name| create(secret(name, &[("ca.crt", &LEAF.crt)])).by("alice");
    table! {
        "Strimzi's clients CA with no key": placeholder("a-clients-ca") => "warn invalid-pem";
        "its cluster CA needs one": placeholder("a-cluster-ca") => "deny invalid-pem";
        "a client of Cluster Mesh": client("clustermesh-apiserver-remote-cert") => "admit";
        "any other Secret with that certificate": client("remote-cert") => "warn unusable-certificate";
        "Cilium's copy of a self-signed server": synced(&CA) => "admit";
        "the S3 certificate of a MariaDB backup": backup("mariadb-src-mariadb-backup-ca") => "admit";
        "and of a Postgres backup": backup("postgres-src-cnpg-backup-ca") => "admit";
        "a CA of that name": create(pair("mariadb-src-mariadb-backup-ca", "ca", &CA)).by("alice") => "warn wrong-writer";
    }
}
