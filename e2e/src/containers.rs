//! Files that keys and certificates come in, and wrappings to put around them.

use std::io::{Cursor, Write};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use data_encoding::{BASE32_NOPAD, HEXLOWER, HEXUPPER};
use serde_json::json;

use crate::pki::{CA, Identity, Kind, LEAF, RSA_LEAF, Spec, armour, b64, der, oid, sequence, wrapped};

pub fn random(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder =
        flate2::GzBuilder::new().filename("file").write(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(bytes: &[u8]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in [("README", &b"hello\n"[..]), ("certs/file", bytes)] {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, content).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn zip(bytes: &[u8], method: zip::CompressionMethod) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("README", &b"hello\n"[..]), ("certs/file", bytes)] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default().compression_method(method))
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Escapes all but printable ASCII, as Python's `json.dumps` does, and `/` as PHP does.
fn json_string(bytes: &[u8]) -> Vec<u8> {
    let escape =
        |c: char| if c > '~' { format!("\\u{:04x}", c as u32) } else { c.to_string().replace('/', "\\/") };
    json!({"blob": latin1(bytes)}).to_string().chars().map(escape).collect::<String>().into()
}

fn percent(bytes: &[u8]) -> Vec<u8> {
    let escape = |byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"-_./".contains(byte) {
            latin1(&[*byte])
        } else {
            format!("%{byte:02X}")
        }
    };
    format!("postgres://db/app?sslkey={}", bytes.iter().map(escape).collect::<String>()).into()
}

fn utf16(bytes: &[u8], order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let text =
        if bytes.is_ascii() && !bytes.iter().any(|byte| *byte < 9) { latin1(bytes) } else { b64(bytes) };
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

fn decorated(bytes: &[u8], before: &str, after: &str) -> Vec<u8> {
    wrapped(&b64(bytes), 64).lines().map(|line| [before, line, after].concat()).collect::<String>().into()
}

pub type Wrapping = (&'static str, fn(&[u8]) -> Vec<u8>);

pub const WRAPPINGS: [Wrapping; 22] = [
    ("base64 after #", |bytes| decorated(bytes, "# ", "\n")),
    ("base64 after //", |bytes| decorated(bytes, "  // ", "\r\n")),
    ("base64 as joined strings", |bytes| decorated(bytes, "    \"", "\" +\n")),
    ("base64 in XML", |bytes| decorated(bytes, "", "&#13;\n")),
    ("a C array", |bytes| bytes.iter().map(|byte| format!("0x{byte:02x}, ")).collect::<String>().into()),
    ("a form", |bytes| latin1(&percent(bytes)).replace("%20", "+").replace('/', "%2F").into()),
    ("base64", |bytes| b64(bytes).into()),
    ("base64url", |bytes| BASE64_URL_SAFE_NO_PAD.encode(bytes).into()),
    ("wrapped base64 in YAML", |bytes| {
        format!("a: b\nbundle: |\n  {}next: c\n", wrapped(&b64(bytes), 76).replace('\n', "\n  ")).into()
    }),
    ("base64 after a word", |bytes| {
        format!("the key\n{}", wrapped(&b64(bytes), 60).replace('\n', "\r\n")).into()
    }),
    ("base64 in a path", |bytes| format!("https://host/a/{}?x", BASE64_URL_SAFE_NO_PAD.encode(bytes)).into()),
    ("hex", |bytes| wrapped(&HEXLOWER.encode(bytes), 60).into()),
    ("hex after 0x", |bytes| format!("key = 0x{};", HEXUPPER.encode(bytes)).into()),
    ("hex with colons", |bytes| wrapped(&HEXLOWER.encode(bytes), 2).trim_end().replace('\n', ":").into()),
    ("JSON", json_string),
    ("percent", percent),
    ("UTF-16LE", |bytes| utf16(bytes, u16::to_le_bytes)),
    ("UTF-16BE", |bytes| utf16(bytes, u16::to_be_bytes)),
    ("gzip", gzip),
    ("tar", tar),
    ("zip", |bytes| zip(bytes, zip::CompressionMethod::Deflated)),
    ("stored zip", |bytes| zip(bytes, zip::CompressionMethod::Stored)),
];

pub fn kubeconfig(client: Option<&Identity>) -> String {
    let login = client.map_or("exec: {command: kubectl}".into(), |client| {
        format!("client-certificate-data: {}\n    client-key-data: {}", b64(&client.crt), b64(&client.key))
    });
    format!(
        "kind: Config\nclusters:\n- cluster:\n    certificate-authority-data: {}\nusers:\n- user:\n    {login}\n",
        b64(&CA.crt)
    )
}

fn pbes2() -> Vec<u8> {
    sequence(&[&oid("1.2.840.113549.1.5.13"), &sequence(&[&sequence(&[&oid("1.2.840.113549.1.5.12")])])])
}

/// The shape of an encrypted PKCS#8 key. Ciphertext is random bytes to anyone without the password.
pub fn encrypted_key() -> Vec<u8> {
    sequence(&[&pbes2(), &der(4, &[&random(1, 144)])])
}

/// A store with encrypted certificates, and a bag of the given type: 2 is a key, 5 a symmetric secret.
pub fn pkcs12(bag: Option<u8>) -> Vec<u8> {
    let bag_oid = |kind: u8| oid(&format!("1.2.840.113549.1.12.10.1.{kind}"));
    let data = |content: &[u8]| {
        sequence(&[&oid("1.2.840.113549.1.7.1"), &der(0xa0, &[&der(4, &[&sequence(&[content])])])])
    };
    let sealed = sequence(&[
        &[2, 1, 0],
        &sequence(&[&oid("1.2.840.113549.1.7.1"), &pbes2(), &der(0x80, &[&random(2, 600)])]),
    ]);
    let mut contents = sequence(&[&oid("1.2.840.113549.1.7.6"), &der(0xa0, &[&sealed])]);
    if let Some(kind) = bag {
        let secret = sequence(&[&bag_oid(2), &der(0xa0, &[&der(4, &[&encrypted_key()])])]);
        contents.extend(data(&sequence(&[
            &bag_oid(kind),
            &der(0xa0, &[&if kind == 5 { secret } else { encrypted_key() }]),
        ])));
    }
    let digest =
        sequence(&[&sequence(&[&oid("2.16.840.1.101.3.4.2.1"), &[5, 0]]), &der(4, &[&random(3, 32)])]);
    sequence(&[&[2, 1, 3], &data(&contents), &sequence(&[&digest, &der(4, &[&random(4, 8)])])])
}

/// A real store of the identity's key and certificate. The legacy cipher is Triple DES.
pub fn key_store(identity: &Identity, password: &str, is_legacy: bool) -> Vec<u8> {
    use p12_keystore::EncryptionAlgorithm::{PbeWithHmacSha256AndAes256, PbeWithShaAnd3KeyTripleDesCbc};
    use p12_keystore::{Certificate, KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
    let key = PrivateKey::from_der(&identity.key_der).unwrap();
    let chain = PrivateKeyChain::new("01", key, [Certificate::from_der(&identity.crt_der).unwrap()]);
    let mut store = KeyStore::new();
    store.add_entry("key", KeyStoreEntry::PrivateKeyChain(chain));
    let cipher = if is_legacy { PbeWithShaAnd3KeyTripleDesCbc } else { PbeWithHmacSha256AndAes256 };
    store
        .writer(password)
        .encryption_algorithm(cipher)
        .encryption_iterations(8)
        .mac_iterations(8)
        .write()
        .unwrap()
}

pub fn java_store(magic: u32, with_key: bool) -> Vec<u8> {
    let sized = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let trusted = [&b"\0\0\0\x02\0\x02ca\0\0\0\0\0\0\0\0\0\x05X.509"[..], &sized(&CA.crt_der)].concat();
    let key = if with_key {
        [&b"\0\0\0\x01\0\x01k\0\0\0\0\0\0\0\0"[..], &sized(&random(5, 90)), &[0; 4]].concat()
    } else {
        vec![]
    };
    [&magic.to_be_bytes()[..], &[0, 0, 0, 2, 0, 0, 0, 1 + u8::from(with_key)], &trusted, &key, &random(6, 20)]
        .concat()
}

pub fn nats_seed(checksum_error: u16) -> String {
    let body = [&[0x95, 0][..], &random(7, 32)].concat();
    let checksum = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM).checksum(&body) ^ checksum_error;
    BASE32_NOPAD.encode(&[&body[..], &checksum.to_le_bytes()].concat())
}

/// Every form that is a private key.
pub fn key_forms() -> Vec<(&'static str, Vec<u8>)> {
    let word = BASE64_URL_SAFE_NO_PAD.encode(random(8, 32));
    let edwards = Spec { key: Kind::Ed25519, ..Spec::leaf("db") }.signed_by(&CA);
    let sealed = |label| armour(label, &random(9, 200)).into_bytes();
    let pgp = [&[0x94, 88, 4, 1, 2, 3, 4, 22, 9, 0x2b][..], &random(10, 80), b"\xb4\x02me"].concat();
    vec![
        ("PKCS#8", LEAF.key.clone().into()),
        ("PKCS#1", armour("RSA PRIVATE KEY", &RSA_LEAF.traditional_der).into()),
        ("PGP armour", sealed("PGP PRIVATE KEY BLOCK")),
        ("armour of an unknown algorithm", sealed("ML-DSA-65 PRIVATE KEY")),
        ("a header alone", b"-----BEGIN PRIVATE KEY-----".into()),
        ("a header in lower case", b"-----begin rsa private key----- and no body at all".into()),
        ("a header without dashes", b"note, BEGIN OPENSSH PRIVATE KEY and no body at all".into()),
        (
            "a header with long dashes",
            "\u{2014}\u{2013}Begin EC Private Key\u{2014}\u{2013} and no body".into(),
        ),
        ("a body under another label", armour("CERTIFICATE", &LEAF.key_der).into()),
        (
            "an encrypted body under another label",
            b"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-256-CBC,00\n".into(),
        ),
        ("an OpenSSH body", b64([&b"openssh-key-v1\0"[..], &random(11, 80)].concat()).into()),
        ("an OpenPGP packet", pgp),
        ("a body that is cut short", b64(&RSA_LEAF.traditional_der)[..200].into()),
        ("a body in comments", wrapped(&b64(&RSA_LEAF.key_der), 64).replace('\n', "\n# ").into()),
        ("DER PKCS#8", RSA_LEAF.key_der.clone()),
        ("DER PKCS#1", RSA_LEAF.traditional_der.clone()),
        ("DER SEC1", LEAF.traditional_der.clone()),
        ("DER SEC1 with nothing optional", sequence(&[&[2, 1, 1], &der(4, &[&random(12, 32)])])),
        ("DER Ed25519", edwards.key_der),
        (
            "DER of an unknown algorithm",
            sequence(&[&[2, 1, 1], &sequence(&[&oid("1.2.3.4")]), &der(4, &[&random(13, 57)])]),
        ),
        ("DER encrypted PKCS#8", encrypted_key()),
        ("DER after a certificate", [&CA.crt_der[..], &CA.key_der].concat()),
        ("PKCS#12", pkcs12(Some(2))),
        ("JKS", java_store(0xfeed_feed, true)),
        ("JCEKS", java_store(0xcece_cece, true)),
        ("JWK", json!({"d": word, "kid": "a}b", "kty": "EC"}).to_string().into()),
        (
            "JWKS",
            format!("{:#}", json!({"keys": [{"kty": "EC", "x": word}, {"kty": "OKP", "d": word}]})).into(),
        ),
        ("JWK in YAML", format!("kty: EC\nd: {word}\n").into()),
        ("PuTTY", b"PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none\n".into()),
        ("age", format!("AGE-SECRET-KEY-1{}\n", &BASE32_NOPAD.encode(&random(14, 40))[..58]).into()),
        ("NATS", format!("seed: {}\n", nats_seed(0)).into()),
        ("WireGuard", format!("[Interface]\nPrivateKey = {}\n", b64(random(15, 32))).into()),
        ("WireGuard in NetworkManager", format!("private-key={}\n", b64(random(15, 32))).into()),
        ("OpenSSL's text dump", b"Private-Key: (256 bit)\npriv:\n    00:a1:b2:c3:d4".into()),
        ("a kubeconfig", kubeconfig(Some(&LEAF)).into()),
    ]
}

/// What looks like a key, or sits beside one, and is none.
pub fn harmless_forms() -> Vec<(&'static str, Vec<u8>)> {
    let word = BASE64_URL_SAFE_NO_PAD.encode(random(8, 32));
    vec![
        ("a password", b"correct horse battery staple".into()),
        ("random bytes", random(16, 4096)),
        ("prose", b"To begin, make a private key. Begin with the private key of the CA, and never paste a PRIVATE KEY.".into()),
        ("a chain", format!("{}{}", LEAF.crt, CA.crt).into()),
        ("a DER certificate", RSA_LEAF.crt_der.clone()),
        ("a public key", armour("PUBLIC KEY", &RSA_LEAF.public_der).into()),
        ("a PKCS#12 trust store", pkcs12(None)),
        ("a PKCS#12 with a symmetric key", pkcs12(Some(5))),
        ("a JKS trust store", java_store(0xfeed_feed, false)),
        ("a public JWK beside another d", json!([{"kty": "EC", "x": word}, {"d": word}]).to_string().into()),
        ("a symmetric JWK", json!({"kty": "oct", "k": word}).to_string().into()),
        ("a NATS seed with a bad checksum", nats_seed(1).into()),
        ("WireGuard without the key", format!("PrivateKey = <yours>\nPublicKey = {}\n", b64(random(15, 32))).into()),
        ("an age placeholder", b"set it to AGE-SECRET-KEY-1... from your vault".into()),
        ("gzip's signature in mid-value", [&b"x\0"[..], b"\x1f\x8b\x08\0", &random(17, 99)].concat()),
        ("a kubeconfig without a key", kubeconfig(None).into()),
    ]
}
