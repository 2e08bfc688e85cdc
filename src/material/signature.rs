//! Hands a certificate's signature to the library that can verify it.

use p384::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::{BoxedUint, Pkcs1v15Sign, Pss};
use sha1::Sha1;
use sha2::digest::const_oid::AssociatedOid;
use sha2::digest::{Digest, FixedOutputReset};
use sha2::{Sha256, Sha384, Sha512};

use super::certificate::{Curve, ED25519};
use super::der::{self, Der, OID, SEQUENCE};
use super::{Certificate, PublicKey};

const PKCS1: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01";
const ECDSA: &[u8] = b"\x2a\x86\x48\xce\x3d\x04";
const SHA1: &[u8] = b"\x2b\x0e\x03\x02\x1a";
const SHA2: &[u8] = b"\x60\x86\x48\x01\x65\x03\x04\x02";
const OIW_SHA1_RSA: &[u8] = b"\x2b\x0e\x03\x02\x1d";
const DSA_SHA1: &[u8] = b"\x2a\x86\x48\xce\x38\x04\x03";

#[derive(Clone, Copy, PartialEq)]
enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy)]
enum Scheme {
    Pkcs1(Hash),
    Pss(Hash, usize),
    Ecdsa(Hash),
    Ed25519,
    /// MD2, MD4, MD5, or DSA with SHA-1.
    Obsolete,
}

fn scheme(mut algorithm: Der) -> Option<Scheme> {
    let oid = algorithm.take(OID)?;
    Some(match (oid, oid.strip_prefix(PKCS1), oid.strip_prefix(ECDSA)) {
        (DSA_SHA1, ..) | (_, Some([2..=4]), _) => Scheme::Obsolete,
        (OIW_SHA1_RSA, ..) | (_, Some([5]), _) => Scheme::Pkcs1(Hash::Sha1),
        (_, Some([10]), _) => pss(algorithm.enter(SEQUENCE)?)?,
        (_, Some([11]), _) => Scheme::Pkcs1(Hash::Sha256),
        (_, Some([12]), _) => Scheme::Pkcs1(Hash::Sha384),
        (_, Some([13]), _) => Scheme::Pkcs1(Hash::Sha512),
        (.., Some([1])) => Scheme::Ecdsa(Hash::Sha1),
        (.., Some([3, 2])) => Scheme::Ecdsa(Hash::Sha256),
        (.., Some([3, 3])) => Scheme::Ecdsa(Hash::Sha384),
        (.., Some([3, 4])) => Scheme::Ecdsa(Hash::Sha512),
        (ED25519, ..) => Scheme::Ed25519,
        _ => return None,
    })
}

/// RFC 4055's parameters. The library takes one hash for both the message and the mask.
fn pss(mut parameters: Der) -> Option<Scheme> {
    let hash = |mut algorithm: Der| match algorithm.enter(SEQUENCE)?.take(OID)? {
        SHA1 => Some(Hash::Sha1),
        oid => match oid.strip_prefix(SHA2)? {
            [1] => Some(Hash::Sha256),
            [2] => Some(Hash::Sha384),
            [3] => Some(Hash::Sha512),
            _ => None,
        },
    };
    let message = parameters.enter(der::explicit(0)).map_or(Some(Hash::Sha1), hash)?;
    let mask = parameters.enter(der::explicit(1)).map_or(Some(Hash::Sha1), |mut mask| {
        let mut function = mask.enter(SEQUENCE)?;
        function.take(OID)?;
        hash(function)
    })?;
    let salt = parameters.enter(der::explicit(2)).map_or(Some(20), |mut salt| {
        let digits = salt.take_unsigned().filter(|digits| digits.len() <= 2)?;
        Some(digits.iter().fold(0, |sum, digit| sum << 8 | usize::from(*digit)))
    })?;
    (message == mask).then_some(Scheme::Pss(message, salt))
}

impl Certificate {
    pub fn has_weak_signature(&self) -> bool {
        matches!(
            scheme(self.signature_algorithm()),
            Some(
                Scheme::Obsolete
                    | Scheme::Pkcs1(Hash::Sha1)
                    | Scheme::Pss(Hash::Sha1, _)
                    | Scheme::Ecdsa(Hash::Sha1)
            )
        )
    }
}

/// An upper estimate of the instructions that `verify` takes.
pub fn cost(child: &Certificate, key: PublicKey) -> usize {
    let arithmetic = match key {
        PublicKey::Rsa { modulus, exponent } if modulus.len() <= 1024 && exponent.len() <= 4 => {
            modulus.len() * modulus.len() * if exponent == [1, 0, 1] { 170 } else { 250 }
        }
        PublicKey::Ec(Curve::P384, _) => 46_000_000,
        PublicKey::Ec(Curve::P521, _) => 24_000_000,
        _ => 7_000_000,
    };
    arithmetic.saturating_add(child.signed_bytes().len().saturating_mul(100))
}

/// Whether the key made the signature, or `None` for an algorithm that cannot be verified.
pub fn verify(child: &Certificate, key: PublicKey) -> Option<bool> {
    let scheme = scheme(child.signature_algorithm())?;
    #[cfg(feature = "ring")]
    if let (Scheme::Pkcs1(Hash::Sha256), PublicKey::Rsa { modulus, exponent: e @ [1, 0, 1] }) = (scheme, key)
        && key.rsa_bits().is_some_and(|bits| (2048..=8192).contains(&bits))
    {
        use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaPublicKeyComponents};
        let key = RsaPublicKeyComponents { n: modulus, e };
        return Some(
            key.verify(&RSA_PKCS1_2048_8192_SHA256, child.signed_bytes(), child.signature()).is_ok(),
        );
    }
    match scheme {
        Scheme::Pkcs1(hash) | Scheme::Pss(hash, _) | Scheme::Ecdsa(hash) => match hash {
            Hash::Sha1 => verify_hashed::<Sha1>(scheme, child, key),
            Hash::Sha256 => verify_hashed::<Sha256>(scheme, child, key),
            Hash::Sha384 => verify_hashed::<Sha384>(scheme, child, key),
            Hash::Sha512 => verify_hashed::<Sha512>(scheme, child, key),
        },
        Scheme::Ed25519 => Some(ed25519(child, key).is_some()),
        Scheme::Obsolete => None,
    }
}

fn verify_hashed<D>(scheme: Scheme, child: &Certificate, key: PublicKey) -> Option<bool>
where
    D: Digest + FixedOutputReset + AssociatedOid,
{
    let (digest, signature) = (D::digest(child.signed_bytes()), child.signature());
    match (scheme, key) {
        (_, PublicKey::Other | PublicKey::UnknownCurve)
        | (Scheme::Ecdsa(_), PublicKey::Ec(Curve::P224, _)) => None,
        (Scheme::Pkcs1(_), PublicKey::Rsa { modulus, exponent }) => {
            Some(rsa_key(modulus, exponent)?.verify(Pkcs1v15Sign::new::<D>(), &digest, signature).is_ok())
        }
        (Scheme::Pss(_, salt), PublicKey::Rsa { modulus, exponent }) => Some(
            rsa_key(modulus, exponent)?.verify(Pss::<D>::new_with_salt(salt), &digest, signature).is_ok(),
        ),
        (Scheme::Ecdsa(_), PublicKey::Ec(curve, point)) => {
            Some(ecdsa(curve, point, &digest, signature).is_some())
        }
        _ => Some(false),
    }
}

fn rsa_key(modulus: &[u8], exponent: &[u8]) -> Option<rsa::PublicKey> {
    let number = BoxedUint::from_be_slice_vartime;
    let sane = (128..=1024).contains(&modulus.len()) && (1..=4).contains(&exponent.len());
    sane.then(|| rsa::PublicKey::new(number(modulus), number(exponent)).ok())?
}

fn ecdsa(curve: Curve, point: &[u8], digest: &[u8], signature: &[u8]) -> Option<()> {
    let widen = |number: &[u8]| [&vec![0; curve.bytes().saturating_sub(number.len())], number].concat();
    let mut numbers = Der(signature).enter(SEQUENCE)?;
    let signature = [widen(numbers.take_unsigned()?), widen(numbers.take_unsigned()?)].concat();
    // RustCrypto refuses a digest under half the curve's size, such as SHA-256 with P-521, unless it is padded.
    let digest = if digest.len() < curve.bytes() { widen(digest) } else { digest.to_vec() };
    match curve {
        _ if signature.len() != 2 * curve.bytes() => None,
        // Twice as fast in Wasm as RustCrypto's or ring's, and P-256 is the common curve.
        Curve::P256 => crrl::p256::PublicKey::decode(point)?.verify_hash(&signature, &digest).then_some(()),
        Curve::P384 => {
            let signature = p384::ecdsa::Signature::from_slice(&signature).ok()?;
            p384::ecdsa::VerifyingKey::from_sec1_bytes(point).ok()?.verify_prehash(&digest, &signature).ok()
        }
        Curve::P521 => {
            let signature = p521::ecdsa::Signature::from_slice(&signature).ok()?;
            // One byte short of the field, or the library would drop the digest's last seven bits.
            p521::ecdsa::VerifyingKey::from_sec1_bytes(point)
                .ok()?
                .verify_prehash(digest.get(1..)?, &signature)
                .ok()
        }
        Curve::P224 => None,
    }
}

fn ed25519(child: &Certificate, key: PublicKey) -> Option<()> {
    let PublicKey::Ed25519(key) = key else { return None };
    let signature = ed25519_dalek::Signature::from_slice(child.signature()).ok()?;
    ed25519_dalek::VerifyingKey::try_from(key).ok()?.verify_strict(child.signed_bytes(), &signature).ok()
}
