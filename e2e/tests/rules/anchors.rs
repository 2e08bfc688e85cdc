use pki_contract_e2e::workloads::anchor;

use crate::prelude::*;

#[test]
fn a_trust_anchor_holds_whole_ca_certificates_alone() {
    let (ca, old) = (&*CA.crt, Spec::ca("old").days(-90, -1).self_signed().crt);
    let weak = Spec { key: Kind::Rsa(1024), ..Spec::ca("weak") }.self_signed().crt;
    let kafka = secret(
        "kafka-a-cluster-ca-cert",
        &[("ca.crt", &ca), ("ca.p12", &pkcs12(None)), ("ca.password", b"x"), ("ca-2026.crt", &old)],
    );
    table! {
        "one CA": anchor(ca) => "admit";
        "comments and CRLF": anchor(&format!("# a\n{ca}\n# b\n{}", OTHER_CA.crt).replace('\n', "\r\n")) => "admit";
        "a self-signed leaf": anchor(&Spec::leaf("db").self_signed().crt) => "admit";
        "an intermediate": anchor(&Spec::ca("middle").signed_by(&CA).crt) => "admit";
        "version 1": anchor(&Spec { version_1: true, ..Spec::ca("v1") }.self_signed().crt) => "admit";
        "a negative serial": anchor(&Spec { serial: 0xf0, ..Spec::ca("minus") }.self_signed().crt) => "admit";
        "one of two expired": anchor(&format!("{old}{ca}")) => "admit";
        "all expired": anchor(&old) => "warn expired";
        "a weak root among others": anchor(&format!("{ca}{weak}{ca}")) => "warn weak-crypto";
        "a leaf among CAs": anchor(&format!("{ca}{}{ca}", LEAF.crt)) => "deny anchor-shape";
        "a key's body after a certificate's": anchor(&format!("{ca}{}", wrapped(&b64([&RSA_CA.crt_der[..], &LEAF.traditional_der].concat()), 64))) => "deny exposed-key";
        "a leaf": anchor(&LEAF.crt) => "deny anchor-shape";
        "empty": anchor("") => "deny anchor-shape";
        "another field": anchor(ca).field("note", "x") => "deny anchor-shape";
        "another type": anchor(ca).with("/type", "example.org/ca") => "deny anchor-shape";
        "a block cut short": anchor(&format!("{}\n{ca}", &ca[..99])) => "deny invalid-pem";
        "a block of junk": anchor(&format!("{ca}{}", armour("CERTIFICATE", b"junk"))) => "deny invalid-pem";
        "a key, unlabelled": secret("a.tenant-ca", &[("ca.crt", &format!("{ca}{}", CA.key))]) => "deny exposed-key invalid-pem";
        "the earlier name, exposed": secret("nats-a-ca-cert", &[("ca.crt", &ca), ("p", b"x")]).exposed() => "deny anchor-shape";
        "the earlier name, hidden": secret("nats-a-ca-cert", &[("ca.crt", &ca), ("p", b"x")]) => "admit";
        "kafka's": kafka.clone().label(TENANT_CA, "true") => "admit";
        "kafka's with a key store": kafka.field("ca.p12", pkcs12(Some(2))) => "deny exposed-key";
    }
}

#[test]
fn a_trust_anchor_has_a_useful_owner() {
    let owned = |api, kind| {
        anchor(&CA.crt).with("/metadata/ownerReferences", json!([{"apiVersion": api, "kind": kind}]))
    };
    let copy = "internal.cozystack.io/ca-cert-copy";
    table! {
        "owned by a Secret": owned("v1", "Secret") => "warn anchor-owner-ref";
        "a copy with its projection": owned("internal.cozystack.io/v1alpha1", "TenantProjection").label(copy, "true") => "admit";
        "a copy with no owner": anchor(&CA.crt).label(copy, "true") => "warn anchor-owner-ref";
    }
}

#[test]
fn a_source_offers_certificates_alone() {
    let source = tls("nats-a-ca", &CA).label("internal.cozystack.io/publish-ca-cert", "true");
    let naming = |field| source.clone().annotate("internal.cozystack.io/publish-ca-cert-key", field);
    table! {
        "ca.crt": source.clone().field("ca.crt", &CA.crt) => "admit";
        "no ca.crt": source.clone() => "warn ca-source";
        "a key in a comment": source.clone().field("ca.crt", format!("{}# {}", CA.crt, b64(&CA.key))) => "warn ca-source";
        "another field": naming("tls.crt") => "admit";
        "the key's field": naming("tls.key") => "warn ca-source";
    }
}
