//! Keys that follow from a seed, and their signatures. `rcgen`'s own keys are random, and none is RSA.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use p256::ecdsa::signature::Signer;
use p256::ecdsa::signature::hazmat::PrehashSigner;
use p256::pkcs8::{EncodePrivateKey, EncodePublicKey, SubjectPublicKeyInfoRef};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use rsa::pkcs1::EncodeRsaPrivateKey;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::{der, oid, sequence};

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
pub(super) enum Key {
    Rsa(rsa::PrivateKey),
    P256(p256::SecretKey),
    P384(p384::SecretKey),
    P521(p521::SecretKey),
    Ed25519(ed25519_dalek::SigningKey),
}

impl Key {
    pub fn new(kind: Kind, seed: [u8; 32]) -> Self {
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
    pub fn encodings(&self) -> [Vec<u8>; 3] {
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

    /// The AlgorithmIdentifier of its signatures.
    pub fn algorithm(&self, hash: Hash) -> Vec<u8> {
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

    pub fn sign(&self, hash: Hash, message: &[u8]) -> Vec<u8> {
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

/// A key as `rcgen` takes it, which knows one hash for each kind of key.
pub(crate) struct RcgenKey<'a> {
    key: &'a Key,
    public: &'a [u8],
    algorithm: &'static rcgen::SignatureAlgorithm,
    hash: Hash,
}

impl<'a> RcgenKey<'a> {
    pub(super) fn new(key: &'a Key, public_der: &'a [u8]) -> Self {
        let (algorithm, hash) = match key {
            Key::Rsa(_) => (&rcgen::PKCS_RSA_SHA256, Hash::Sha256),
            Key::P256(_) => (&rcgen::PKCS_ECDSA_P256_SHA256, Hash::Sha256),
            // It has no P-521, so the caller puts the curve right.
            Key::P384(_) | Key::P521(_) => (&rcgen::PKCS_ECDSA_P384_SHA384, Hash::Sha384),
            Key::Ed25519(_) => (&rcgen::PKCS_ED25519, Hash::Sha256),
        };
        let public = SubjectPublicKeyInfoRef::try_from(public_der).unwrap().subject_public_key.raw_bytes();
        Self { key, public, algorithm, hash }
    }
}

impl rcgen::PublicKeyData for RcgenKey<'_> {
    fn der_bytes(&self) -> &[u8] {
        self.public
    }

    fn algorithm(&self) -> &'static rcgen::SignatureAlgorithm {
        self.algorithm
    }
}

impl rcgen::SigningKey for RcgenKey<'_> {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        Ok(self.key.sign(self.hash, message))
    }
}
