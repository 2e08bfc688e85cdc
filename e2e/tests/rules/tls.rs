use crate::prelude::*;

fn pair(crt: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Value {
    tls("web", &LEAF).field("tls.crt", crt).field("tls.key", key)
}

#[test]
fn keys_and_signatures_are_really_checked() {
    use {Hash::*, Kind::*};
    let rsa = [Sha256, Sha384, Sha512, Pss(32)].map(|hash| (Rsa(2048), hash));
    let ecdsa =
        [P256, P384, P521].into_iter().flat_map(|key| [Sha256, Sha384, Sha512].map(|hash| (key, hash)));
    for (key, hash) in rsa.into_iter().chain(ecdsa).chain([(Ed25519, Sha512)]) {
        let [ca, twin] = [0, 1].map(|seed| Spec { key, hash, seed, ..Spec::ca("rsa-ca") }.self_signed());
        let leaf = Spec { key, hash, ..Spec::leaf("db") }.signed_by(&ca);
        let outcomes = [(&leaf, &ca), (&leaf, &twin), (&twin, &ca)]
            .map(|(key, ca)| create(pair(&leaf.crt, &key.key).field("ca.crt", &ca.crt)).outcome());
        assert_eq!(outcomes, ["admit", "warn broken-chain", "deny key-mismatch"], "{key:?} {hash:?}");
    }
}

#[test]
fn what_go_loads_is_admitted() {
    let (crt, key) = (&*LEAF.crt, &*LEAF.key);
    let middle = Spec::ca("middle").signed_by(&CA);
    let deep = Spec::leaf("db").signed_by(&middle);
    let sec1 = armour("EC PARAMETERS", &oid("1.2.840.10045.3.1.7"))
        + &armour("EC PRIVATE KEY", &LEAF.traditional_der);
    // The version, n, e, d, p and q.
    let numbers = &RSA_LEAF.traditional_der[4..];
    let after = |at: usize| match numbers[at + 1] {
        0x81 => at + 3 + usize::from(numbers[at + 2]),
        0x82 => at + 4 + 256 * usize::from(numbers[at + 2]) + usize::from(numbers[at + 3]),
        short => at + 2 + usize::from(short),
    };
    let without_crt = sequence(&[&numbers[..(0..6).fold(0, |at, _| after(at))]]);
    let bare = sequence(&[&LEAF.traditional_der[2..39], &der(0xa0, &[&oid("1.2.840.10045.3.1.7")])]);
    table! {
        "PKCS#1": pair(&RSA_LEAF.crt, armour("RSA PRIVATE KEY", &RSA_LEAF.traditional_der)) => "admit";
        "PKCS#1 without its CRT values": pair(&RSA_LEAF.crt, armour("RSA PRIVATE KEY", &without_crt)) => "admit";
        "EC PARAMETERS": pair(crt, sec1) => "admit";
        "SEC1 without its public point": pair(crt, armour("EC PRIVATE KEY", &bare)) => "admit";
        "CRLF, and no last line end": pair(crt.replace('\n', "\r\n"), key.trim_end()) => "admit";
        "Bag Attributes": pair(format!("Bag Attributes\n  id: 01\n{crt}"), key) => "admit";
        "junk after the leaf": pair(format!("{crt}{}-----BEGIN", armour("CERTIFICATE", b"junk")), key) => "warn unusable-certificate";
        "both in one value": pair(format!("{key}{crt}"), format!("{crt}{key}")) => "admit";
        "intermediates in any order": pair(format!("{}{}{}", deep.crt, CA.crt, middle.crt), &deep.key).field("ca.crt", &CA.crt) => "admit";
        "a missing intermediate": tls("web", &deep).field("ca.crt", &CA.crt) => "warn broken-chain";
        "the leaf as its own ca.crt": pair(crt, key).field("ca.crt", crt) => "admit";
        "junk in ca.crt": pair(crt, key).field("ca.crt", "junk") => "deny invalid-pem";
        "placeholders": pair("", "").field("ca.crt", "") => "admit";
        "Opaque, with no entry": pair("x", "y").with("/type", "Opaque") => "admit";
    }
}

#[test]
fn an_rsa_keys_numbers_must_fit_together() {
    let answer = |der: &[u8]| create(pair(&RSA_LEAF.crt, armour("RSA PRIVATE KEY", der))).says();
    // One wrong bit in d, p, q, dp, dq and the inverse of q in turn.
    for back in [780, 590, 460, 330, 200, 60] {
        let mut damaged = RSA_LEAF.traditional_der.clone();
        damaged[RSA_LEAF.traditional_der.len() - back] ^= 1;
        assert!(answer(&damaged).contains("do not fit together"), "{back}");
    }
    // With 1 for a prime, the check would divide by zero.
    let [version, one, modulus] = [&[0][..], &[1], &[0x7f; 256]].map(|number| der(2, &[number]));
    let trivial = sequence(&[&version, &modulus, &one, &one, &one, &modulus, &one, &one, &one]);
    assert!(answer(&trivial).contains("do not fit together"));
}

#[test]
fn a_broken_value_gets_its_cause() {
    let (crt, key) = (&*LEAF.crt, &*LEAF.key);
    let mut bad_name = LEAF.crt_der.clone();
    bad_name[LEAF.crt_der.windows(4).position(|name| name == b"\x0c\x02db").unwrap() + 2] = 0xff;
    let lying = [&OTHER_CA.traditional_der[..39], &LEAF.traditional_der[39..]].concat();
    for (object, rule, cause) in [
        (pair(format!("\u{feff}{crt}"), key), "invalid-pem", "BOM"),
        (pair(format!("\u{feff}{crt}{}", CA.crt), key), "invalid-pem", "BOM"),
        (pair(b64(crt), key), "invalid-pem", "base64 applied twice"),
        (pair(crt.replace('\n', "\\n"), key), "invalid-pem", "literal \\n"),
        (pair(crt, key.replace('\n', " ")), "invalid-pem", "lost its line ends"),
        (pair(format!("  {}", crt.replace('\n', "\n  ")), key), "invalid-pem", "indented"),
        (pair(format!("{}{}", crt.trim_end(), CA.crt), key), "invalid-pem", "glued"),
        (pair(b64(&LEAF.crt_der), key), "invalid-pem", "armour missing"),
        (pair(crt.replace('\n', "\r\r\n"), key), "invalid-pem", "carriage returns"),
        (pair(armour("CERTIFICATE", &bad_name), key), "invalid-pem", "not a whole, valid certificate"),
        (pair(&LEAF.crt_der, key), "invalid-pem", "binary DER"),
        (pair(&crt[..200], key), "invalid-pem", "cut short"),
        (pair(armour("TRUSTED CERTIFICATE", &LEAF.crt_der), key), "invalid-pem", "TRUSTED"),
        (
            pair(Spec { serial: 0xf0, ..Spec::leaf("db") }.signed_by(&CA).crt, key),
            "invalid-pem",
            "negative serial",
        ),
        (pair(crt, armour("ENCRYPTED PRIVATE KEY", &encrypted_key())), "invalid-pem", "encrypted"),
        (pair(key, crt), "invalid-pem", "swapped"),
        (
            pair(&RSA_LEAF.crt, armour("RSA PRIVATE KEY", &RSA_LEAF.traditional_der.repeat(2))),
            "invalid-pem",
            "not a whole",
        ),
        (pair(format!("{}{crt}", CA.crt), key), "key-mismatch", "later certificate (number 2)"),
        (pair(crt, &RSA_LEAF.key), "key-mismatch", "first certificate"),
        (pair(crt, armour("EC PRIVATE KEY", &lying)), "key-mismatch", "first certificate"),
    ] {
        let said = create(object).says();
        assert!(said.starts_with(&format!("[{rule}] data.tls.")) && said.contains(cause), "{cause}: {said}");
    }
}

#[test]
fn a_mistyped_character_in_any_number_of_an_rsa_key_is_noticed() {
    // One byte in each of n, d, p, q, dp, dq and the coefficient.
    for at in [100, 400, 600, 730, 860, 990, 1120] {
        let mut mistyped = RSA_LEAF.traditional_der.clone();
        mistyped[at] ^= 1;
        let said = create(pair(&RSA_LEAF.crt, armour("RSA PRIVATE KEY", &mistyped))).says();
        assert!(said.starts_with("[invalid-pem] data.tls.key: the key's numbers do not fit"), "{at}: {said}");
    }
}

#[test]
fn dates_and_strength_only_warn() {
    let issued = |spec: Spec| tls("web", &spec.signed_by(&RSA_CA));
    let leaf = || Spec::leaf("db");
    let old_root = Spec { key: Kind::Rsa(2048), hash: Hash::Sha1, ..Spec::ca("rsa-ca") }.self_signed();
    table! {
        "expired": issued(leaf().days(-9, -1)) => "warn expired";
        "starts in four minutes": issued(Spec { validity: (240, DAY), ..leaf() }) => "admit";
        "starts tomorrow": issued(leaf().days(1, 9)) => "warn not-yet-valid";
        "RSA 1024": issued(Spec { key: Kind::Rsa(1024), ..leaf() }) => "warn weak-crypto";
        "SHA-1": issued(Spec { hash: Hash::Sha1, ..leaf() }).field("ca.crt", &RSA_CA.crt) => "warn weak-crypto";
        "MD5, which is not verified": issued(Spec { hash: Hash::Md5, ..leaf() }).field("ca.crt", &RSA_CA.crt) => "warn weak-crypto";
        "SHA-1 on the root": issued(leaf()).field("ca.crt", old_root.crt) => "admit";
    }
}

fn with_extension(id: &str, is_critical: bool, value: &[u8]) -> Write {
    let extensions = &[extension(id, is_critical, value)];
    create(tls("web", &Spec { extensions, ..Spec::leaf("db") }.signed_by(&CA)))
}

#[test]
fn a_certificate_that_go_cannot_parse_gets_its_cause() {
    let uri = |text: &str| der(0x86, &[text.as_bytes()]);
    let policy = sequence(&[&oid("1.2.3.4")]);
    let relative_name = sequence(&[&sequence(&[&der(0xa0, &[&der(0xa1, &[])])])]);
    let access = sequence(&[&sequence(&[&oid("1.3.6.1.5.5.7.48.1"), &uri("http://example.org")])]);
    let subtree = |name: &[u8]| sequence(&[&der(0xa0, &[&sequence(&[name])])]);
    for (write, cause) in [
        (with_extension("2.5.29.31", false, &relative_name), "CRL distribution point"),
        (
            with_extension("2.5.29.32", false, &sequence(&[&policy, &policy])),
            "policy is malformed or repeated",
        ),
        (
            with_extension("2.5.29.14", true, &der(4, &[b"id"])),
            "key identifier in the certificate is marked critical",
        ),
        (
            with_extension("2.5.29.35", true, &sequence(&[])),
            "key identifier in the certificate is marked critical",
        ),
        (with_extension("1.3.6.1.5.5.7.1.1", true, &access), "access is marked critical"),
        (with_extension("2.5.29.15", false, &[3, 2, 7, 0x81]), "key usage"),
        (
            with_extension("2.5.29.17", false, &sequence(&[&uri("https://example.org:port")])),
            "alternative names",
        ),
        (with_extension("2.5.29.19", false, &sequence(&[&[2, 1, 0xff]])), "basic constraints"),
        (with_extension("2.5.29.30", false, &sequence(&[])), "name constraints"),
        (
            with_extension("2.5.29.30", false, &subtree(&[0x87, 8, 10, 0, 0, 0, 255, 0, 255, 0])),
            "name constraints",
        ),
    ] {
        let said = write.says();
        assert!(said.starts_with("[invalid-pem] data.tls.crt") && said.contains(cause), "{cause}: {said}");
    }
    table! {
        "authority access that is not critical": with_extension("1.3.6.1.5.5.7.1.1", false, &access) => "admit";
        "an unknown critical extension, and no ca.crt": with_extension("1.2.3.4", true, b"?") => "admit";
        "a policy with a qualifier that Go does not read": with_extension("2.5.29.32", false, &sequence(&[&sequence(&[&oid("1.2.3.4"), b"?"])])) => "admit";
    }
}

/// The leaf with one stretch of its DER replaced by another of the same length.
fn edited(old: &[u8], new: &[u8]) -> Value {
    let mut der = LEAF.crt_der.clone();
    let at = der.windows(old.len()).position(|window| window == old).unwrap();
    der[at..at + new.len()].copy_from_slice(new);
    pair(armour("CERTIFICATE", &der), &LEAF.key)
}

#[test]
fn names_and_keys_are_read_as_go_reads_them() {
    let name = |text: &str| der(0x31, &[&sequence(&[&oid("2.5.4.3"), &der(12, &[text.as_bytes()])])]);
    let shorter_after_an_empty_part = [&[0x31, 0][..], &name("")].concat();
    let point = &LEAF.public_der[26..];
    table! {
        "an empty part in the subject": edited(&name("db"), &shorter_after_an_empty_part) => "admit";
        "an underscore in a PrintableString": edited(b"\x0c\x02db", b"\x13\x02d_") => "deny invalid-pem";
        "an asterisk in one": edited(b"\x0c\x02db", b"\x13\x02d*") => "admit";
        "a point that is not on the curve": edited(point, &[4, point[1] ^ 1]) => "deny invalid-pem";
    }
    let curve = oid("1.2.840.10045.3.1.7");
    let spelled_out = sequence(&[&[2, 1, 1], &sequence(&[&oid("1.2.840.10045.1.1")])]);
    let key = sequence(&[&LEAF.traditional_der[2..39], &der(0xa0, &[&spelled_out])]);
    for object in [edited(&curve, &[0x30]), pair(&LEAF.crt, armour("EC PRIVATE KEY", &key))] {
        let said = create(object).says();
        assert!(said.contains("explicit curve parameters"), "{said}");
    }
}

fn listed(object: Value, terms: &str) -> Write {
    create(object)
        .under(&format!("engines: [{{name: own, secrets: [{{match: {{names: [web]}}, {terms}}}]}}]"))
}

#[test]
fn what_go_loads_and_clients_refuse_is_unusable() {
    let nameless = |usages| {
        let extensions = &[extension("2.5.29.17", false, &sequence(&[]))];
        tls("web", &Spec { extensions, usages, ..Spec::leaf("db") }.signed_by(&CA))
    };
    let lost_a_line: String =
        CA.crt.split_inclusive('\n').enumerate().filter(|(at, _)| *at != 3).map(|(_, line)| line).collect();
    let public_key = armour("PUBLIC KEY", &LEAF.public_der);
    table! {
        "no key": pair(&LEAF.crt, "") => "warn unusable-certificate";
        "no certificate": pair("", &LEAF.key) => "warn unusable-certificate";
        "a listed CA that keeps its key elsewhere": listed(secret("web", &[("tls.crt", &CA.crt), ("tls.key", &"")]), "role: ca") => "admit";
        "an intermediate that lost a line": pair(format!("{}{lost_a_line}", LEAF.crt), &LEAF.key) => "warn unusable-certificate";
        "an intermediate cut short": pair(format!("{}{}", LEAF.crt, &CA.crt[..200]), &LEAF.key) => "warn unusable-certificate";
        "a comment after the leaf": pair(format!("{}# the end\n", LEAF.crt), &LEAF.key) => "admit";
        "a server with no alternative name": nameless(&[SERVER]) => "warn unusable-certificate";
        "a client with none": nameless(&[CLIENT]) => "admit";
        "one that is listed as a client": listed(nameless(&[SERVER, CLIENT]), "role: leaf, usages: [client auth]") => "admit";
        "one that is listed as credentials": listed(nameless(&[SERVER]), "role: credentials") => "admit";
        "an empty issuer": tls("web", &Spec::leaf("").self_signed()) => "warn unusable-certificate";
        "a public key for a certificate": pair(&public_key, &LEAF.key) => "deny invalid-pem";
        "the same as credentials": listed(pair(&public_key, &LEAF.key), "role: credentials") => "admit";
    }
}

#[test]
fn an_entrys_terms_hold_whatever_the_fields_are_called() {
    let mesh = Spec::ca("mesh").signed_by(&CA);
    let before_renewal = Spec::ca("mesh").days(-400, -1).signed_by(&CA);
    let due = Spec::ca("mesh").days(-300, 10).self_signed();
    let client = Spec { usages: &[CLIENT], ..Spec::leaf("db") }.signed_by(&CA);
    let fields = |crt: &dyn AsRef<[u8]>, key: &dyn AsRef<[u8]>| {
        secret(
            "web",
            &[("ca-cert.pem", crt), ("ca-key.pem", key), ("root-cert.pem", &CA.crt), ("key.pem", &"")],
        )
    };
    let ca_beside_a_client =
        secret("web", &[("ca.crt", &CA.crt), ("a.pem", &LEAF.crt), ("b.pem", &LEAF.key)]);
    table! {
        "a CA": listed(fields(&mesh.crt, &mesh.key), "role: ca") => "admit";
        "a leaf listed as a CA": listed(fields(&LEAF.crt, &LEAF.key), "role: ca") => "deny wrong-role";
        "the same in DER": listed(fields(&LEAF.crt_der, &LEAF.key_der), "role: ca") => "deny wrong-role";
        "a CA listed as a leaf": listed(fields(&mesh.crt, &mesh.key), "role: leaf") => "deny wrong-role";
        "a missing usage": listed(fields(&client.crt, &client.key), "role: leaf, usages: [server auth]") => "deny wrong-usage";
        "due": listed(fields(&due.crt, &due.key), "role: ca, renewBefore: 720h") => "warn renewal-due";
        "due, with its key elsewhere": listed(secret("web", &[("crt.pem", &due.crt)]), "role: ca, renewBefore: 720h") => "warn renewal-due";
        "expired": listed(fields(&before_renewal.crt, &mesh.key), "role: ca") => "warn expired";
        "renewed, with the old certificate kept": listed(fields(&(before_renewal.crt.clone() + &mesh.crt), &mesh.key), "role: ca") => "admit";
        "another key": listed(fields(&mesh.crt, &OTHER_CA.key), "role: ca") => "deny key-mismatch";
        "another key after a comment": listed(fields(&mesh.crt, &format!("Bag Attributes\n{}", OTHER_CA.key)), "role: ca") => "deny key-mismatch";
        "another key in the same field": listed(fields(&format!("{}{}", mesh.crt, OTHER_CA.key), &""), "role: ca") => "deny key-mismatch";
        "a certificate cut short": listed(fields(&&mesh.crt[..200], &mesh.key), "role: ca") => "deny invalid-pem";
        "an encrypted key": listed(fields(&mesh.crt, &armour("ENCRYPTED PRIVATE KEY", &encrypted_key())), "role: ca") => "admit";
        "ca.crt beside a client's pair": listed(ca_beside_a_client, "role: ca") => "admit";
        "a key with its certificate elsewhere": listed(secret("web", &[("ca.key", &CA.key)]), "role: ca") => "admit";
        "no entry": fields(&before_renewal.crt, &OTHER_CA.key) => "admit";
        "neither a certificate nor a key": listed(secret("web", &[("ca-cert.pem", &"hello")]), "role: ca") => "warn unchecked";
        "only placeholders": listed(secret("web", &[("ca-cert.pem", &"")]), "role: ca") => "admit";
        "a password as credentials": listed(secret("web", &[("password", &"hello")]), "role: credentials") => "admit";
    }
}

/// The leaf's fields with a key of this algorithm, as a certificate and its key. A CA of that kind signs with it.
fn of_algorithm(id: &str, name: &str, issuer: &str) -> (String, String) {
    let algorithm = sequence(&[&oid(id)]);
    let own = if name == issuer { Spec::ca(name) } else { Spec::leaf(name) };
    let mut fields = elements(&elements(&own.signed_by(&Spec::ca(issuer).self_signed()).crt_der)[0]);
    (fields[2], fields[6]) = (algorithm.clone(), sequence(&[&algorithm, &der(3, &[&[0], &random(1, 1312)])]));
    let crt = sequence(&[&sequence(&[&fields.concat()]), &algorithm, &der(3, &[&[0], &random(2, 2420)])]);
    let key = sequence(&[&[2, 1, 0], &algorithm, &der(4, &[&der(0x80, &[&random(3, 32)])])]);
    (armour("CERTIFICATE", &crt), armour("PRIVATE KEY", &key))
}

#[test]
fn an_unknown_algorithm_is_unchecked() {
    const ML_DSA: &str = "2.16.840.1.101.3.4.3.17";
    let ((crt, key), (ca, _)) = (of_algorithm(ML_DSA, "db", "root"), of_algorithm(ML_DSA, "root", "root"));
    let (other, ed448) = (of_algorithm("1.2.3.4", "db", "root"), of_algorithm("1.3.101.113", "db", "root"));
    table! {
        "ML-DSA": pair(&crt, &key) => "warn unchecked";
        "with its CA": pair(&crt, &key).field("ca.crt", &ca) => "warn unchecked";
        "as a listed leaf": listed(pair(&crt, &key), "role: leaf") => "warn unchecked";
        "any other": pair(&other.0, &other.1) => "warn unchecked";
        "Ed448, which Go refuses": pair(&ed448.0, &ed448.1) => "deny invalid-pem";
        "beside a P-256 key": pair(&crt, &LEAF.key) => "deny key-mismatch";
        "beside a P-256 certificate": pair(&LEAF.crt, &key) => "deny key-mismatch; warn unchecked";
        "exposed": pair(&crt, &key).exposed() => "deny exposed-key; warn unchecked";
    }
    assert_eq!(create(pair(&crt, &key).field("ca.crt", &ca)).says().lines().count(), 1);
}

#[test]
fn a_leaf_with_its_cas_subject_needs_key_identifiers() {
    let twin = Spec { seed: 1, ..Spec::leaf("interior-ca") };
    let own_id = &[extension("2.5.29.14", false, &der(4, &[b"leaf"]))];
    let under_ca = |spec: Spec| tls("web", &spec.signed_by(&CA)).field("ca.crt", &CA.crt);
    table! {
        "none": under_ca(twin.clone()) => "warn unusable-certificate";
        "none, and no ca.crt": tls("web", &twin.signed_by(&CA)) => "warn unusable-certificate";
        "only the CA's": under_ca(Spec { names_issuers_key: true, ..twin.clone() }) => "warn unusable-certificate";
        "both": under_ca(Spec { names_issuers_key: true, extensions: own_id, ..twin.clone() }) => "admit";
        "another kind of key": under_ca(Spec { key: Kind::Ed25519, ..twin.clone() }) => "admit";
        "really self-signed": tls("web", &twin.self_signed()) => "admit";
    }
}

#[test]
fn a_leaf_has_only_the_usages_that_its_cas_allow() {
    let [for_clients, for_all] =
        [&[CLIENT][..], &[]].map(|usages| Spec { usages, ..Spec::ca("middle") }.signed_by(&CA));
    let served = |usages, above: &[&Identity]| {
        let leaf = Spec { usages, ..Spec::leaf("db") }.signed_by(above[0]);
        pair(above.iter().fold(leaf.crt.clone(), |chain, ca| chain + &ca.crt), &leaf.key)
    };
    let lower = Spec::ca("lower").signed_by(&for_clients);
    table! {
        "a server under a CA for clients": served(&[SERVER], &[&for_clients]) => "warn unusable-certificate";
        "two levels below it": served(&[SERVER], &[&lower]).field("ca.crt", &for_clients.crt) => "warn unusable-certificate";
        "a client": served(&[CLIENT], &[&for_clients]) => "admit";
        "both, and listed as a client": listed(served(&[SERVER, CLIENT], &[&for_clients]), "role: leaf, usages: [client auth]") => "admit";
        "the CA was issued again for all": served(&[SERVER], &[&for_clients, &for_all]) => "admit";
        "a CA that is not above it": served(&[SERVER], &[&CA, &for_clients]) => "admit";
    }
}

#[test]
fn a_key_store_that_was_taken_for_text_is_unusable() {
    let stored = |bytes: &[u8]| create(secret("app", &[("store", &bytes)])).outcome();
    let each = |bytes: &[u8], convert: fn(u8) -> Vec<u8>| -> Vec<u8> {
        bytes.iter().copied().flat_map(convert).collect()
    };
    let store = pkcs12(Some(2));
    for sound in [&store, &java_store(0xfeed_feed, true), &java_store(0xcece_cece, false)] {
        assert_eq!(
            [stored(sound), stored(&[sound, &b"\r\n"[..]].concat()), stored(b64(sound).as_bytes())],
            ["admit"; 3]
        );
        for damaged in [
            String::from_utf8_lossy(sound).as_bytes(),
            &each(sound, |byte| char::from(byte).to_string().into()),
            &each(sound, |byte| vec![if byte.is_ascii() { byte } else { b'?' }]),
        ] {
            assert_eq!(stored(damaged), "warn unusable-certificate", "{:x?}", &damaged[..20]);
        }
    }
    let to_windows = each(&store, |byte| if byte == b'\n' { b"\r\n".into() } else { vec![byte] });
    let to_unix = each(&store, |byte| vec![if byte == b'\r' { b'\n' } else { byte }]);
    assert_eq!([stored(&to_windows), stored(&to_unix)], ["warn unusable-certificate"; 2]);
    assert_eq!([stored(b"????"), stored(b"0123456789"), stored(&LEAF.crt_der)], ["admit"; 3]);
}

#[test]
fn an_intermediate_that_is_served_must_not_have_expired() {
    let [old, new] = [Spec::ca("middle").days(-9, -1), Spec::ca("middle")].map(|spec| spec.signed_by(&CA));
    let leaf = Spec::leaf("db").signed_by(&new);
    let served =
        |rest: &[&Identity]| pair(rest.iter().fold(leaf.crt.clone(), |chain, ca| chain + &ca.crt), &leaf.key);
    let old_root = Spec::ca("interior-ca").days(-9, -1).self_signed();
    let stranger = Spec::ca("stranger").days(-9, -1).signed_by(&CA);
    let with_root = || served(&[&old]).field("ca.crt", &CA.crt);
    table! {
        "expired": served(&[&old]) => "warn expired";
        "beside its renewal": served(&[&old, &new]) => "admit";
        "with its renewal in ca.crt": served(&[&old]).field("ca.crt", &new.crt) => "admit";
        "one that is not on the path": served(&[&new, &stranger]) => "admit";
        "an old copy of the root": served(&[&new, &old_root]) => "admit";
        "where broken-chain names it": with_root() => "warn broken-chain";
        "where that is off": create(with_root()).under("rules: {broken-chain: 'off'}") => "warn expired";
    }
    assert!(create(served(&[&old])).says().contains("the intermediate \"middle\" expired on"));
}

#[test]
fn data_that_stays_as_it_was_is_taken_at_its_word() {
    let again = |object: Value| update(object.clone(), object.annotate("synced", "yes"));
    let lying = [&OTHER_CA.traditional_der[..39], &LEAF.traditional_der[39..]].concat();
    let lying = pair(&LEAF.crt, armour("EC PRIVATE KEY", &lying));
    let trusting = |ca: &Identity| tls("web", &LEAF).field("ca.crt", &ca.crt);
    let twin = Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed();
    table! {
        "a key that states its certificate's": again(lying.clone()) => "admit";
        "the same with a new field": update(lying.clone(), lying.field("a", "b")) => "deny key-mismatch";
        "a key that states another": again(pair(&LEAF.crt, &CA.key)) => "warn key-mismatch";
        "a CA with the right name": again(trusting(&twin)) => "admit";
        "the same when it is new": update(trusting(&CA), trusting(&twin)) => "warn broken-chain";
        "a CA with another name": again(trusting(&OTHER_CA)) => "warn broken-chain";
        "a CA that has expired since": again(trusting(&Spec::ca("interior-ca").days(-9, -1).self_signed())) => "warn broken-chain";
    }
}
