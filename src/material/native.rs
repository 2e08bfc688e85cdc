//! Shortcuts for a program that judges a whole cluster. Arithmetic on P-256 is most of its time, and `ring`
//! does that several times as fast as the module's libraries, but needs a C compiler for the target.
//!
//! Only a yes from `ring` counts. All else is left to the module's code, so the two cannot refuse differently.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use ring::digest::{Context, SHA256};
use ring::rand::SystemRandom;
use ring::signature::{self as algorithms, EcdsaKeyPair, RsaPublicKeyComponents, UnparsedPublicKey};

use super::signature::{self, Hash, Scheme};
use super::{Certificate, Curve, PublicKey, Signed};

/// This many answers take about 4 MiB. Past it, all are forgotten.
const MOST_REMEMBERED: usize = 100_000;

/// By the hash of a signer's key and a certificate. One intermediate lies in thousands of Secrets.
static ANSWERS: LazyLock<Mutex<HashMap<[u8; 32], Signed>>> = LazyLock::new(Mutex::default);

/// Whether `issuer`'s key made the signature. Each pair is verified once in a run.
pub fn verify(child: &Certificate, issuer: &Certificate) -> Signed {
    let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    // DER says where it ends, so two pairs never give the same bytes.
    let (mut hash, mut pair) = (Context::new(&SHA256), [0; 32]);
    hash.update(issuer.key_info());
    hash.update(child.der());
    pair.copy_from_slice(hash.finish().as_ref());
    if let Some(known) = answers().get(&pair) {
        return *known;
    }
    let key = issuer.public_key();
    let signed = if ring_accepts(child, key) { Signed::Yes } else { signature::verify(child, key) };
    let mut answers = answers();
    if answers.len() >= MOST_REMEMBERED {
        answers.clear();
    }
    answers.insert(pair, signed);
    signed
}

fn ring_accepts(child: &Certificate, key: &PublicKey) -> bool {
    let (message, signature) = (child.signed_bytes(), child.signature());
    match (signature::scheme(child), key) {
        (Some(Scheme::Ecdsa(hash)), PublicKey::Ec(curve, point)) => {
            let algorithm = match (curve, hash) {
                (Curve::P256, Hash::Sha256) => &algorithms::ECDSA_P256_SHA256_ASN1,
                (Curve::P256, Hash::Sha384) => &algorithms::ECDSA_P256_SHA384_ASN1,
                (Curve::P384, Hash::Sha256) => &algorithms::ECDSA_P384_SHA256_ASN1,
                (Curve::P384, Hash::Sha384) => &algorithms::ECDSA_P384_SHA384_ASN1,
                _ => return false,
            };
            UnparsedPublicKey::new(algorithm, point).verify(message, signature).is_ok()
        }
        // `ring` takes some exponents that the module does not.
        (Some(Scheme::Pkcs1(hash)), PublicKey::Rsa { modulus, exponent }) if *exponent == [1, 0, 1] => {
            let algorithm = match hash {
                Hash::Sha256 => &algorithms::RSA_PKCS1_2048_8192_SHA256,
                Hash::Sha384 => &algorithms::RSA_PKCS1_2048_8192_SHA384,
                Hash::Sha512 => &algorithms::RSA_PKCS1_2048_8192_SHA512,
                Hash::Sha1 => return false,
            };
            RsaPublicKeyComponents { n: modulus, e: exponent }.verify(algorithm, message, signature).is_ok()
        }
        _ => false,
    }
}

/// `ring` works out the public key of a private one, and refuses the pair unless that is the one given.
pub fn is_public_half(scalar: &[u8], stated: &PublicKey) -> bool {
    let (algorithm, point) = match stated {
        PublicKey::Ec(Curve::P256, point) => (&algorithms::ECDSA_P256_SHA256_ASN1_SIGNING, point),
        PublicKey::Ec(Curve::P384, point) => (&algorithms::ECDSA_P384_SHA384_ASN1_SIGNING, point),
        _ => return false,
    };
    EcdsaKeyPair::from_private_key_and_public_key(algorithm, scalar, point, &SystemRandom::new()).is_ok()
}
