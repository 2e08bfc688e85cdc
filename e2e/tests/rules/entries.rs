use crate::prelude::*;

const VAULT: &str = include_str!("../../../examples/own-engine.settings.yaml");

fn vault(identity: &Identity) -> Value {
    tls("vault-a-tls", identity).within("team-x")
}

#[test]
fn every_cozystack_engine_has_its_entries() {
    for (owner, ca, leaves) in [
        ("cloudnative-pg", "postgres-a-ca", "postgres-a-server postgres-a-replication"),
        (
            "strimzi",
            "kafka-a-clients-ca",
            "kafka-a-kafka-brokers kafka-a-zookeeper-nodes kafka-a-cluster-operator-certs",
        ),
        ("percona-psmdb", "mongodb-a-ca-cert", "mongodb-a-ssl mongodb-a-ssl-internal"),
        ("cert-manager", "qdrant-a-ca", "nats-a-tls qdrant-a-tls rabbitmq-a-tls"),
        ("cert-manager", "opensearch-a-http-ca", "opensearch-a-http-server redis-a-tls mariadb-a-tls"),
        ("cert-manager", "kubernetes-a-talos-ca", "kubernetes-a-talos-tls-cert"),
        ("cert-manager", "etcd-peer-ca-tls", "etcd-server-tls etcd-peer-tls etcd-client-tls"),
        ("cert-manager", "seaweedfs-ca-cert", "seaweedfs-filer-cert"),
        ("mariadb-operator", "mariadb-a-ca", "mariadb-a-server-cert"),
        ("opensearch-operator", "opensearch-a-ca", "opensearch-a-transport-cert"),
        ("kamaji", "kubernetes-a-ca", ""),
    ] {
        for (name, right, wrong) in
            leaves.split_whitespace().map(|name| (name, &LEAF, &CA)).chain([(ca, &CA, &LEAF)])
        {
            assert_eq!(create(tls(name, right)).labels()["pki-contract/owner"], owner, "{name}");
            assert_eq!(
                [right, wrong].map(|identity| create(tls(name, identity)).outcome()),
                ["admit", "deny wrong-role"],
                "{name}"
            );
        }
    }
}

#[test]
fn the_role_follows_the_content() {
    let role = |identity| create(tls("redis-web-ca-tls", identity)).labels()["pki-contract/role"].clone();
    assert_eq!([role(&CA), role(&LEAF)], ["ca", "leaf"]);
    let old_style = Spec { version_1: true, ..Spec::ca("v1") }.self_signed();
    table! {
        "a leaf with its CA's key": tls("nats-a-tls", &LEAF).field("ca.crt", &CA.crt).field("backup", &CA.key_der) => "deny wrong-role";
        "a leaf with a ca.key": tls("nats-a-tls", &LEAF).field("ca.key", &CA.key) => "deny wrong-role";
        "a CA under a longer release name": tls("seaweedfs-system-ca-cert", &CA) => "admit";
        "version 1 as a CA": tls("nats-a-ca", &old_style) => "admit";
        "version 1 as a leaf": tls("nats-a-tls", &old_style) => "admit";
        "any NAME.crt of an entry": secret("kafka-a-kafka-brokers", &[("k-0.crt", &LEAF.crt), ("k-0.key", &OTHER_CA.key)]) => "deny key-mismatch";
    }
}

#[test]
fn an_entry_binds_fields_usages_and_lifetime() {
    let issued = |spec: Spec| create(vault(&spec.signed_by(&CA))).under(VAULT);
    let lasting = |seconds| issued(Spec { validity: (-60, seconds - 60), ..Spec::leaf("db") });
    table! {
        "sound": issued(Spec::leaf("db")) => "admit";
        "no tls.key": create(vault(&LEAF).with("/data/tls.key", Value::Null)).under(VAULT) => "deny missing-field";
        "an empty tls.key": create(vault(&LEAF).field("tls.key", "")).under(VAULT) => "warn unusable-certificate";
        "client auth alone": issued(Spec { usages: &[CLIENT], ..Spec::leaf("db") }) => "deny wrong-usage";
        "no usages at all": issued(Spec { usages: &[], ..Spec::leaf("db") }) => "admit";
        "an hour too long": lasting(90 * DAY + 3600) => "admit";
        "a second more": lasting(90 * DAY + 3601) => "deny wrong-lifetime";
        "31 days left": lasting(31 * DAY) => "admit";
        "29 days left": lasting(29 * DAY) => "warn renewal-due";
    }
}

#[test]
fn cert_managers_life_cycle_passes() {
    let temporary = Spec { usages: &[CLIENT], ..Spec::leaf("db").days(0, 400) }
        .signed_by(&Spec::ca("cert-manager.local").self_signed());
    let next_key = secret("vault-a-tls", &[("tls.key", &LEAF.key)])
        .within("team-x")
        .label("cert-manager.io/next-private-key", "true");
    let writer = "system:serviceaccount:cozy-cert-manager:cert-manager";
    table! {
        "the next key": create(next_key).under(VAULT) => "admit";
        "a temporary leaf": create(vault(&temporary)).under(VAULT).beside(&[]) => "admit";
        "a temporary leaf where a CA will be": create(tls("nats-a-ca", &temporary)).by(writer) => "admit";
        "the CA itself": update(tls("nats-a-ca", &temporary), tls("nats-a-ca", &CA).field("ca.crt", &CA.crt)).by(writer) => "admit";
    }
}

#[test]
fn only_writers_set_the_data() {
    let ca = |identity: &Identity| {
        secret("postgres-a-ca", &[("ca.crt", &identity.crt), ("ca.key", &identity.key)])
    };
    table! {
        "the operator": create(ca(&CA)).by("system:serviceaccount:cozy-postgres-operator:postgres-operator-cloudnative-pg") => "admit";
        "Kamaji, for an application named a-talos": create(ca(&CA).with("/metadata/name", "kubernetes-a-talos-ca")).by("system:serviceaccount:cozy-kamaji:kamaji-controller-manager") => "admit";
        "its Cluster API provider": create(secret("kubernetes-a-kubeconfig", &[("value", b"x")]).label("kamaji.clastix.io/component", "capi")).by("system:serviceaccount:cozy-cluster-api:a") => "admit";
        "someone else": create(ca(&CA)).by("someone") => "warn wrong-writer";
        "someone else changes it": update(ca(&CA), ca(&OTHER_CA)).by("someone") => "warn wrong-writer ca-lost";
        "someone else annotates it": update(ca(&CA), ca(&CA).annotate("a", "b")).by("someone") => "admit";
        "someone else creates it empty": create(secret("etcd-ca-tls", &[("tls.crt", b"")])).by("someone") => "admit";
    }
}

#[test]
fn a_foreign_secret_never_becomes_a_copy() {
    let copy = |identity| tls("wildcard", identity).label("cozystack.io/wildcard-secret-copy", "true");
    table! {
        "taken over": update(tls("wildcard", &LEAF), copy(&LEAF)) => "deny copy-takeover";
        "renewed": update(copy(&LEAF), copy(&RSA_LEAF)) => "admit";
        "released": update(copy(&LEAF), tls("wildcard", &LEAF)) => "admit";
    }
}

#[test]
fn the_signer_is_looked_up() {
    let twin = Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed();
    let signer = |identity| tls("vault-a-ca", identity).within("team-x");
    let middle = Spec::ca("middle").signed_by(&CA);
    let (right, wrong) = (signer(&CA), signer(&twin));
    let write = || create(vault(&LEAF)).under(VAULT);
    table! {
        "signed by it": write().beside(&[&right]) => "admit";
        "signed by a twin": write().beside(&[&wrong]) => "deny wrong-signer";
        "signed by the CA's parent": write().beside(&[&signer(&middle).field("ca.crt", &CA.crt)]) => "deny wrong-signer";
        "the cache is behind": write().beside(&[&right]).cached(&[&wrong]) => "admit";
        "the cache has not seen it": write().beside(&[&right]).cached(&[]) => "admit";
        "the certificate is unchanged": update(vault(&LEAF), vault(&LEAF).field("a", "b")).under(VAULT).beside(&[&wrong]) => "admit";
        "the CA is not there yet": write().beside(&[]) => "warn lookup-failed";
        "the look-up is refused": write().forbidden() => "warn lookup-failed";
    }
}
