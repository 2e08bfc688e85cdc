//! Actions, exceptions, leniency and messages.

use pki_contract_e2e::host::{self, Cluster};

use crate::prelude::*;

fn hidden() -> Value {
    secret("app", &[("k", &LEAF.key)])
}

fn leak() -> Value {
    hidden().exposed()
}

#[test]
fn what_is_not_a_write_of_a_known_kind_is_untouched() {
    let write = request(&leak(), None);
    for request in [
        write.clone().with("/operation", "DELETE"),
        write.clone().with("/subResource", "status"),
        write.clone().with("/kind/group", "example.org"),
        write.with("/kind/kind", "Endpoints"),
    ] {
        assert_eq!(host::validate(&request, &json!({}), &Cluster::default()), json!({"accepted": true}));
    }
}

#[test]
fn nothing_stored_is_stuck() {
    let finalized = |object: Value| object.with("/metadata/finalizers", json!(["a"]));
    let applied = |text: &str, key: &str| leak().annotate("last-applied", &format!("{text} {}", b64(key)));
    let bad = certificate("a", "Issuer/a", "duration: 90d");
    table! {
        "a finalizer comes off a leak": update(finalized(leak()), leak()) => "warn exposed-key";
        "and off a malformed Certificate": update(finalized(bad.clone()), bad) => "warn malformed";
        "the leak is closed": update(leak(), hidden()) => "admit";
        "it is exposed later": update(hidden(), leak()) => "deny exposed-key";
        "it is exposed a second way": update(leak(), leak().label("apps.cozystack.io/user-secret", "true")) => "deny exposed-key";
        "it is frozen": update(leak(), leak().with("/immutable", true)) => "deny exposed-key";
        "its data changes": update(leak(), leak().field("a", "b")) => "deny exposed-key";
        "it gains a key in an annotation": update(leak(), applied("", &LEAF.key)) => "deny exposed-key";
        "the annotation is rewritten": update(applied("a:", &LEAF.key), applied("b:", &LEAF.key)) => "warn exposed-key";
        "its key goes into a second one": update(applied("", &LEAF.key), applied("", &LEAF.key).annotate("b", &LEAF.key)) => "deny exposed-key";
        "with another key": update(applied("", &LEAF.key), applied("", &CA.key)) => "deny exposed-key";
        "an old offender renews": update(tls("nats-a-tls", &CA), tls("nats-a-tls", &Spec::ca("interior-ca").days(0, 90).self_signed())) => "warn wrong-role";
        "a sound one starts to offend": update(tls("nats-a-tls", &LEAF), tls("nats-a-tls", &CA)) => "deny wrong-role";
    }
}

#[test]
fn actions_and_exceptions_decide() {
    let under = |settings| create(leak()).under(settings);
    let excused = |more: &str| {
        create(leak()).under(&format!("exceptions: [{{rules: [exposed-key], reason: moving, {more}}}]"))
    };
    table! {
        "warn": under("rules: {exposed-key: warn}") => "warn exposed-key";
        "off": under("rules: {exposed-key: 'off'}") => "admit";
        "off, as YAML 1.1 reads it": under("rules: {exposed-key: false}") => "admit";
        "warnOnly": under("warnOnly: true") => "warn exposed-key";
        "warnOnly, but for this rule": under("{warnOnly: true, rules: {exposed-key: deny}}") => "deny exposed-key";
        "an exception": excused("namespaces: [tenant-*], names: [app], until: 2999-01-01") => "admit";
        "one that ran out": excused("namespaces: ['*'], until: 2020-01-01") => "deny exposed-key";
        "one for another namespace": excused("namespaces: [shop]") => "deny exposed-key";
    }
    assert_eq!(
        excused("namespaces: ['*']").ask("validate")["audit_annotations"],
        json!({"exception": "moving"})
    );
}

#[test]
fn quarantine_hides_or_denies() {
    let quarantined = |object| create(object).under("rules: {exposed-key: quarantine}");
    table! {
        "a label exposes it": quarantined(leak()) => "warn exposed-key";
        "a label makes it an anchor": quarantined(leak().label(TENANT_CA, "true")) => "warn exposed-key";
        "its name exposes it": quarantined(leak().with("/metadata/name", "redis-a-auth")) => "deny exposed-key";
        "its name makes it an anchor": quarantined(leak().with("/metadata/name", "a.tenant-ca")) => "deny exposed-key anchor-shape";
    }
    let labels = quarantined(leak().label(TENANT_CA, "true")).labels();
    assert_eq!([&labels[TENANT], &labels[TENANT_CA]], ["false", "false"]);
    assert_eq!(quarantined(leak()).ask("validate")["code"], 403);
}

#[test]
fn bad_input_is_refused_by_field_and_never_quoted() {
    for (object, field) in [
        (leak().with("/data/k", "hunter2!"), "data.k"),
        (leak().with("/data/k", json!(["hunter2"])), "data.k"),
        (leak().with("/data", "hunter2"), "data"),
        (certificate("a", "Issuer/a", "privateKey: [hunter2]"), "spec.privateKey"),
        (leak().with("/metadata/labels/a", 7), "metadata.labels.a"),
        (certificate("a", "Issuer/a", "dnsNames: [a, {hunter2: 1}]"), "spec.dnsNames[1]"),
    ] {
        let response = create(object.clone()).ask("all");
        let message = response["message"].as_str().unwrap();
        assert!(
            message.starts_with(&format!("[malformed] {field}: ")) && !message.contains("hunter2"),
            "{message}"
        );
        assert_eq!(
            (&response["code"], &create(object).ask("mutate")["accepted"]),
            (&json!(400), &json!(true))
        );
    }
    for payload in
        [&b"hunter2"[..], b"\xff", b"", br#"{"request":"hunter2"}"#, br#"{"request":{},"settings":{"x":1}}"#]
    {
        let response = pki_contract_e2e::native::answer(payload, &Cluster::default());
        assert!(response["code"] == 400 && !response.to_string().contains("hunter2"), "{response}");
    }
    let labeller = pki_contract_e2e::native::answer(
        br#"{"request":7,"settings":{"phase":"mutate"}}"#,
        &Cluster::default(),
    );
    assert_eq!(labeller["accepted"], true);
}

#[test]
fn messages_are_short_and_plain() {
    let many = (0..150)
        .fold(leak(), |object, n| object.field(&format!("\u{1b}[2J\n{n:03}{}", "é".repeat(500)), &LEAF.key));
    let denial = create(many.clone().field("z", "BZh91AY&SY")).says();
    let lines: Vec<_> = denial.lines().collect();
    assert_eq!((lines.len(), lines[10]), (11, "and 142 more"));
    assert!(
        lines[0].starts_with("[exposed-key] data.(invalid key): ") && lines[9].starts_with("[uninspectable]"),
        "{denial}"
    );
    assert!(
        create(many).under("warnOnly: true").says().lines().all(|line| line.len() <= 256 && line.is_ascii())
    );
}

#[test]
fn text_from_an_object_is_escaped() {
    let said = create(
        certificate("a", "ClusterIssuer/letsencrypt-a", "{}").with("/spec/commonName", "\u{1b}[2J\né"),
    )
    .says();
    assert!(said.contains(r"\u{1b}[2J\n\u{e9}"), "{said}");
}

#[test]
fn a_fault_is_called_what_it_is() {
    let repeated =
        br#"{"request": {"kind": {"kind": "Secret"}, "object": {"metadata": {"name": "a", "name": "b"}}}}"#;
    let response = pki_contract_e2e::native::answer(repeated, &Cluster::default());
    assert_eq!(response["message"], "[malformed] metadata.name: is a repeated key; keep one of the two");
    let long = certificate("a", "Issuer/a", "{}").with("/spec/literalSubject", "CN=a,".repeat(4000));
    assert!(create(long).says().contains("is over 16 KiB"));
    let plain = secret("redis-a-auth", &[]).with("/stringData/k", &*LEAF.key);
    assert!(create(plain).says().starts_with("[exposed-key] stringData.k: "));
}

#[test]
fn a_match_on_material_cannot_clear_what_is_not_opened() {
    let packed = || secret("backup", &[("pki.xz", &[&b"\xfd7zXZ\0"[..], &[7; 60]].concat())]);
    let under = |scope: &str| create(packed()).under(&format!("{{presets: [], exposed: [{scope}]}}"));
    table! {
        "it may hold such a key": under("{namespaces: [tenant-*], material: [ca-key]}") => "warn unchecked";
        "in another namespace": under("{namespaces: [team-*], material: [ca-key]}") => "admit";
        "exposed whatever it holds": under("{material: [ca-key]}, {names: [backup]}") => "deny uninspectable";
    }
}

#[test]
fn material_matches_by_content() {
    let by_content = |object| create(object).under("{presets: [], exposed: [{material: [ca-key]}]}");
    let lone_key = || secret("own", &[("key", &CA.key)]);
    let entry = |scope: &str| format!("engines: [{{name: e, secrets: [{{role: ca, match: {{{scope}}}}}]}}]");
    table! {
        "a CA under any names": by_content(secret("x", &[("a", &CA.crt), ("b", &CA.key)])) => "deny exposed-key";
        "a leaf": by_content(tls("x", &LEAF)) => "admit";
        "a key alone": by_content(lone_key()) => "admit";
        "a key alone, listed as a CA's": by_content(lone_key()).under(&entry("names: [own]")) => "deny exposed-key";
        "an entry for CAs does not make a leaf one": by_content(tls("x", &LEAF)).under(&entry("material: [ca-key]")) => "admit";
        "a Certificate for a CA": by_content(certificate("x", "Issuer/a", "isCA: true")) => "deny exposed-key";
    }
}
