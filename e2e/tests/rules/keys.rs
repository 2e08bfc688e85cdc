//! What counts as a private key, and what exposes it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use data_encoding::HEXLOWER;
use p256::pkcs8::der::{Decode, asn1::AnyRef};
use pki_contract::internals::material::scan::{FoundKey, scan_one};
use pki_contract::internals::material::{Budget, Certificate, Pin, Work};
use pki_contract_e2e::host::Cluster;
use pki_contract_e2e::workloads::passwords;
use sha2::{Digest, Sha256};

use crate::prelude::*;

fn shown(value: impl AsRef<[u8]>) -> Write {
    create(secret("app", &[("value", &value)]).exposed())
}

fn gate(value: &[u8]) -> String {
    pki_contract_e2e::host::outcome(&shown(value).ask("validate"))
}

/// Each form bare and in each wrapping, for which the gate does not give `expected`.
fn misjudged(forms: Vec<(&str, Vec<u8>)>, expected: &str) -> Vec<String> {
    let bare: Wrapping = ("nothing", <[u8]>::to_vec);
    let all = forms.iter().flat_map(|(form, value)| {
        [bare].into_iter().chain(WRAPPINGS).map(move |(name, wrap)| (form, name, wrap(value)))
    });
    all.map(|(form, name, value)| (form, name, gate(&value)))
        .filter(|row| row.2 != expected)
        .map(|row| format!("{row:?}"))
        .collect()
}

#[test]
fn every_key_form_is_found_in_every_wrapping() {
    assert_eq!(misjudged(key_forms(), "deny exposed-key"), [""; 0]);
}

#[test]
fn no_harmless_form_is_a_key_in_any_wrapping() {
    assert_eq!(misjudged(harmless_forms(), "admit"), [""; 0]);
}

fn stack(random: &mut fastrand::Rng, value: Vec<u8>) -> (Vec<&'static str>, Vec<u8>) {
    let wrappings: Vec<_> =
        (0..random.usize(..=4)).map(|_| WRAPPINGS[random.usize(..WRAPPINGS.len())]).collect();
    (
        wrappings.iter().map(|(name, _)| *name).collect(),
        wrappings.iter().fold(value, |value, (_, wrap)| wrap(&value)),
    )
}

#[test]
fn a_generated_key_is_found_under_any_four_wrappings() {
    let mut random = fastrand::Rng::with_seed(1);
    let keys = (0..12).map(|seed| {
        Spec { seed, key: [Kind::P256, Kind::Ed25519, Kind::P384][seed as usize % 3], ..Spec::leaf("k") }
            .self_signed()
    });
    let keys: Vec<_> = keys
        .flat_map(|key| [key.key.into_bytes(), key.key_der, key.traditional_der])
        .chain([RSA_LEAF.key_der.clone()])
        .collect();
    for round in 0..600 {
        let (names, value) = stack(&mut random, keys[round % keys.len()].clone());
        assert_eq!(gate(&value), "deny exposed-key", "round {round}: {names:?}");
    }
}

#[test]
fn a_random_password_is_never_a_key() {
    let mut generator = fastrand::Rng::with_seed(2);
    for round in 0..600 {
        let length = generator.usize(1..300);
        let password = if round % 2 == 0 {
            random(round, length)
        } else {
            (0..length).map(|_| generator.u8(b' '..=b'~')).collect()
        };
        let (names, value) = stack(&mut generator, password);
        assert_eq!(gate(&value), "admit", "round {round}: {names:?}");
    }
}

#[test]
fn what_cannot_be_opened_is_refused() {
    let nested = |times, inner: &[u8]| (0..times).fold(inner.to_vec(), |value, _| gzip(&value));
    let text = b"nothing to see in here at all";
    let xz = [&b"\xfd7zXZ\0"[..], &random(1, 60)].concat();
    let edited = |mut bytes: Vec<u8>, at: usize| {
        bytes[at] ^= 1;
        bytes
    };
    let deflated = zip(text, zip::CompressionMethod::Deflated);
    table! {
        "xz": shown(&xz) => "deny uninspectable";
        "xz in base64 after a word": shown(format!("see\n{}", b64(&xz))) => "deny uninspectable";
        "xz in a tar": shown(tar(&xz)) => "deny uninspectable";
        "zstd": shown(b"\x28\xb5\x2f\xfd....") => "deny uninspectable";
        "bzip2": shown(b"BZh91AY&SY....") => "deny uninspectable";
        "a password that starts like bzip2": shown(b"BZh9-and-then-some-more") => "admit";
        "7z": shown(b"7z\xbc\xaf\x27\x1c....") => "deny uninspectable";
        "gzip cut short": shown(&gzip(&random(1, 99))[..50]) => "deny uninspectable";
        "gzip with a flipped bit": shown(edited(gzip(&random(1, 99)), 50)) => "deny uninspectable";
        "a key in a second gzip member": shown([gzip(text), gzip(&LEAF.key_der)].concat()) => "deny exposed-key";
        "a second gzip member cut short": shown([gzip(text), gzip(&random(1, 99))[..50].to_vec()].concat()) => "deny uninspectable";
        "a key after the gzip": shown([gzip(text), LEAF.key_der.clone()].concat()) => "deny exposed-key";
        "gzip without its length": shown(&gzip(text)[..gzip(text).len() - 2]) => "deny uninspectable";
        "gzip, then text with escapes": shown([&gzip(text)[..], b"and after it, a line\\nand one more"].concat()) => "admit";
        "a zip, then text with escapes": shown([&deflated[..], b"see the file my%20notes.txt in it"].concat()) => "admit";
        "a zip without its end": shown(&deflated[..deflated.len() - 30]) => "deny uninspectable";
        "an encrypted zip": shown(edited(deflated.clone(), 6)) => "deny uninspectable";
        "a zip with a wrong checksum": shown(edited(deflated, 14)) => "deny uninspectable";
        "six layers over text": shown(nested(6, text)) => "admit";
        "six layers over a key": shown(nested(6, LEAF.key.as_bytes())) => "deny exposed-key";
        "seven layers": shown(nested(7, text)) => "deny uninspectable";
        "xz that is not exposed": secret("app", &[("value", &xz)]) => "admit";
    }
}

#[test]
fn a_key_is_refused_only_where_it_is_exposed() {
    let keyed = |name| secret(name, &[("k", &LEAF.key)]);
    let own = "{presets: [], exposed: [{namespaces: [public-*], names: ['*', '!private-*']}, {annotations: {share: y*}}]}";
    table! {
        "not exposed": keyed("app") => "admit";
        "tenantresource": keyed("app").exposed().within("shop") => "deny exposed-key";
        "tenantresource in another case": keyed("app").label(TENANT, "True") => "admit";
        "user-secret": keyed("app").label("apps.cozystack.io/user-secret", "true") => "deny exposed-key";
        "a granted name": keyed("redis-a-auth") => "deny exposed-key";
        "a granted name elsewhere": keyed("redis-a-auth").within("shop") => "admit";
        "in stringData": secret("app", &[]).exposed().with("/stringData/k", &*LEAF.key) => "deny exposed-key";
        "in an annotation": secret("app", &[]).exposed().annotate("a", &b64(&LEAF.key)) => "deny exposed-key";
        "a namespace of one's own": create(keyed("app").within("public-a")).under(own) => "deny exposed-key";
        "a generated name there": create(keyed("").with("/metadata/generateName", "a-").within("public-a")).under(own) => "deny exposed-key";
        "an excluded name there": create(keyed("private-a").within("public-a")).under(own) => "admit";
        "an annotation of one's own": create(keyed("app").annotate("share", "yes")).under(own) => "deny exposed-key";
        "no presets": create(keyed("app").exposed()).under(own) => "admit";
    }
}

#[test]
fn the_admin_kubeconfig_may_hold_its_client_key_and_no_other() {
    let config = kubeconfig(Some(&LEAF));
    let admin = |config: &str| {
        secret("kubernetes-a-admin-kubeconfig", &[("admin.conf", &config)])
            .exposed()
            .label("apps.cozystack.io/application.kind", "Kubernetes")
    };
    let two_keys = config.replace(&b64(&LEAF.key), &b64(format!("{}{}", LEAF.key, CA.key)));
    table! {
        "as Kamaji writes it": admin(&config) => "admit";
        "in JSON": admin(&yaml(&config).to_string()) => "admit";
        "a key beside it": admin(&config).field("tls.key", &LEAF.key) => "deny exposed-key";
        "under another name": admin(&config).field("other.conf", &config) => "deny exposed-key";
        "a key in a comment": admin(&format!("{config}# {}\n", b64(&CA.key))) => "deny exposed-key";
        "two keys in client-key-data": admin(&two_keys) => "deny exposed-key";
        "the CA's key as the client's": admin(&kubeconfig(Some(&CA))) => "deny exposed-key";
        "another kind of application": admin(&config).label("apps.cozystack.io/application.kind", "Other") => "deny exposed-key";
    }
}

#[test]
fn a_header_with_no_body_is_not_called_a_key() {
    let bare = shown("# -----BEGIN PRIVATE KEY-----\n# ...\n").says();
    assert!(bare.starts_with("[exposed-key]") && bare.contains("only its PEM header"), "{bare}");
    let whole = shown(&LEAF.key).says();
    assert!(whole.contains("a private key (PEM)"), "{whole}");
}

/// The one key in the value.
fn found(value: impl AsRef<[u8]>) -> FoundKey {
    let mut keys = scan_one(value.as_ref(), &Budget::default()).keys;
    assert_eq!(keys.len(), 1, "{keys:?}");
    keys.remove(0)
}

fn pin(value: impl AsRef<[u8]>) -> Option<Pin> {
    found(value).parsed?.pin(&Budget::default())
}

fn pin_of(identity: &Identity) -> Option<Pin> {
    Some(Pin(Sha256::digest(&identity.public_der).into()))
}

/// An Ed25519 key as `ssh-keygen` writes it. Nothing is encrypted, whatever the cipher.
fn openssh(identity: &Identity, cipher: &str) -> String {
    let string = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let (seed, point) = (&identity.key_der[16..], &identity.public_der[12..]);
    let public = [string(b"ssh-ed25519"), string(point)].concat();
    let private =
        [&[7; 8], &public[..], &string(&[seed, point].concat()), &string(b""), &[1, 2, 3, 4, 5]].concat();
    let options = [string(cipher.as_bytes()), string(b"none"), string(b""), vec![0, 0, 0, 1]].concat();
    armour(
        "OPENSSH PRIVATE KEY",
        &[b"openssh-key-v1\0", &options[..], &string(&public), &string(&private)].concat(),
    )
}

#[test]
fn a_key_has_its_certificates_pin_in_every_form_that_is_parsed() {
    for key in [Kind::Rsa(2048), Kind::P256, Kind::P384, Kind::P521, Kind::Ed25519] {
        let own = Spec { key, ..Spec::leaf("db") }.self_signed();
        assert_eq!(
            Certificate::parse(own.crt_der.clone()).map(|certificate| certificate.pin()),
            pin_of(&own)
        );
        for value in [own.key.as_bytes(), &own.traditional_der, &gzip(b64(&own.key_der).as_bytes())] {
            assert_eq!(pin(value), pin_of(&own), "{key:?}");
        }
    }
    let edwards = Spec { key: Kind::Ed25519, ..Spec::leaf("db") }.self_signed();
    assert_eq!(pin(openssh(&edwards, "none")), pin_of(&edwards));
    let scalar = BASE64_URL_SAFE_NO_PAD.encode(&LEAF.traditional_der[7..39]);
    let set = json!({"keys": [{"kty": "EC", "crv": "P-256", "d": scalar}]});
    assert_eq!(pin(set.to_string()), pin_of(&LEAF));
    let bag = sequence(&[&oid("1.2.840.113549.1.12.10.1.1"), &der(0xa0, &[&LEAF.key_der])]);
    assert_eq!((found(&bag).form, pin(&bag)), ("PKCS#12", pin_of(&LEAF)));
}

#[test]
fn a_pin_ignores_the_public_key_that_the_file_claims() {
    assert_eq!(pin([&CA.traditional_der[..39], &LEAF.traditional_der[39..]].concat()), pin_of(&CA));
    let mut other_modulus = RSA_CA.traditional_der.clone();
    other_modulus[100] ^= 1;
    assert_eq!(pin(other_modulus), pin_of(&RSA_CA));
}

#[test]
fn an_encrypted_key_is_told_from_a_plain_one_and_hides_none() {
    let encrypted = armour("ENCRYPTED PRIVATE KEY", &encrypted_key());
    let edwards = Spec { key: Kind::Ed25519, ..Spec::leaf("db") }.self_signed();
    let putty = |cipher| format!("PuTTY-User-Key-File-3: ssh-rsa\nEncryption: {cipher}\nPrivate-Lines: 1\n");
    for value in [&encrypted, &openssh(&edwards, "aes256-ctr"), &putty("aes256-cbc")] {
        assert!(found(value).is_encrypted(), "{}", found(value).form);
    }
    for value in [&LEAF.key, &openssh(&edwards, "none"), &putty("none")] {
        assert!(!found(value).is_encrypted(), "{}", found(value).form);
    }
    let both = scan_one((encrypted + &putty("none")).as_bytes(), &Budget::default());
    assert_eq!(both.keys.iter().filter(|key| !key.is_encrypted()).count(), 1);
}

fn in_file(bytes: &[u8]) -> Vec<(&'static str, Option<Pin>)> {
    let budget = Budget::for_file(bytes.len());
    let found = scan_one(bytes, &budget);
    assert_eq!(found.unopened, []);
    found.keys.iter().map(|key| (key.form, key.parsed.as_ref().and_then(|key| key.pin(&budget)))).collect()
}

#[test]
fn a_files_search_tries_the_empty_password() {
    for is_legacy in [false, true] {
        let open = key_store(&LEAF, "", is_legacy);
        for file in [open.clone(), format!("store: {}\n", b64(&open)).into(), gzip(&open)] {
            assert_eq!(in_file(&file), [("PKCS#12 with an empty password", pin_of(&LEAF))]);
        }
        let bag = oid("1.2.840.113549.1.12.10.1.2");
        let after_bag =
            &open[open.windows(bag.len()).position(|window| window == bag).unwrap() + bag.len()..];
        let key = AnyRef::from_der_partial(after_bag).unwrap().0.value();
        for file in [armour("ENCRYPTED PRIVATE KEY", key).as_bytes(), &open[..open.len() - 1]] {
            assert_eq!(in_file(file).last(), Some(&("PKCS#8 with an empty password", pin_of(&LEAF))));
        }
        let closed = key_store(&LEAF, "hunter2", is_legacy);
        assert_eq!(in_file(&closed), [("encrypted PKCS#12", None), ("encrypted PKCS#8", None)]);
        assert!(scan_one(&open, &Budget::offline()).keys.iter().all(FoundKey::is_encrypted));
    }
}

#[test]
fn a_files_budget_grows_faster_than_the_cost_of_its_text() {
    let hashes = |bytes, before: &str| -> String {
        (0..500).map(|seed| format!("{before}{}\n", HEXLOWER.encode(&random(seed, bytes)))).collect()
    };
    let sums: String = (0..500).map(|seed| format!("a/b v1 h1:{}\n", b64(random(seed, 32)))).collect();
    let escaped = json!(json!(sums).to_string()).to_string();
    let texts = [hashes(16, "="), hashes(24, "="), hashes(32, "sha256:"), hashes(32, ""), sums, escaped];
    for text in texts.iter().map(String::as_bytes).chain([&*random(1, 30_000), &*passwords(30_000)]) {
        let [empty, budget] = [0, text.len()].map(Budget::for_file);
        let before = budget.left(Work::Search);
        scan_one(text, &budget);
        let spent = before - budget.left(Work::Search);
        // A file's size also buys inflation, which these texts do not use.
        let earned = (before - empty.left(Work::Search)) / 17;
        assert!(2 * spent < earned, "{} for each byte", spent / text.len());
    }
}

#[test]
fn a_key_is_found_in_a_file_that_no_request_could_search() {
    let file = "a private key ".repeat(110_000) + "\n" + &LEAF.key;
    assert!(scan_one(file.as_bytes(), &Budget::default()).keys.is_empty());
    assert_eq!(in_file(file.as_bytes()), [("PEM", pin_of(&LEAF))]);
}

#[test]
fn offline_every_key_is_identified() {
    let keys: Vec<_> = (0..9).map(|seed| Spec { seed, ..Spec::leaf("k") }.self_signed()).collect();
    let text: String = keys.iter().map(|identity| &*identity.key).collect();
    let pins = |budget: Budget| -> Vec<_> {
        scan_one(text.as_bytes(), &budget).keys.iter().map(|key| key.parsed.as_ref()?.pin(&budget)).collect()
    };
    assert_eq!(pins(Budget::offline()), keys.iter().map(pin_of).collect::<Vec<_>>());
    assert_eq!(pins(Budget::default()).iter().flatten().count(), 7);
}

#[test]
fn an_answer_that_quotes_a_value_fails_its_test() {
    let object = |section: &str, value: String| secret("app", &[]).set(&[section, "pin"], value);
    let is_caught = |mut write: Write, validate: fn(&Value, &Value, &Cluster) -> Value| {
        write.validate = validate;
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| write.ask("all"))).is_err()
    };
    for value in ["1234", "a-long-PasswordOfManyLetters"] {
        let (plain, encoded) = (object("stringData", value.into()), object("data", b64(value)));
        for written in [plain, encoded] {
            assert!(is_caught(
                create(written.clone()),
                |request, _, _| json!({"message": request["object"]})
            ));
            let emptied = update(written, secret("app", &[]));
            assert!(is_caught(emptied, |request, _, _| json!({"warnings": [request["oldObject"]]})));
        }
    }
    let by_chance = create(object("stringData", "key".into()));
    assert!(!is_caught(by_chance, |_, _, _| json!({"message": "holds a key"})));
}
