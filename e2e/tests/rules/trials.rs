//! What follows from an item marked `warnOnly` at most warns.

use crate::prelude::*;

const ENGINE: &str = "engines: [{name: e, warnOnly: true, secrets: [
    {role: ca, match: {names: [own-ca]}}, {role: trust-anchor, match: {names: [own-trust]}}]}]";

#[test]
fn an_engine_on_trial_softens_only_what_it_causes() {
    let trial = |object| create(object).under(ENGINE);
    let granting = |names: &str| {
        trial(role_with(
            "a-dashboard-resources",
            &format!("[{{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [{names}]}}]"),
        ))
    };
    let mismatched = tls("own-ca", &CA).field("tls.key", &LEAF.key);
    table! {
        "its role": trial(tls("own-ca", &LEAF)) => "warn wrong-role";
        "its role, with the rule named": trial(tls("own-ca", &LEAF)).under("rules: {wrong-role: deny}") => "deny wrong-role";
        "fields loaded only for its sake": trial(mismatched.clone().with("/type", "Opaque")) => "warn key-mismatch";
        "fields loaded anyway": trial(mismatched) => "deny key-mismatch";
        "its anchor": trial(secret("own-trust", &[("ca.crt", &CA.crt), ("k", &CA.key)])) => "warn exposed-key anchor-shape";
        "exposed anyway": trial(tls("own-ca", &CA).exposed()) => "deny exposed-key";
        "a grant of its name": granting("own-ca") => "warn granted-key";
        "a firm name after a hundred of its": granting(&("own-ca, ".repeat(120) + "nats-a-ca")) => "deny granted-key; warn granted-key";
    }
}

#[test]
fn limits_and_opt_ins_can_be_on_trial() {
    let limits = "certificates: [{allow: {isCA: false}, warnOnly: true}, {allow: {maxDuration: 2160h}}]";
    let asking = |spec| create(certificate("a", "Issuer/a", spec)).under(limits);
    table! {
        "the limit on trial": asking("isCA: true") => "warn certificate-limit";
        "both limits": asking("{isCA: true, duration: 8760h}") => "deny certificate-limit; warn certificate-limit";
        "an opt-in": create(tls("a", &CA).annotate("share", "b")).under("optIns: [{annotation: share, warnOnly: true}]") => "warn ca-key-copied";
    }
}
