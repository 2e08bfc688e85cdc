//! Users store settings. Add to the file and to these rows, and never change what they already have.

use pki_contract_e2e::host::validate_settings;

use crate::prelude::*;

const FORMAT_1: &str = include_str!("stored-settings.yaml");

#[test]
fn stored_settings_keep_working() {
    for empty in ["null", "{}", "{exposed: null, rules: null}"] {
        assert_eq!(validate_settings(&yaml(empty)), Ok(()));
    }
    let stored = |object: Value| create(object).under(FORMAT_1);
    let team = |object: Value| stored(object.within("team-a"));
    let vault = Spec::ca("vault").self_signed();
    let leaf = |spec: Spec| tls("vault-a-tls", &spec.signed_by(&vault));
    let asking = |spec: &str| {
        let sound = "dnsNames: [db.team-a.svc], subject: {organizations: [a]}, usages: [server auth]";
        team(certificate("web", "ClusterIssuer/corp-ca", &format!("{{{sound}, {spec}}}")))
    };
    let alert = object("notification.toolkit.fluxcd.io/v1beta3", "Alert", "a")
        .with("/spec", yaml("eventSources: [{namespace: '*'}]"));
    let copy = secret("a", &[]).annotate("from", "b");
    table! {
        "a preset's exposure, quarantined": stored(tls("a", &LEAF).exposed()) => "warn exposed-key";
        "exposure by name": stored(tls("redis-a-auth", &LEAF)) => "deny exposed-key";
        "an exception": stored(tls("legacy-a.tenant-ca", &CA)) => "deny anchor-shape";
        "a rule that is off": stored(tls("a", &Spec::leaf("db").days(-9, -1).signed_by(&CA))) => "admit";
        "a preset in its namespaces": stored(tls("root-ca", &LEAF).within("clusters-a")) => "warn wrong-role";
        "a preset outside them": stored(tls("root-ca", &LEAF)) => "admit";
        "a sound leaf": team(leaf(Spec::leaf("db"))) => "admit";
        "writers": team(leaf(Spec::leaf("db"))).by("alice") => "deny wrong-writer";
        "issuerNames": team(tls("vault-a-tls", &LEAF)) => "deny wrong-signer";
        "usages": team(leaf(Spec { usages: &[CLIENT], ..Spec::leaf("db") })) => "deny wrong-usage";
        "maxDuration": team(leaf(Spec::leaf("db").days(-1, 200))) => "deny wrong-lifetime";
        "renewBefore": team(leaf(Spec::leaf("db").days(-70, 10))) => "warn renewal-due";
        "requires": team(secret("vault-a-tls", &[])) => "deny missing-field";
        "createOnce": update(tls("vault-a-ca", &CA).within("team-a"), tls("vault-a-ca", &vault).within("team-a")).under(FORMAT_1) => "deny ca-replaced";
        "configMaps": team(object("v1", "ConfigMap", "vault-trust").with("/data/k", &*CA.key)) => "deny exposed-key";
        "within the limits": asking("privateKey: {algorithm: ECDSA}, ipAddresses: [192.0.2.7]") => "admit";
        "a key that is too small": asking("privateKey: {size: 2048}") => "deny certificate-limit";
        "another network": asking("privateKey: {algorithm: ECDSA}, ipAddresses: [198.51.100.7]") => "deny certificate-limit";
        "tenantRoles": stored(role_with("tenant-a", "[{apiGroups: [''], resources: [secrets], verbs: [get]}]")) => "deny granted-all";
        "caSources": stored(tls("a", &LEAF).label("publish", "true")) => "warn ca-source";
        "copies": update(secret("a", &[]), copy).under(FORMAT_1) => "deny copy-takeover";
        "optIns": stored(tls("a", &LEAF).annotate("share", "true")) => "deny copied-everywhere";
        "kinds and alerts": stored(alert) => "deny wildcard-namespace";
    }
    let mut labels = json!({
        "a": "b",
        "pki-contract/material": "ca-key",
        "pki-contract/owner": "vault-operator",
        "pki-contract/role": "ca",
        "pki-contract/tier": "interior",
    });
    labels["pki-contract/expires"] = vault.expires.clone().into();
    assert_eq!(team(tls("vault-a-ca", &vault)).labels(), labels);
}
