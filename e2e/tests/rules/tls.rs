use crate::prelude::*;

fn pair(crt: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Value {
    tls("web", &LEAF).field("tls.crt", crt).field("tls.key", key)
}

#[test]
fn keys_and_signatures_are_really_checked() {
    use {Hash::*, Kind::*};
    let rsa = [Sha256, Sha384, Sha512, Pss(32), Pss(20)].map(|hash| (Rsa(2048), hash));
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
        "junk after the leaf": pair(format!("{crt}{}-----BEGIN", armour("CERTIFICATE", b"junk")), key) => "admit";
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

#[test]
fn an_object_gets_sixteen_signature_checks() {
    let twins: Vec<_> =
        (1..=16).map(|seed| Spec { seed, ..Spec::ca("interior-ca") }.self_signed().crt).collect();
    let after = |others: String| tls("web", &LEAF).field("ca.crt", others + &CA.crt);
    table! {
        "the sixteenth candidate": after(twins[..15].concat()) => "admit";
        "the seventeenth": after(twins.concat()) => "warn broken-chain";
        "other names cost nothing": after(pki_contract_e2e::workloads::roots(50)) => "admit";
    }
}
