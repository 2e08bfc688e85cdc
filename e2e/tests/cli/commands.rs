//! What each command prints.

use crate::*;

#[test]
fn output_is_escaped_and_dated() {
    let (odd, secret) = ("a\u{1b}[2J\u{202e}.json", tls("a", &LEAF).to_string());
    let text = cli("check --at 2999-01-01 .", &[(odd, secret.as_bytes())], "").ok();
    assert!(text.is_ascii() && !text.contains('\u{1b}') && text.contains("warn [expired]"), "{text}");
    let as_json = cli("check -o json --at 2999-01-01 .", &[(odd, secret.as_bytes())], "");
    assert!(as_json.out.is_ascii() && findings(&as_json)[0]["file"] == format!("./{odd}"), "{as_json:?}");
}

#[test]
fn grants_are_joined_to_what_they_name() {
    let rules = json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": ["shop-a-tls"]}]);
    let role = object("rbac.authorization.k8s.io/v1", "Role", "a-dashboard-resources").with("/rules", rules);
    let spec = yaml(
        "{application: {kind: Shop}, release: {prefix: shop-}, secrets: {include: [{resourceNames: ['shop-{{ .name }}-tls', '{{ .name }}']}]}}",
    );
    let definition = object("cozystack.io/v1alpha1", "ApplicationDefinition", "shop").with("/spec", spec);
    let both = ["granted-key shop", "granted-key a-dashboard-resources"];
    let keyed = tls("shop-a-tls", &LEAF);
    assert_eq!(check(&[&role, &definition, &keyed], ""), both);
    assert_eq!(check(&[&role, &definition, &certificate("shop-a-tls", "Issuer/a", "{}")], ""), both);
    assert_eq!(check(&[&role, &definition, &keyed.clone().within("tenant-other")], ""), both[..1]);
    assert_eq!(
        check(&[&role, &definition, &keyed.label("apps.cozystack.io/application.kind", "Other")], ""),
        both[1..]
    );
    assert_eq!(
        check(
            &[&role, &definition, &secret("shop-a-tls", &[("ca.crt", &CA.crt)]), &tls("unrelated", &LEAF)],
            ""
        ),
        both[..0]
    );
}

#[test]
fn lookups_are_answered_from_the_input() {
    let vault = include_str!("../../../examples/own-engine.settings.yaml");
    let twin = tls("vault-a-ca", &Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed()).within("team-x");
    let leaf = tls("vault-a-tls", &LEAF).within("team-x");
    assert_eq!(check(&[&leaf, &twin], vault), ["wrong-signer vault-a-tls"]);
    assert_eq!(check(&[&leaf, &twin], &format!("{vault}lookups: false")), [""; 0]);
    assert_eq!(check(&[&leaf], vault), [""; 0]);
    assert_eq!(check(&[&leaf], &format!("{vault}lookups: true")), ["lookup-failed vault-a-tls"]);
}

#[test]
fn extract_copies_certificates_alone_or_nothing() {
    let source =
        |pem: String| tls("nats-a-ca", &CA).field("ca.crt", pem).annotate("backup", &CA.key).to_string();
    let anchor =
        yaml(&cli("extract --release nats-a -", &[], source(format!("# a comment\r\n{}", CA.crt))).ok());
    assert_eq!(
        anchor,
        secret("nats-a.tenant-ca", &[("ca.crt", &CA.crt)])
            .label("internal.cozystack.io/tenant-ca", "true")
            .label("helm.toolkit.fluxcd.io/name", "nats-a")
    );
    let owner = |kind| json!({"apiVersion": "cert-manager.io/v1", "kind": kind, "name": "a", "uid": "1-2"});
    let owned = tls("a", &CA).field("ca.crt", &CA.crt).with(
        "/metadata/ownerReferences",
        json!([owner("Secret"), owner("Certificate").with("/controller", true)]),
    );
    let anchor = yaml(&cli("extract --release nats-a -", &[], owned.to_string()).ok());
    assert_eq!(anchor["metadata"]["ownerReferences"], json!([owner("Certificate")]));
    let sound = source(CA.crt.clone());
    for (options, input) in [
        ("a", source(format!("{}{}", CA.crt, CA.key))),
        ("a", source(format!("{}# {}", CA.crt, b64(&CA.key)))),
        ("a", source(LEAF.crt.clone())),
        ("a", source(String::new())),
        ("a --key tls.key", sound.clone()),
        ("a", sound.repeat(2)),
    ] {
        let result = cli(&format!("extract --release {options} -"), &[], input);
        assert_eq!((result.status, &*result.out), (1, ""), "{options}: {}", result.err);
    }
}

#[test]
fn contract_and_explain_give_the_reasons() {
    let settings = b"presets: [{name: hypershift, overrides: [{match: {roles: [leaf]}, maxDuration: 99h}]}]";
    let table = cli("contract -s s.yaml", &[("s.yaml", settings)], "").ok();
    assert!(
        table.contains("maxDuration 99h") && !table.contains("8760h") && !table.contains("kafka"),
        "{table}"
    );
    let guarded =
        b"{presets: [], engines: [{name: e, warnOnly: true, secrets: [{match: {names: [a]}, role: ca}]}],
        custody: [{name: root, namespaces: [tenant-acme], names: [a], readers: [Group/pki]}]}";
    let table = cli("contract -s s", &[("s", guarded)], "").ok();
    assert!(table.contains("only warns") && table.ends_with("  readers Group/pki\n"), "{table}");
    assert!(
        cli("explain -s s -", &[("s", guarded)], tls("a", &CA).to_string())
            .ok()
            .contains("custody item root")
    );
    let explained = cli(
        "explain -",
        &[],
        json!([tls("kafka-a-clients-ca", &CA).exposed(), secret("app", &[])]).to_string(),
    )
    .ok();
    for line in [
        "entry: ca of the engine kafka, owned by strimzi",
        "by label internal.cozystack.io/tenantresource=true",
        "entry: none",
        "not exposed",
    ] {
        assert!(explained.contains(line), "{line}: {explained}");
    }
}

#[test]
fn an_empty_settings_file_is_pointed_out() {
    let note = |settings: &[u8]| cli("contract -s s.yaml", &[("s.yaml", settings)], "").err;
    assert!(note(b"").starts_with("note: s.yaml is empty, which means the Cozystack contract"));
    assert_eq!(note(b"{}"), "");
}
