//! `init --update`, and the rule that says when to run it.

use pki_contract_e2e::csr::pin;
use pki_contract_e2e::pki::{LEAF, OTHER_CA};
use pki_contract_e2e::process::Finished;

use super::*;

fn update(settings: &str, objects: &[Value]) -> Finished {
    cli("init --update s -", &[("s", settings.as_bytes())], json!(objects).to_string())
}

fn not_covered(objects: &[Value], settings: &str) -> Vec<String> {
    let mut lines = check(&objects.iter().collect::<Vec<_>>(), settings);
    lines.retain(|line| line.starts_with("not-covered"));
    lines.sort();
    lines
}

/// `corp` with a new key, beside a second CA, a public issuer, a mesh and a new controller.
fn grown() -> Vec<Value> {
    let mut objects = vec![
        tls("corp-ca", &OTHER_CA).within("cert-manager"),
        cluster_issuer("corp", "ca: {secretName: corp-ca}"),
        tls("partner-ca", &database(1).0).within("cert-manager"),
        cluster_issuer("partner", "ca: {secretName: partner-ca}"),
        cluster_issuer("public", "acme: {server: 'https://acme-v02.api.letsencrypt.org/directory'}"),
        tls("linkerd-identity-issuer", &database(2).0).within("linkerd"),
    ];
    objects.extend(reads_secrets("traefik", "ServiceAccount/traefik/traefik"));
    objects
}

#[test]
fn it_adds_what_is_new_and_keeps_every_character() {
    let mut before = corp();
    before.push(config_map("a", "a", "a").within("shop"));
    let written = run("init", &before) + "# Reviewed in March.\nrules: {key-away: deny}  # at last\n";
    assert_eq!(not_covered(&before, &written), [""; 0]);
    assert_eq!(not_covered(&grown(), &written), ["not-covered partner", "not-covered partner-ca"]);

    let (own, old_pin) = ("name: own, namespaces: [cert-manager], names: [corp-ca]", pin(&CA));
    for settings in [
        format!("\u{feff}{}", written.replace('\n', "\r\n")),
        written,
        format!("---\npresets: []\ncustody:\n- {{{own}, publicKeys: ['{old_pin}']}} # mine\n# the end"),
        format!("custody: [{{{own}}}]\ncertificates:  # none yet\n"),
        yaml(&format!("{{presets: [], custody: [{{{own}}}]}}")).to_string(),
    ] {
        let updated = update(&settings, &grown()).ok();
        let mut rest = updated.chars();
        assert!(settings.chars().all(|kept| rest.any(|each| each == kept)), "{updated}");
        let value = yaml(updated.trim_start_matches('\u{feff}'));
        let has = |list: &Value, item: &str| list.as_array().unwrap().contains(&json!(item));
        assert!(has(&value["custody"][0]["publicKeys"], &pin(&OTHER_CA)), "{updated}");
        assert_eq!(value["custody"][1]["names"], json!(["partner-ca"]));
        assert!(has(&value["presets"], "linkerd"));
        assert_eq!(has(&value["presets"], "cozystack"), !settings.contains("presets"));
        assert_eq!((&value["engines"][0]["tier"], value.get("trusted")), (&json!("edge"), None));
        assert_eq!(not_covered(&grown(), &updated), [""; 0]);
        let again = update(&updated, &grown());
        assert_eq!((again.out, &*again.err), (updated, ""));
    }
}

#[test]
fn it_blesses_no_copy_and_keeps_an_exclusion() {
    let mut objects = corp();
    objects.push(config_map("a", "a", "a").within("dev"));
    let settings = run("init", &objects).replace("[dev]", "['!dev']");
    objects.extend([tls("copy", &CA).within("cert-manager"), tls("copy", &CA).within("a-team")]);
    assert_eq!(update(&settings, &objects).ok(), settings);

    objects.push(tls("web", &LEAF).within("shop"));
    let limit = &yaml(&update(&settings, &objects).ok())["certificates"][0];
    assert_eq!(limit["allow"]["knownNamespaces"], json!(["!dev", "shop"]));
}

#[test]
fn a_platform_comes_first_and_gains_its_namespaces() {
    let plane =
        |namespace| object("hypershift.openshift.io/v1beta1", "HostedControlPlane", "a").within(namespace);
    let first = update("presets: [flux]\n", &[plane("one")]).ok();
    let second = update(&first, &[plane("one"), plane("two")]).ok();
    assert_eq!(
        yaml(&second)["presets"],
        json!([{"name": "hypershift", "namespaces": ["one", "two"]}, "flux"])
    );
}

#[test]
fn it_refuses_a_file_that_it_would_damage() {
    let item = |name| format!("name: {name}, namespaces: [cert-manager], names: [{name}]");
    let (first, second) = (item("old"), item("corp-ca"));
    let aliased = format!(
        "custody: [{{{first}, publicKeys: &pins ['{}']}}, {{{second}, publicKeys: *pins}}]",
        pin(&CA)
    );
    for settings in ["", "custody: 1", &aliased] {
        let result = update(settings, &grown());
        assert_eq!((result.status, &*result.out), (2, ""), "{settings}");
    }
}

#[test]
fn nothing_is_uncovered_without_settings() {
    assert_eq!(not_covered(&corp(), ""), [""; 0]);
    assert_eq!(
        not_covered(&corp(), "warnOnly: true\npresets: []"),
        ["not-covered corp", "not-covered corp-ca"]
    );
    let bare = "{presets: [], certificates: [{match: {issuers: [corp]}, allow: {isCA: false}}]}";
    assert_eq!(not_covered(&corp(), bare), ["not-covered corp-ca"]);
}
