//! Hands a certificate's signature to the library that can verify it.

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use rsa::{BoxedUint, Pkcs1v15Sign, Pss};
use sha1::Sha1;
use sha2::digest::const_oid::AssociatedOid;
use sha2::digest::{Digest, FixedOutputReset};
use sha2::{Sha256, Sha384, Sha512};
use x509_parser::asn1_rs::{FromDer, Oid};
use x509_parser::signature_algorithm::RsaSsaPssParams;
use x509_parser::x509::AlgorithmIdentifier;

use super::public_key::{ED25519, affine};
use super::{Certificate, Curve, PublicKey};

/// The families of signature algorithms, whose members have one or two more numbers.
const PKCS1: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01";
const ECDSA: &[u8] = b"\x2a\x86\x48\xce\x3d\x04";
const OIW_SHA1_RSA: &[u8] = b"\x2b\x0e\x03\x02\x1d";
const DSA_SHA1: &[u8] = b"\x2a\x86\x48\xce\x38\x04\x03";

/// In bytes. Go's TLS accepts no RSA key over 8192 bits.
const RSA_SIZES: std::ops::RangeInclusive<usize> = 64..=1024;

/// What one verification takes, in instructions. RSA's grows with the square of the key's bytes.
const VERIFY_RSA_65537: usize = 170;
const VERIFY_RSA: usize = 250;
const VERIFY_P256: usize = 18_500_000;
const VERIFY_P384: usize = 46_000_000;
const VERIFY_P521: usize = 24_000_000;
const VERIFY_ED25519: usize = 3_000_000;
const HASH_BYTE: usize = 100;

/// Whether a key made a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signed {
    Yes,
    No,
    /// The algorithm or the key is not one that is verified here.
    Unverifiable,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hash {
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy)]
pub(super) enum Scheme {
    Pkcs1(Hash),
    /// With the length of the salt.
    Pss(Hash, usize),
    Ecdsa(Hash),
    Ed25519,
    /// MD2, MD4, MD5, or DSA with SHA-1.
    Obsolete,
}

pub(super) fn scheme(certificate: &Certificate) -> Option<Scheme> {
    let (_, identifier) = AlgorithmIdentifier::from_der(certificate.signature_algorithm()).ok()?;
    let oid = identifier.algorithm.as_bytes();
    Some(match (oid, oid.strip_prefix(PKCS1), oid.strip_prefix(ECDSA)) {
        (DSA_SHA1, ..) | (_, Some([2..=4]), _) => Scheme::Obsolete,
        (OIW_SHA1_RSA, ..) | (_, Some([5]), _) => Scheme::Pkcs1(Hash::Sha1),
        (_, Some([10]), _) => pss(&identifier.parameters()?.try_into().ok()?)?,
        (_, Some([11]), _) => Scheme::Pkcs1(Hash::Sha256),
        (_, Some([12]), _) => Scheme::Pkcs1(Hash::Sha384),
        (_, Some([13]), _) => Scheme::Pkcs1(Hash::Sha512),
        (.., Some([1])) => Scheme::Ecdsa(Hash::Sha1),
        (.., Some([3, 2])) => Scheme::Ecdsa(Hash::Sha256),
        (.., Some([3, 3])) => Scheme::Ecdsa(Hash::Sha384),
        (.., Some([3, 4])) => Scheme::Ecdsa(Hash::Sha512),
        _ if oid == ED25519.as_bytes() => Scheme::Ed25519,
        _ => return None,
    })
}

/// The `rsa` crate takes one hash for both the message and the mask.
fn pss(parameters: &RsaSsaPssParams) -> Option<Scheme> {
    let hashes = [
        (Sha1::OID, Hash::Sha1),
        (Sha256::OID, Hash::Sha256),
        (Sha384::OID, Hash::Sha384),
        (Sha512::OID, Hash::Sha512),
    ];
    let hash = |oid: &Oid| {
        hashes.iter().find(|(known, _)| known.as_bytes() == oid.as_bytes()).map(|(_, hash)| *hash)
    };
    let message = hash(parameters.hash_algorithm_oid())?;
    let mask = hash(&parameters.mask_gen_algorithm().ok()?.hash)?;
    let salt = u16::try_from(parameters.salt_length()).ok()?;
    (message == mask).then_some(Scheme::Pss(message, salt.into()))
}

impl Certificate {
    /// Whether this names `issuer`'s subject as its issuer, and that key made its signature. It costs up to
    /// 180 million instructions, so code that serves a request goes through a `Verifier`.
    pub fn signed_by(&self, issuer: &Self) -> Signed {
        if self.issuer() == issuer.subject() { verify_offline(self, issuer) } else { Signed::No }
    }

    pub fn has_weak_signature(&self) -> bool {
        matches!(
            scheme(self),
            Some(
                Scheme::Obsolete
                    | Scheme::Pkcs1(Hash::Sha1)
                    | Scheme::Pss(Hash::Sha1, _)
                    | Scheme::Ecdsa(Hash::Sha1)
            )
        )
    }

    /// Go verifies RSA-PSS only with a salt as long as the hash.
    pub(super) fn has_unusual_salt(&self) -> bool {
        let Some(Scheme::Pss(hash, salt)) = scheme(self) else { return false };
        !matches!(
            (hash, salt),
            (Hash::Sha1, _) | (Hash::Sha256, 32) | (Hash::Sha384, 48) | (Hash::Sha512, 64)
        )
    }

    /// The algorithm is none that Go knows, such as one with SHA-224 or SHA-3.
    pub fn has_unknown_signature(&self) -> bool {
        scheme(self).is_none()
    }
}

/// Whether a key of the certificate's own kind makes signatures such as the one on it.
pub fn suits_own_key(certificate: &Certificate) -> bool {
    matches!(
        (scheme(certificate), certificate.public_key()),
        (Some(Scheme::Pkcs1(_) | Scheme::Pss(..)), PublicKey::Rsa { .. })
            | (Some(Scheme::Ecdsa(_)), PublicKey::Ec(..))
            | (Some(Scheme::Ed25519), PublicKey::Ed25519(_))
    )
}

/// An upper estimate of the instructions that `verify` takes.
pub fn cost(child: &Certificate, key: &PublicKey) -> usize {
    let arithmetic = match key {
        PublicKey::Rsa { modulus, exponent } if RSA_SIZES.contains(&modulus.len()) => {
            modulus.len() * modulus.len() * if *exponent == [1, 0, 1] { VERIFY_RSA_65537 } else { VERIFY_RSA }
        }
        PublicKey::Ec(Curve::P256, _) => VERIFY_P256,
        PublicKey::Ec(Curve::P384, _) => VERIFY_P384,
        PublicKey::Ec(Curve::P521, _) => VERIFY_P521,
        _ => VERIFY_ED25519,
    };
    arithmetic + child.signed_bytes().len() * HASH_BYTE
}

/// The same answer as `verify`, by the quickest means that this target has.
pub fn verify_offline(child: &Certificate, issuer: &Certificate) -> Signed {
    #[cfg(not(target_family = "wasm"))]
    return super::native::verify(child, issuer);
    #[cfg(target_family = "wasm")]
    verify(child, issuer.public_key())
}

pub fn verify(child: &Certificate, key: &PublicKey) -> Signed {
    let is_valid = scheme(child).and_then(|scheme| match scheme {
        Scheme::Pkcs1(hash) | Scheme::Pss(hash, _) | Scheme::Ecdsa(hash) => match hash {
            Hash::Sha1 => verify_hashed::<Sha1>(scheme, child, key),
            Hash::Sha256 => verify_hashed::<Sha256>(scheme, child, key),
            Hash::Sha384 => verify_hashed::<Sha384>(scheme, child, key),
            Hash::Sha512 => verify_hashed::<Sha512>(scheme, child, key),
        },
        Scheme::Ed25519 => Some(ed25519(child, key).is_some()),
        Scheme::Obsolete => None,
    });
    match is_valid {
        Some(true) => Signed::Yes,
        Some(false) => Signed::No,
        None => Signed::Unverifiable,
    }
}

fn verify_hashed<D>(scheme: Scheme, child: &Certificate, key: &PublicKey) -> Option<bool>
where
    D: Digest + FixedOutputReset + AssociatedOid,
{
    let (digest, signature) = (D::digest(child.signed_bytes()), child.signature());
    match (scheme, key) {
        (_, PublicKey::Other | PublicKey::Refused(_)) | (Scheme::Ecdsa(_), PublicKey::Ec(Curve::P224, _)) => {
            None
        }
        (Scheme::Pkcs1(_), PublicKey::Rsa { modulus, exponent }) => {
            Some(rsa_key(modulus, exponent)?.verify(Pkcs1v15Sign::new::<D>(), &digest, signature).is_ok())
        }
        (Scheme::Pss(_, salt), PublicKey::Rsa { modulus, exponent }) => Some(
            rsa_key(modulus, exponent)?.verify(Pss::<D>::new_with_salt(salt), &digest, signature).is_ok(),
        ),
        (Scheme::Ecdsa(_), PublicKey::Ec(curve, point)) => {
            Some(ecdsa(*curve, point, &digest, signature).is_some())
        }
        _ => Some(false),
    }
}

fn rsa_key(modulus: &[u8], exponent: &[u8]) -> Option<rsa::PublicKey> {
    if !RSA_SIZES.contains(&modulus.len()) || !(1..=4).contains(&exponent.len()) {
        return None;
    }
    rsa::PublicKey::new(BoxedUint::from_be_slice_vartime(modulus), BoxedUint::from_be_slice_vartime(exponent))
        .ok()
}

fn ecdsa(curve: Curve, point: &[u8], digest: &[u8], signature: &[u8]) -> Option<()> {
    // RustCrypto refuses a digest under half the curve's size, such as SHA-256 with P-521. Zeros in front
    // keep its value, up to the curve's whole bytes: past those the library would drop the last bits.
    let digest = [&vec![0; (curve.bits() / 8).saturating_sub(digest.len())], digest].concat();
    macro_rules! verify_with {
        ($library:ident::$curve:ident) => {{
            let key = $library::ecdsa::VerifyingKey::from_affine(affine::<$library::$curve>(point)?).ok()?;
            key.verify_prehash(&digest, &$library::ecdsa::Signature::from_der(signature).ok()?).ok()
        }};
    }
    match curve {
        Curve::P256 => verify_with!(p256::NistP256),
        Curve::P384 => verify_with!(p384::NistP384),
        Curve::P521 => verify_with!(p521::NistP521),
        Curve::P224 => None,
    }
}

fn ed25519(child: &Certificate, key: &PublicKey) -> Option<()> {
    let PublicKey::Ed25519(key) = key else { return None };
    let signature = ed25519_dalek::Signature::from_slice(child.signature()).ok()?;
    let key = ed25519_dalek::VerifyingKey::try_from(key.as_slice()).ok()?;
    key.verify_strict(child.signed_bytes(), &signature).ok()
}
