//! The writes by which real systems rotate, each in its order, and then with one step damaged.

use pki_contract_e2e::csr::pin;

use crate::changes::{CERT_MANAGER, NEXT, bundle, change, deletion};
use crate::prelude::*;

/// What is said of each write that leads from one state of an object to the next.
fn outcomes(presets: &str, user: &str, states: &[Value]) -> Vec<String> {
    let write =
        |step: &[Value]| change(step[0].clone(), step[1].clone()).under(&format!("presets: [{presets}]"));
    states.windows(2).map(|step| write(step).by(user).outcome()).collect()
}

fn leaf(seed: u64, start: i64, ca: &Identity) -> Identity {
    Spec { seed, ..Spec::leaf("db") }.days(start, start + 90).signed_by(ca)
}

fn issued(name: &str, identity: &Identity, ca: &Identity) -> Value {
    tls(name, identity).field("ca.crt", &ca.crt).annotate("cert-manager.io/certificate-name", name)
}

#[test]
fn cert_manager() {
    let stand_in = Spec::leaf("db").days(0, 90).signed_by(&Spec::ca("cert-manager.local").self_signed());
    let web = |seed, start| issued("web", &leaf(seed, start, &CA), &CA);
    assert_eq!(outcomes("", CERT_MANAGER, &[tls("web", &stand_in), web(0, -60), web(1, 0)]), ["admit"; 2]);
    assert_eq!(outcomes("", "flux", &[web(1, 0), web(0, -60)]), ["warn lossy-renewal"]);

    let next_key =
        secret("root-x7k2p", &[("tls.key", &CA.key)]).label("cert-manager.io/next-private-key", "true");
    let listed = "engines: [{name: e, secrets: [{role: ca, match: {names: [root*]}}]}]";
    assert_eq!(deletion(next_key).under(listed).by(CERT_MANAGER).outcome(), "admit");
    // `rotationPolicy: Never` keeps a root's key. The default does not, and reissues no leaf.
    let root = |ca: &Identity| issued("root", ca, ca);
    let due = Spec::ca("interior-ca").days(-60, 30).self_signed();
    assert_eq!(outcomes("", CERT_MANAGER, &[root(&due), root(&CA)]), ["admit"]);
    assert_eq!(outcomes("", CERT_MANAGER, &[root(&due), root(&NEXT)]), ["warn ca-lost"]);

    let webhook = |ca: &Identity| root(ca).annotate("cert-manager.io/allow-direct-injection", "true");
    assert_eq!(outcomes("", CERT_MANAGER, &[webhook(&due), webhook(&NEXT)]), ["admit"]);
    assert_eq!(outcomes("", "helm", &[webhook(&CA), webhook(&NEXT)]), ["warn ca-lost"]);
}

#[test]
fn trust_manager() {
    let source = |roots: &[&Identity]| bundle(&[("ca.crt", roots)]);
    assert_eq!(
        outcomes("", "alice", &[source(&[&CA]), source(&[&CA, &NEXT]), source(&[&NEXT])]),
        ["admit"; 2]
    );
    assert_eq!(outcomes("", "alice", &[source(&[&CA]), source(&[&NEXT])]), ["warn trust-dropped"]);
    let target = |root: &Identity| source(&[root]).label("trust.cert-manager.io/bundle", "roots");
    assert_eq!(outcomes("", "trust-manager", &[target(&CA), target(&NEXT)]), ["admit"]);
}

/// The operator, and a person with their own CA, take the same steps.
#[test]
fn strimzi() {
    let marked = |object: Value| object.label("strimzi.io/kind", "Kafka");
    let trust = |ca: &Identity| marked(secret("a-cluster-ca-cert", &[("ca.crt", &ca.crt)]));
    let key = |ca: &Identity, generation| {
        marked(secret("a-cluster-ca", &[("ca.key", &ca.key)]))
            .annotate("strimzi.io/ca-key-generation", generation)
    };
    let both = trust(&NEXT).field("ca-2036-01-26T17-32-00Z.crt", &CA.crt);
    assert_eq!(outcomes("strimzi", "alice", &[trust(&CA), both, trust(&NEXT)]), ["admit"; 2]);
    assert_eq!(outcomes("strimzi", "alice", &[key(&CA, "0"), key(&NEXT, "1")]), ["admit"]);
    assert_eq!(outcomes("strimzi", "alice", &[trust(&CA), trust(&NEXT)]), ["warn trust-dropped"]);
    assert_eq!(outcomes("strimzi", "alice", &[key(&CA, "0"), key(&NEXT, "0")]), ["warn ca-lost"]);
}

#[test]
fn cloudnative_pg() {
    let ca = |ca: &Identity| secret("db-ca", &[("ca.crt", &ca.crt), ("ca.key", &ca.key)]);
    let due = Spec::ca("interior-ca").days(-83, 7).self_signed();
    let server = |start| tls("db-server", &leaf(0, start, &CA));
    assert_eq!(outcomes("", "operator", &[ca(&due), ca(&CA)]), ["admit"]);
    assert_eq!(outcomes("", "operator", &[server(-83), server(0)]), ["admit"]);
    assert_eq!(outcomes("", "operator", &[ca(&due), ca(&NEXT)]), ["warn ca-lost"]);
}

/// cert-manager gives the root a new key while a copy keeps the old one in the bundle.
#[test]
fn linkerd() {
    let issuer = |seed, root: &Identity| {
        issued("linkerd-identity-issuer", &Spec { seed, ..Spec::ca("identity") }.signed_by(root), root)
    };
    let root = |ca: &Identity| issued("linkerd-trust-anchor", ca, ca);
    let previous = |ca: &Identity| tls("linkerd-previous-anchor", ca);
    assert_eq!(outcomes("linkerd", CERT_MANAGER, &[root(&CA), root(&NEXT)]), ["admit"]);
    assert_eq!(
        outcomes("linkerd", CERT_MANAGER, &[issuer(0, &CA), issuer(1, &CA), issuer(2, &NEXT)]),
        ["admit"; 2]
    );
    assert_eq!(outcomes("linkerd", "alice", &[previous(&CA), previous(&NEXT)]), ["admit"]);
    assert_eq!(outcomes("linkerd", "alice", &[root(&CA), root(&NEXT)]), ["warn wrong-writer ca-lost"]);
}

/// It keeps the key, and appends the new certificate.
#[test]
fn kyverno() {
    let due = Spec::ca("interior-ca").days(-350, 15).self_signed();
    let ca = |first: &Identity, last: &Identity| {
        tls("ca", last).field("tls.crt", [&*first.crt, &last.crt].concat())
    };
    assert_eq!(outcomes("", "kyverno", &[tls("ca", &due), ca(&due, &CA), tls("ca", &CA)]), ["admit"; 2]);
    assert_eq!(outcomes("", "kyverno", &[tls("ca", &due), tls("ca", &NEXT)]), ["warn ca-lost"]);
}

/// It renews the leaf each year, and 90 days before the CA ends it replaces both in one write.
#[test]
fn gatekeeper() {
    let due = Spec::ca("interior-ca").days(-3560, 90).self_signed();
    let both = |ca: &Identity, seed, start| {
        tls("cert", &leaf(seed, start, ca))
            .with("/type", "Opaque")
            .field("ca.crt", &ca.crt)
            .field("ca.key", &ca.key)
    };
    let states = [secret("cert", &[]), both(&due, 0, -60), both(&due, 1, -1), both(&NEXT, 2, 0)];
    assert_eq!(outcomes("", "gatekeeper", &states), ["admit"; 3]);
    // The manifest has the Secret empty, and a chart that calls `genCA` does not wait.
    assert_eq!(outcomes("", "flux", &[both(&due, 0, -1), secret("cert", &[])]), ["warn ca-lost"]);
    assert_eq!(outcomes("", "helm", &[both(&CA, 0, -1), both(&NEXT, 1, 0)]), ["warn ca-lost"]);
}

#[test]
fn kubewarden() {
    let ca = |ca: &Identity| secret("kubewarden-ca", &[("ca.crt", &ca.crt), ("ca.key", &ca.key)]);
    assert_eq!(
        outcomes("", "kubewarden", &[ca(&CA), ca(&NEXT).field("old-ca.crt", &CA.crt), ca(&NEXT)]),
        ["admit"; 2]
    );
    assert_eq!(outcomes("", "helm", &[ca(&CA), ca(&NEXT)]), ["warn ca-lost"]);
}

/// cert-manager is the writer of an engine's CA, and the controller's copy follows it.
#[test]
fn cozystack() {
    let ca = |ca: &Identity| issued("nats-a-ca", ca, ca);
    let anchor = |ca: &Identity| secret("nats-a.tenant-ca", &[("ca.crt", &ca.crt)]);
    let copy = |ca: &Identity| {
        let owner = json!([{"apiVersion": "internal.cozystack.io/v1alpha1", "kind": "TenantProjection"}]);
        anchor(ca)
            .label("internal.cozystack.io/ca-cert-copy", "true")
            .with("/metadata/ownerReferences", owner)
    };
    let by = |account: &str, states: &[Value]| {
        outcomes("cozystack", &format!("system:serviceaccount:{account}"), states)
    };
    assert_eq!(by("cozy-cert-manager:cert-manager", &[ca(&CA), ca(&NEXT)]), ["admit"]);
    assert_eq!(by("cozy-system:cozystack-controller", &[copy(&CA), copy(&NEXT)]), ["admit"]);
    assert_eq!(by("cozy-fluxcd:flux", &[ca(&CA), ca(&NEXT)]), ["warn wrong-writer ca-lost"]);
    assert_eq!(by("cozy-fluxcd:flux", &[anchor(&CA), anchor(&NEXT)]), ["warn trust-dropped"]);
}

/// A person's way: trust both, switch the key with consent, and drop the old root.
#[test]
fn by_hand() {
    let retired = |ca: &Identity| tls("root", ca).annotate("pki-contract/retire", &pin(&CA));
    let states = [tls("root", &CA), retired(&CA), retired(&NEXT), retired(&OTHER_CA)];
    assert_eq!(outcomes("", "alice", &states), ["admit", "admit", "warn ca-lost"]);
}
