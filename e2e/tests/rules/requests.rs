//! CertificateRequests are held to the limits of Certificates.

use pki_contract_e2e::csr::{COMMON_NAME, Csr, ORGANIZATION};

use crate::prelude::*;

const CORP: &str = "ClusterIssuer/corp";
const OWN: Csr =
    Csr { subject: &[], dns_names: &["api.tenant-acme.svc"], uris: &[], is_ca: false, usages: &[] };
const FOREIGN: Csr = Csr { dns_names: &["api.tenant-bank.svc"], ..OWN };

fn asking(csr: Csr) -> Value {
    certificate_request(CORP, &csr.with_key_of(&LEAF))
}

fn limited(request: Value, allow: &str) -> Write {
    let limit = format!("certificates: [{{match: {{names: [web], issuers: [{CORP}]}}, allow: {{{allow}}}}}]");
    create(request).under("presets: []").under(&limit).by("alice")
}

#[test]
fn each_limit_holds_for_the_csr_and_for_the_spec() {
    let names = "dnsNames: ['*.{namespace}.svc']";
    for (allow, beyond, field) in [
        (names, asking(FOREIGN), "request"),
        (names, asking(Csr { subject: &[(COMMON_NAME, "api.tenant-bank.svc")], ..OWN }), "request"),
        (names, asking(Csr { uris: &["spiffe://a/b"], ..OWN }), "request"),
        ("wildcards: false", asking(Csr { dns_names: &["*.a.org"], ..OWN }), "request"),
        (
            "subject: {organizations: [a]}",
            asking(Csr { subject: &[(ORGANIZATION, "system:masters")], ..OWN }),
            "request",
        ),
        ("required: [dnsNames]", asking(Csr { dns_names: &[], ..OWN }), "request"),
        ("isCA: false", asking(Csr { is_ca: true, ..OWN }), "request"),
        ("isCA: false", asking(OWN).with("/spec/isCA", true), "isCA"),
        ("maxDuration: 2160h", asking(OWN).with("/spec/duration", "8760h"), "duration"),
        ("usages: [signing, key encipherment]", asking(Csr { usages: &[CLIENT], ..OWN }), "request"),
        (
            "usages: [signing, key encipherment]",
            asking(OWN).with("/spec/usages", json!(["client auth"])),
            "usages[0]",
        ),
        ("keys: [{algorithm: ECDSA}]", certificate_request(CORP, &OWN.with_key_of(&RSA_LEAF)), "request"),
    ] {
        assert_eq!(limited(asking(OWN), allow).outcome(), "admit", "{allow}");
        let said = limited(beyond, allow).says();
        assert!(said.starts_with(&format!("[request-limit] spec.{field}: ")), "{allow}: {said}");
    }
}

#[test]
fn only_the_requester_earns_trust() {
    let foreign = |edit: fn(Value) -> Value| limited(edit(asking(FOREIGN)), "dnsNames: [a.org]");
    let posing =
        |request: Value| request.with("/spec/username", "system:serviceaccount:cert-manager:cert-manager");
    table! {
        "a tenant": foreign(|same| same) => "warn request-limit";
        "once the rule denies": foreign(|same| same).under("rules: {request-limit: deny}") => "deny request-limit";
        "cert-manager": foreign(|same| same).by("system:serviceaccount:cert-manager:cm") => "admit";
        "a namespace that starts alike": foreign(|same| same).by("system:serviceaccount:cert-manager-2:cm") => "warn request-limit";
        "a listed requester": foreign(|same| same).under("trustedRequesters: [ali*]") => "admit";
        "a tenant who names cert-manager": foreign(posing) => "warn request-limit";
        "cert-manager's, in an audit": foreign(posing).by("") => "admit";
        "nobody's, in an audit": foreign(|same| same).by("").under("trustedRequesters: ['*']") => "warn request-limit";
    }
}

#[test]
fn a_request_is_judged_only_where_a_limit_applies() {
    let garbage = |issuer| certificate_request(issuer, "hunter2 hunter2");
    let labelled = asking(FOREIGN).label("a", "b");
    table! {
        "an unreadable CSR": limited(garbage(CORP), "isCA: false") => "warn request-limit";
        "not even base64": limited(garbage(CORP).with("/spec/request", "!"), "isCA: false") => "warn request-limit";
        "another issuer": limited(garbage("Issuer/own"), "isCA: false") => "admit";
        "a spec of the wrong type": limited(garbage(CORP).with("/spec/usages", 7), "isCA: false") => "deny malformed";
        "another tenant's service": asking(FOREIGN) => "warn request-limit";
        "an update": update(asking(FOREIGN), labelled) => "admit";
        "an internal name at the edge": certificate_request("ClusterIssuer/letsencrypt-prod", &OWN.with_key_of(&LEAF)) => "warn request-limit";
    }
    assert_eq!(create(asking(OWN)).labels(), Value::Null);
}
