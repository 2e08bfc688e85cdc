//! A guarded key stays at home.

use pki_contract_e2e::csr::pin;

use crate::prelude::*;

fn item(namespace: &str) -> String {
    format!(
        "{{name: corp, namespaces: [{namespace}], names: [corp-ca], publicKeys: ['{}', '{}']}}",
        pin(&CA),
        pin(&RSA_CA)
    )
}

fn guarded(write: impl Into<Write>) -> Write {
    write.into().under(&format!("{{presets: [], custody: [{}]}}", item("pki")))
}

#[test]
fn a_key_is_known_by_its_public_half() {
    let holding = |value: &dyn AsRef<[u8]>| guarded(secret("mine", &[("v", value)]));
    table! {
        "at home": guarded(tls("corp-ca", &CA).within("pki")) => "admit";
        "under another name": guarded(tls("spare", &CA).within("pki")) => "warn key-away";
        "in another namespace": guarded(tls("corp-ca", &CA)) => "warn key-away";
        "in a second home": create(tls("corp-ca", &CA)).under(&format!("custody: [{}, {}]", item("pki"), item("tenant-acme"))) => "admit";
        "as DER": holding(&RSA_CA.traditional_der) => "warn key-away";
        "under layers": holding(&gzip(b64(&CA.key).as_bytes())) => "warn key-away";
        "after another key": holding(&format!("{}{}", LEAF.key, CA.key)) => "warn key-away";
        "in an annotation": guarded(secret("mine", &[]).annotate("note", &CA.key)) => "warn key-away";
        "in a ConfigMap at home": guarded(object("v1", "ConfigMap", "corp-ca").within("pki").with("/data/k", &*CA.key)) => "warn key-away";
        "in a Pod": guarded(pod("p", "{}").with("/spec/containers", json!([{"env": [{"value": CA.key}]}]))) => "warn key-away";
        "its certificate": holding(&CA.crt) => "admit";
        "another key": holding(&OTHER_CA.key) => "admit";
    }
}

#[test]
fn cert_manager_can_renew_a_guarded_ca_with_the_same_key() {
    let next =
        secret("corp-ca-x7k2p", &[("tls.key", &CA.key)]).label("cert-manager.io/next-private-key", "true");
    let controller = "system:serviceaccount:cert-manager:cert-manager";
    table! {
        "beside the CA": guarded(next.clone().within("pki")).by(controller) => "admit";
        "elsewhere": guarded(next.clone()).by(controller) => "warn key-away";
        "by someone else": guarded(next.within("pki")).by("alice") => "warn key-away";
    }
}

#[test]
fn keys_past_the_budget_are_not_cleared() {
    let others: String = (1..20).map(|seed| Spec { seed, ..Spec::leaf("db") }.self_signed().key).collect();
    let after_others = |key: &str| guarded(secret("mine", &[("v", &format!("{others}{key}"))]));
    assert_eq!(after_others(&OTHER_CA.key).outcome(), "warn unchecked");
    assert_eq!(after_others(&CA.key).outcome(), "warn key-away unchecked");
}

#[test]
fn rare_forms_are_identified_or_not_cleared() {
    let holding = |value: &dyn AsRef<[u8]>| guarded(secret("mine", &[("v", value)]));
    // SEC1 starts with its version and the scalar. An empty SEQUENCE stands for the curve's numbers.
    let explicit = [&[0x30, 41], &CA.traditional_der[2..39], &[0xa0, 2, 0x30, 0]].concat();
    let (modulus, url_safe) =
        (&RSA_CA.public_der[33..289], |text: String| text.replace('+', "-").replace('/', "_"));
    let without_primes =
        json!({"kty": "RSA", "n": url_safe(b64(modulus)), "e": "AQAB", "d": url_safe(b64(random(1, 255)))});
    table! {
        "an explicit curve": holding(&explicit) => "warn key-away";
        "a JWK without primes": holding(&without_primes.to_string()) => "warn key-away";
        "cut short": holding(&&RSA_CA.traditional_der[..900]) => "warn unchecked";
        "under too many layers": holding(&(0..12).fold(CA.key.clone().into_bytes(), |inner, _| gzip(&inner))) => "warn unchecked";
        "encrypted": holding(&encrypted_key()) => "admit";
        "no certificate's": holding(&nats_seed(0)) => "admit";
    }
}

#[test]
fn a_helm_release_beside_the_key_is_its_home() {
    let release = secret("sh.helm.release.v1.a.v1", &[("release", &b64(gzip(CA.key.as_bytes())))]);
    let typed = release.clone().with("/type", "helm.sh/release.v1");
    table! {
        "in its namespace": guarded(typed.clone().within("pki")) => "admit";
        "in another": guarded(typed) => "warn key-away";
        "only named like one": guarded(release.within("pki")) => "warn key-away";
    }
}

#[test]
fn a_pin_goes_stale() {
    let home = |ca: &Identity| tls("corp-ca", ca).within("pki");
    let denying = || guarded(home(&OTHER_CA)).under("rules: {stale-pin: deny}");
    table! {
        "a new key": guarded(home(&OTHER_CA)) => "warn stale-pin";
        "the second pin": guarded(home(&RSA_CA)) => "admit";
        "a leaf's key beside it": guarded(home(&LEAF).field("z", &CA.key)) => "admit";
        "no key yet": guarded(secret("corp-ca", &[]).within("pki")) => "admit";
        "denied on demand": denying().by("alice") => "deny stale-pin";
        "but not to cert-manager": denying().by("system:serviceaccount:cert-manager:cert-manager") => "warn stale-pin";
    }
    let both = home(&LEAF).field("z.crt", &OTHER_CA.crt).field("z.key", &OTHER_CA.key);
    assert!(guarded(both).says().contains(&pin(&OTHER_CA)));
}
