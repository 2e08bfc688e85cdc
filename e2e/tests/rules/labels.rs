use crate::prelude::*;

/// material, expires, owner, tier and role, with `-` for an absent one.
fn described(object: Value) -> String {
    let labels = create(object).labels();
    ["material", "expires", "owner", "tier", "role"]
        .map(|name| labels[format!("pki-contract/{name}")].as_str().unwrap_or("-"))
        .join(" ")
}

#[test]
fn labels_describe_the_object() {
    let (ca, leaf, short) = (&CA.expires, &LEAF.expires, Spec::ca("short").days(-1, 5).self_signed());
    let acme = tls("web", &LEAF)
        .annotate("cert-manager.io/issuer-kind", "ClusterIssuer")
        .annotate("cert-manager.io/issuer-name", "letsencrypt-a");
    let owned = json!([{"kind": "Ingress", "controller": true}]);
    for (object, expected) in [
        (tls("postgres-a-ca", &CA), format!("ca-key {ca} cloudnative-pg interior ca")),
        (tls("postgres-a-ca", &CA).within("shop"), format!("ca-key {ca} - - -")),
        (secret("kafka-a-cluster-ca", &[("k", &CA.key)]), "ca-key - strimzi interior ca".into()),
        (tls("web", &LEAF).field("ca.crt", &short.crt), format!("private-key {leaf} - - -")),
        (secret("config", &[("k", &kubeconfig(Some(&LEAF)))]), format!("private-key {leaf} - - -")),
        (secret("bundle", &[("a", &short.crt), ("b", &CA.crt_der)]), format!("certificates {ca} - - -")),
        (acme, format!("private-key {leaf} cert-manager edge leaf")),
        (secret("a", &[]).annotate("cert-manager.io/certificate-name", "a"), "- - cert-manager - -".into()),
        (secret("app", &[("p", b"x")]).label("pki-contract/material", "ca-key"), "- - - - -".into()),
        (tls("release", &LEAF).with("/type", "helm.sh/release.v1"), "- - - - -".into()),
        (certificate("nats-a-ca", "Issuer/a", "isCA: true"), "- - cert-manager interior ca".into()),
        (
            certificate("nats-a-ca", "Issuer/a", "isCA: true").with("/metadata/ownerReferences", owned),
            "- - - - -".into(),
        ),
    ] {
        assert_eq!(described(object), expected);
    }
}

#[test]
fn only_our_labels_change() {
    let object = secret("a", &[("ca.crt", &CA.crt)])
        .label("pki-contract/old", "x")
        .label("team", "a")
        .with("/future", json!([u64::MAX, 1.5, "\u{2028}"]));
    assert_eq!(
        create(object).labels(),
        json!({"pki-contract/material": "certificates", "pki-contract/expires": CA.expires, "team": "a"})
    );
    assert_eq!(create(secret("a", &[("p", b"x")])).ask("all"), json!({"accepted": true}));
}

#[test]
fn a_stamp_needs_a_sound_secret() {
    let anchor = |pem: String| secret("a.tenant-ca", &[("ca.crt", &pem)]);
    let leaky = || anchor(format!("{}{}", CA.crt, CA.key));
    let exposing = format!("stamps: [{{match: {{roles: [ca]}}, labels: {{{TENANT_CA}: 'true'}}}}]");
    assert_eq!(create(anchor(CA.crt.clone())).labels()[TENANT_CA], "true");
    for unsound in [
        create(anchor(LEAF.crt.clone())),
        create(leaky()).under("rules: {exposed-key: 'off', invalid-pem: 'off'}"),
        create(leaky())
            .under("exceptions: [{rules: [exposed-key, invalid-pem], namespaces: ['*'], reason: r}]"),
        update(leaky(), leaky().annotate("a", "b")),
        create(tls("nats-a-ca", &CA)).under(&exposing),
    ] {
        assert_eq!(unsound.labels()[TENANT_CA], Value::Null);
    }
}

#[test]
fn a_second_pass_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let settings = "{rules: {exposed-key: quarantine}, stamps: [{match: {labels: {a: b}}, labels: {apps.cozystack.io/user-secret: 'true'}},
        {match: {dataKeys: [ca.crt]}, labels: {a: b}}, {match: {roles: [ca]}, labels: {a: c}}]}";
    let base = create(json!({})).under(settings);
    let values = [&CA.crt, &CA.key, &LEAF.crt, &LEAF.key, &String::new(), &"text".to_owned()];
    let mut patched = 0;
    for _ in 0..300 {
        let mut object = secret(
            random
                .choice(["a", "a.tenant-ca", "nats-a-ca", "nats-a-ca-cert", "redis-a-ca-tls", "redis-a-auth"])
                .unwrap(),
            &[],
        );
        for _ in 0..3 {
            object = object.field(
                random.choice(["ca.crt", "ca.crt", "ca.key", "tls.crt", "tls.key"]).unwrap(),
                random.choice(values).unwrap(),
            );
            object = object.label(
                random.choice([TENANT, TENANT_CA, "pki-contract/role", "a"]).unwrap(),
                random.choice(["true", "false"]).unwrap(),
            );
        }
        // `labelled` runs the second pass.
        patched +=
            usize::from(Write { request: request(&object, None), ..base.clone() }.labelled() != object);
    }
    assert!(patched > 200, "only {patched} objects got a first patch");
}
