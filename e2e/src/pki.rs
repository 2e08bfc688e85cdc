//! Throwaway keys and certificates. A key follows from its seed, so every run sees the same ones.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::signature::hazmat::PrehashSigner;
use p256::pkcs8::{EncodePrivateKey, EncodePublicKey};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use rsa::pkcs1::EncodeRsaPrivateKey;
use sha2::{Digest, Sha256, Sha384, Sha512};

pub const SERVER: u8 = 1;
pub const CLIENT: u8 = 2;
pub const DAY: i64 = 86_400;

pub static CA: LazyLock<Identity> = LazyLock::new(|| Spec::ca("interior-ca").self_signed());
pub static OTHER_CA: LazyLock<Identity> = LazyLock::new(|| Spec::ca("other-ca").self_signed());
pub static LEAF: LazyLock<Identity> = LazyLock::new(|| Spec::leaf("db").signed_by(&CA));
pub static RSA_CA: LazyLock<Identity> =
    LazyLock::new(|| Spec { key: Kind::Rsa(2048), ..Spec::ca("rsa-ca") }.self_signed());
pub static RSA_LEAF: LazyLock<Identity> =
    LazyLock::new(|| Spec { key: Kind::Rsa(2048), ..Spec::leaf("db") }.signed_by(&RSA_CA));

pub fn now() -> i64 {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64)
}

pub fn b64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn wrapped(text: &str, width: usize) -> String {
    text.as_bytes().chunks(width).map(|line| String::from_utf8_lossy(line) + "\n").collect()
}

pub fn armour(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}-----END {label}-----\n", wrapped(&b64(der), 64))
}

pub fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    let digits: Vec<u8> = body.len().to_be_bytes().into_iter().skip_while(|byte| *byte == 0).collect();
    let length = if body.len() < 128 {
        vec![body.len() as u8]
    } else {
        [&[0x80 | digits.len() as u8], &digits[..]].concat()
    };
    [&[tag], &length[..], &body].concat()
}

pub fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    der(0x30, parts)
}

pub fn oid(dotted: &str) -> Vec<u8> {
    der(6, &[p256::pkcs8::ObjectIdentifier::new_unwrap(dotted).as_bytes()])
}

pub fn extension(id: &str, is_critical: bool, value: &[u8]) -> Vec<u8> {
    sequence(&[&oid(id), if is_critical { &[1, 1, 0xff] } else { &[] }, &der(4, &[value])])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Rsa(usize),
    P256,
    P384,
    P521,
    Ed25519,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
    /// RSA-PSS over SHA-256, with a salt of this length.
    Pss(u8),
    /// Only named: the signature is not a real one.
    Md5,
    /// Only named too. Go does not know it.
    Sha224,
}

#[derive(Clone)]
enum Key {
    Rsa(rsa::PrivateKey),
    P256(p256::SecretKey),
    P384(p384::SecretKey),
    P521(p521::SecretKey),
    Ed25519(ed25519_dalek::SigningKey),
}

impl Key {
    fn new(kind: Kind, seed: [u8; 32]) -> Self {
        type Made = HashMap<(Kind, [u8; 32]), Key>;
        static MADE: LazyLock<Mutex<Made>> = LazyLock::new(Mutex::default);
        let wide = Sha512::digest(seed);
        let make = || match kind {
            Kind::Rsa(bits) => {
                Self::Rsa(rsa::PrivateKey::new(&mut ChaCha8Rng::from_seed(seed), bits).unwrap())
            }
            Kind::P256 => Self::P256(p256::SecretKey::from_slice(&seed).unwrap()),
            Kind::P384 => Self::P384(p384::SecretKey::from_slice(&wide[..48]).unwrap()),
            Kind::P521 => Self::P521(p521::SecretKey::from_slice(&wide).unwrap()),
            Kind::Ed25519 => Self::Ed25519(seed.into()),
        };
        MADE.lock().unwrap().entry((kind, seed)).or_insert_with(make).clone()
    }

    /// PKCS#8, the algorithm's own form, and the public key.
    fn encodings(&self) -> [Vec<u8>; 3] {
        macro_rules! encode {
            ($key:expr, $own:expr, $public:expr) => {
                [
                    $key.to_pkcs8_der().unwrap().as_bytes().to_vec(),
                    $own.to_vec(),
                    $public.to_public_key_der().unwrap().into_vec(),
                ]
            };
        }
        match self {
            Self::Rsa(key) => encode!(key, key.to_pkcs1_der().unwrap().as_bytes(), key.to_public_key()),
            Self::P256(key) => encode!(key, key.to_sec1_der().unwrap(), key.public_key()),
            Self::P384(key) => encode!(key, key.to_sec1_der().unwrap(), key.public_key()),
            Self::P521(key) => encode!(key, key.to_sec1_der().unwrap(), key.public_key()),
            Self::Ed25519(key) => {
                let algorithm = sequence(&[&oid("1.3.101.112")]);
                let private = sequence(&[&[2, 1, 0], &algorithm, &der(4, &[&der(4, &[key.as_bytes()])])]);
                [
                    private.clone(),
                    private,
                    sequence(&[&algorithm, &der(3, &[&[0], key.verifying_key().as_bytes()])]),
                ]
            }
        }
    }

    fn algorithm(&self, hash: Hash) -> Vec<u8> {
        let (rsa, ecdsa) = match hash {
            Hash::Md5 => (4, ""),
            Hash::Sha224 => (14, "3.1"),
            Hash::Sha1 => (5, "1"),
            Hash::Sha256 => (11, "3.2"),
            Hash::Sha384 => (12, "3.3"),
            Hash::Sha512 => (13, "3.4"),
            Hash::Pss(salt) => {
                let sha256 = sequence(&[&oid("2.16.840.1.101.3.4.2.1"), &[5, 0]]);
                let mask = sequence(&[&oid("1.2.840.113549.1.1.8"), &sha256]);
                let parameters =
                    sequence(&[&der(0xa0, &[&sha256]), &der(0xa1, &[&mask]), &der(0xa2, &[&[2, 1, salt]])]);
                return sequence(&[&oid("1.2.840.113549.1.1.10"), &parameters]);
            }
        };
        match self {
            Self::Rsa(_) => sequence(&[&oid(&format!("1.2.840.113549.1.1.{rsa}")), &[5, 0]]),
            Self::Ed25519(_) => sequence(&[&oid("1.3.101.112")]),
            _ => sequence(&[&oid(&format!("1.2.840.10045.4.{ecdsa}"))]),
        }
    }

    fn sign(&self, hash: Hash, message: &[u8]) -> Vec<u8> {
        use rsa::Pkcs1v15Sign as Padding;
        let (digest, padding) = match hash {
            Hash::Md5 | Hash::Sha224 => return vec![0; 256],
            Hash::Sha1 => (sha1::Sha1::digest(message).to_vec(), Padding::new::<sha1::Sha1>()),
            Hash::Sha256 | Hash::Pss(_) => (Sha256::digest(message).to_vec(), Padding::new::<Sha256>()),
            Hash::Sha384 => (Sha384::digest(message).to_vec(), Padding::new::<Sha384>()),
            Hash::Sha512 => (Sha512::digest(message).to_vec(), Padding::new::<Sha512>()),
        };
        let padded = |size: usize| [vec![0; size.saturating_sub(digest.len())], digest.clone()].concat();
        macro_rules! ecdsa {
            ($curve:ident, $key:expr, $size:expr) => {{
                let signature: $curve::ecdsa::Signature =
                    $curve::ecdsa::SigningKey::from($key).sign_prehash(&padded($size)).unwrap();
                signature.to_der().as_bytes().to_vec()
            }};
        }
        match (self, hash) {
            (Self::Rsa(key), Hash::Pss(salt)) => key
                .sign_with_rng(
                    &mut ChaCha8Rng::seed_from_u64(1),
                    rsa::Pss::<Sha256>::new_with_salt(salt.into()),
                    &digest,
                )
                .unwrap(),
            (Self::Rsa(key), _) => key.sign(padding, &digest).unwrap(),
            (Self::P256(key), _) => ecdsa!(p256, key, 32),
            (Self::P384(key), _) => ecdsa!(p384, key, 48),
            (Self::P521(key), _) => ecdsa!(p521, key, 64),
            (Self::Ed25519(key), _) => key.sign(message).to_bytes().into(),
        }
    }
}

#[derive(Clone)]
pub struct Spec<'a> {
    /// The common name. The empty one gives an empty subject.
    pub name: &'a str,
    /// Another seed gives another key under the same name.
    pub seed: u64,
    pub key: Kind,
    pub hash: Hash,
    pub is_ca: bool,
    /// Seconds from now.
    pub validity: (i64, i64),
    pub usages: &'a [u8],
    pub version_1: bool,
    pub serial: u8,
    /// Made by `extension`. Each replaces the usual one of its kind.
    pub extensions: &'a [Vec<u8>],
}

pub struct Identity {
    pub crt: String,
    pub crt_der: Vec<u8>,
    /// PKCS#8.
    pub key: String,
    pub key_der: Vec<u8>,
    /// PKCS#1 or SEC1.
    pub traditional_der: Vec<u8>,
    pub public_der: Vec<u8>,
    /// `YYYYMMDD`.
    pub expires: String,
    name: Vec<u8>,
    private: Key,
}

fn timestamp(from_now: i64) -> String {
    static START: LazyLock<i64> = LazyLock::new(now);
    let at = time::OffsetDateTime::from_unix_timestamp(*START + from_now).unwrap();
    format!(
        "{}{:02}{:02}{:02}{:02}{:02}Z",
        at.year(),
        at.month() as u8,
        at.day(),
        at.hour(),
        at.minute(),
        at.second()
    )
}

impl<'a> Spec<'a> {
    pub fn leaf(name: &'a str) -> Self {
        let (key, hash, validity) = (Kind::P256, Hash::Sha256, (-DAY, 89 * DAY));
        Self {
            name,
            seed: 0,
            key,
            hash,
            is_ca: false,
            validity,
            usages: &[SERVER, CLIENT],
            version_1: false,
            serial: 7,
            extensions: &[],
        }
    }

    pub fn ca(name: &'a str) -> Self {
        Self { is_ca: true, validity: (-DAY, 3649 * DAY), usages: &[], ..Self::leaf(name) }
    }

    pub fn days(self, start: i64, end: i64) -> Self {
        Self { validity: (start * DAY, end * DAY), ..self }
    }

    pub fn self_signed(&self) -> Identity {
        self.issue(None)
    }

    pub fn signed_by(&self, issuer: &Identity) -> Identity {
        self.issue(Some(issuer))
    }

    fn all_extensions(&self) -> Vec<u8> {
        let mut all = self.extensions.concat();
        let mut add_usual = |id: &str, items: &[u8]| {
            let identifier = oid(id);
            if !all.windows(identifier.len()).any(|window| window == identifier) {
                all.extend(extension(id, false, &sequence(&[items])));
            }
        };
        add_usual("2.5.29.19", if self.is_ca { &[1, 1, 0xff] } else { &[] });
        if !self.is_ca {
            add_usual("2.5.29.17", &[0x87, 4, 127, 0, 0, 1]);
        }
        let usages: Vec<u8> =
            self.usages.iter().flat_map(|usage| oid(&format!("1.3.6.1.5.5.7.3.{usage}"))).collect();
        if !usages.is_empty() {
            add_usual("2.5.29.37", &usages);
        }
        all
    }

    fn issue(&self, issuer: Option<&Identity>) -> Identity {
        let private = Key::new(self.key, Sha256::digest(format!("{} {}", self.name, self.seed)).into());
        let [key_der, traditional_der, public_der] = private.encodings();
        let common_name = der(0x31, &[&sequence(&[&oid("2.5.4.3"), &der(12, &[self.name.as_bytes()])])]);
        let name = sequence(&[if self.name.is_empty() { &[] } else { &common_name }]);
        let (signer, issuer_name) =
            issuer.map_or((&private, &name), |issuer| (&issuer.private, &issuer.name));
        let (version, extensions) = match self.version_1 {
            true => Default::default(),
            false => (der(0xa0, &[&[2, 1, 2]]), der(0xa3, &[&sequence(&[&self.all_extensions()])])),
        };
        let (start, end) = (timestamp(self.validity.0), timestamp(self.validity.1));
        let validity = sequence(&[&der(0x17, &[&start.as_bytes()[2..]]), &der(0x18, &[end.as_bytes()])]);
        let algorithm = signer.algorithm(self.hash);
        let signed = sequence(&[
            &version,
            &[2, 1, self.serial],
            &algorithm,
            issuer_name,
            &validity,
            &name,
            &public_der,
            &extensions,
        ]);
        let crt_der = sequence(&[&signed, &algorithm, &der(3, &[&[0], &signer.sign(self.hash, &signed)])]);
        let (crt, key) = (armour("CERTIFICATE", &crt_der), armour("PRIVATE KEY", &key_der));
        Identity {
            crt,
            crt_der,
            key,
            key_der,
            traditional_der,
            public_der,
            expires: end[..8].into(),
            name,
            private,
        }
    }
}
