use pki_contract_e2e::host::validate_settings;

use crate::prelude::*;

#[test]
fn bad_settings_are_refused_with_their_path_and_the_choices() {
    let entry = |more: &str| format!("engines: [{{name: e, secrets: [{{match: {{names: [a]}}, {more}}}]}}]");
    let custody = |more: &str| format!("custody: [{{name: a, namespaces: [a], names: [a], {more}}}]");
    let stamp = |labels: &str| format!("stamps: [{{match: {{names: [a]}}, labels: {{{labels}}}}}]");
    for (settings, path, hint) in [
        ("preset: []".into(), "preset", "`presets`"),
        ("presets: [flux, cosystack]".into(), "presets[1]", "cozystack, eck"),
        ("presets: [{name: flux, namespace: [a]}]".into(), "presets[0].namespace", "`namespaces`"),
        ("phase: both".into(), "phase", "`mutate`"),
        ("warnOnly: [1]".into(), "warnOnly", "boolean"),
        ("rules: {exposed-keys: warn}".into(), "rules.exposed-keys", "`exposed-key`"),
        ("rules: {expired: block}".into(), "rules.expired", "`deny`"),
        ("rules: {expired: quarantine}".into(), "rules.expired", "exposed-key and stale-exposure"),
        ("exceptions: [{rules: [expired], reason: r}]".into(), "exceptions[0]", "`namespaces`"),
        (
            "exceptions: [{rules: [expired], namespaces: [a], reason: ' '}]".into(),
            "exceptions[0].reason",
            "why",
        ),
        (
            "exceptions: [{rules: [expired], namespaces: [a], reason: r, until: soon}]".into(),
            "exceptions[0].until",
            "YYYY-MM-DD",
        ),
        ("exposed: [{names: [a]}, {}]".into(), "exposed[1]", "empty match"),
        ("exposed: [{names: []}]".into(), "exposed[0].names", "empty list"),
        ("exposed: [{names: ['!a']}]".into(), "exposed[0].names[0]", "exclusions alone"),
        ("exposed: [{roles: [root]}]".into(), "exposed[0].roles[0]", "trust-anchor"),
        ("exposed: [{labels: {'a b': c}}]".into(), "exposed[0].labels", "label key"),
        ("exposed: [{labels: {pki-contract/role: ca}}]".into(), "exposed[0].labels", "own output"),
        ("engines: [{name: e, owner: a b}]".into(), "engines[0].owner", "label value"),
        (entry("role: root"), "engines[0].secrets[0].role", "`credentials`"),
        (entry("role: leaf, maxDuration: 90d"), "engines[0].secrets[0].maxDuration", "2160h"),
        (entry("role: leaf, renewBefore: 130%"), "engines[0].secrets[0].renewBefore", "100%"),
        (entry("role: leaf, signedBy: '*-ca'"), "engines[0].secrets[0].signedBy", "match.names"),
        (
            "certificates: [{allow: {ipAddresses: [10.0.0.0/33]}}]".into(),
            "certificates[0].allow.ipAddresses[0]",
            "CIDR",
        ),
        (
            "certificates: [{allow: {usages: [serverAuth]}}]".into(),
            "certificates[0].allow.usages[0]",
            "server auth",
        ),
        (
            "exceptions: [{rules: [expird], namespaces: [a], reason: r}]".into(),
            "exceptions[0].rules[0]",
            "`expired`",
        ),
        ("kinds: [Alerts]".into(), "kinds[0]", "`Alert`"),
        (entry("role: leaf, referencedBy: Pod"), "engines[0].secrets[0].referencedBy", "`Karmada`"),
        ("exposed: [{material: [key]}]".into(), "exposed[0].material[0]", "ca-key"),
        ("trusted: [alice]".into(), "trusted[0]", "User/NAME"),
        ("trusted: [Group/a, ServiceAccount/a]".into(), "trusted[1]", "NAMESPACE/NAME"),
        ("trustedRequesters: [ServiceAccount/a/b]".into(), "trustedRequesters[0]", "system:serviceaccount:"),
        ("custody: [{name: a, names: [a]}]".into(), "custody[0]", "`namespaces`"),
        (custody("readers: [a]"), "custody[0].readers[0]", "Group/NAME"),
        (custody("publicKeys: ['sha256:abc']"), "custody[0].publicKeys[0]", "44 characters"),
        (stamp("pki-contract/a: b"), "stamps[0].labels", "may not be stamped"),
        (stamp(&format!("{TENANT}: 'true'")), "stamps[0].labels", "may not be stamped"),
    ] {
        let error = validate_settings(&yaml(&settings)).unwrap_err();
        assert!(error.starts_with(&format!("{path}: ")) && error.contains(hint), "{settings}: {error}");
    }
}

#[test]
fn a_pin_is_the_canonical_base64_of_32_bytes() {
    let is_taken = |pin: &str| {
        let item = json!({"name": "a", "namespaces": ["a"], "names": ["a"], "publicKeys": [pin]});
        validate_settings(&json!({"custody": [item]})).is_ok()
    };
    let pin = |bytes: &[u8]| format!("sha256:{}", b64(bytes));
    let sound = pin(&[0xfb; 32]);
    assert!(is_taken(&sound));
    for unsound in [
        pin(&[0xfb; 31]),
        pin(&[0xfb; 33]),
        pin(&[]),
        sound.replace("sha256", "SHA256"),
        sound.replace('=', ""),
        sound.replace('+', "-"),
        sound.replacen('+', " ", 1),
        // The last character has two bits to spare, and no key's pin sets them.
        sound.replace("s=", "t="),
    ] {
        assert!(!is_taken(&unsound), "{unsound}");
    }
}

#[test]
fn a_subject_has_a_kind_and_every_part_of_its_name() {
    let is_taken = |subject: &str| validate_settings(&json!({"trusted": [subject]})).is_ok();
    for sound in
        ["User/a", "User/a/b", "!Group/*", "ServiceAccount/a/b", "!ServiceAccount/*", "ServiceAccount/*/*"]
    {
        assert!(is_taken(sound), "{sound}");
    }
    for account in ["", "a", "a/", "/b", "*/", "a/b/c", "a/b/"] {
        assert!(!is_taken(&format!("ServiceAccount/{account}")), "{account}");
    }
    for unsound in ["", "*", "User", "User/", "Group/", "user/a"] {
        assert!(!is_taken(unsound), "{unsound}");
    }
}
