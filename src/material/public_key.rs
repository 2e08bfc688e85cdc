//! Public keys, and the two ways to tell them apart.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use p256::elliptic_curve::CurveArithmetic;
use p256::elliptic_curve::point::AffineCoordinates;
use pkcs1::{RsaPublicKeyRef, UintRef};
use pkcs8::der::asn1::{AnyRef, BitStringRef};
use pkcs8::der::{Decode, Encode};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, SubjectPublicKeyInfoRef};
use sha2::{Digest, Sha256};
use x509_parser::x509::SubjectPublicKeyInfo;

use super::Cause;
use super::der::{self, Der, NULL, OID, SEQUENCE};

pub(super) const RSA: ObjectIdentifier = pkcs1::ALGORITHM_OID;
pub(super) const EC: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
pub(super) const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");
const DSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10040.4.1");

/// What Go's TLS is known to refuse: DSA, RSA-PSS and RSA-OAEP keys, both identifiers of
/// Diffie-Hellman, X25519, X448 and Ed448.
const NOT_FOR_GO: [ObjectIdentifier; 8] = [
    DSA,
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.10"),
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.7"),
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.3.1"),
    ObjectIdentifier::new_unwrap("1.2.840.10046.2.1"),
    ObjectIdentifier::new_unwrap("1.3.101.110"),
    ObjectIdentifier::new_unwrap("1.3.101.111"),
    ObjectIdentifier::new_unwrap("1.3.101.113"),
];

/// Whether nothing is known here of the key algorithm in this AlgorithmIdentifier. A later Go may load it,
/// as with ML-DSA.
pub(super) fn is_unknown(mut algorithm: Der) -> bool {
    let mut known = [RSA, EC, ED25519].into_iter().chain(NOT_FOR_GO);
    algorithm.take_oid().is_some_and(|oid| !known.any(|known| known.as_bytes() == oid))
}

const MALFORMED: Cause = "the certificate's public key is malformed; export or issue it again";
const UNKNOWN_CURVE: Cause =
    "the certificate's key is on a curve that Go does not know; use P-256, P-384 or P-521";
const EXPLICIT_CURVE: Cause = "the certificate's key has explicit curve parameters, which Go refuses; make the key with `-param_enc named_curve`";

/// The curves that Go knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    P224,
    P256,
    P384,
    P521,
}

impl Curve {
    pub(super) fn from_oid(oid: &[u8]) -> Option<Self> {
        [Self::P256, Self::P384, Self::P521, Self::P224]
            .into_iter()
            .find(|curve| curve.oid().as_bytes() == oid)
    }

    fn oid(self) -> ObjectIdentifier {
        match self {
            Self::P224 => const { ObjectIdentifier::new_unwrap("1.3.132.0.33") },
            Self::P256 => const { ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.7") },
            Self::P384 => const { ObjectIdentifier::new_unwrap("1.3.132.0.34") },
            Self::P521 => const { ObjectIdentifier::new_unwrap("1.3.132.0.35") },
        }
    }

    pub fn bits(self) -> usize {
        match self {
            Self::P224 => 224,
            Self::P256 => 256,
            Self::P384 => 384,
            Self::P521 => 521,
        }
    }

    pub(super) fn bytes(self) -> usize {
        self.bits().div_ceil(8)
    }

    /// Whether the bytes are a point of the curve, uncompressed, which is the only form that Go reads.
    pub(super) fn has_point(self, point: &[u8]) -> bool {
        match self {
            // RustCrypto has released no P-224 for this version of its traits.
            Self::P224 => point.first() == Some(&4) && point.len() == 1 + 2 * self.bytes(),
            Self::P256 => affine::<p256::NistP256>(point).is_some(),
            Self::P384 => affine::<p384::NistP384>(point).is_some(),
            Self::P521 => affine::<p521::NistP521>(point).is_some(),
        }
    }
}

/// An uncompressed point: a 4, and then both coordinates.
pub(super) fn affine<C: CurveArithmetic>(point: &[u8]) -> Option<C::AffinePoint> {
    let coordinates = point.strip_prefix(&[4])?;
    let (x, y) = coordinates.split_at_checked(coordinates.len() / 2)?;
    C::AffinePoint::from_coordinates(x.try_into().ok()?, y.try_into().ok()?).into_option()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PublicKey {
    /// The numbers have no leading zeros.
    Rsa {
        modulus: Vec<u8>,
        exponent: Vec<u8>,
    },
    Ec(Curve, Vec<u8>),
    Ed25519(Vec<u8>),
    /// An algorithm that Go passes over, or does not use for TLS.
    Other,
    /// Go refuses a certificate with this key.
    Refused(Cause),
}

impl PublicKey {
    pub(super) fn read(info: &SubjectPublicKeyInfo) -> Self {
        let algorithm = info.algorithm.algorithm.as_bytes();
        // The tag's first byte, since `Tag` leaves out the class.
        let parameters = info.algorithm.parameters.as_ref();
        let parameters = parameters.and_then(|any| Some((*any.header.raw_tag()?.first()?, any.data)));
        let key = &*info.subject_public_key.data;
        let read = if algorithm == RSA.as_bytes() {
            let numbers = RsaPublicKeyRef::from_der(key).ok().filter(|_| parameters == Some((NULL, &[])));
            numbers.map(|numbers| Self::rsa(numbers.modulus.as_bytes(), numbers.public_exponent.as_bytes()))
        } else if algorithm == EC.as_bytes() {
            match parameters {
                Some((OID, oid)) => Some(match Curve::from_oid(oid) {
                    Some(curve) => Self::Ec(curve, key.to_vec()),
                    None => Self::Refused(UNKNOWN_CURVE),
                }),
                Some((SEQUENCE, _)) => Some(Self::Refused(EXPLICIT_CURVE)),
                _ => None,
            }
        } else if algorithm == ED25519.as_bytes() {
            (parameters.is_none() && key.len() == 32).then(|| Self::Ed25519(key.to_vec()))
        } else if algorithm == DSA.as_bytes() {
            // RFC 3279 lets a key inherit its issuer's parameters, and Go does not.
            matches!(parameters, Some((SEQUENCE, _))).then_some(Self::Other)
        } else {
            return Self::Other;
        };
        read.filter(|_| info.subject_public_key.unused_bits == 0).unwrap_or(Self::Refused(MALFORMED))
    }

    pub(super) fn rsa(modulus: &[u8], exponent: &[u8]) -> Self {
        let number = |digits| der::trim_zeros(digits).to_vec();
        Self::Rsa { modulus: number(modulus), exponent: number(exponent) }
    }

    /// Why Go would refuse a certificate with this key.
    pub(super) fn check(&self) -> Result<(), Cause> {
        let is_sound = match self {
            Self::Refused(cause) => return Err(cause),
            Self::Rsa { modulus, exponent } => !modulus.is_empty() && (1..64).contains(&bit_length(exponent)),
            Self::Ec(curve, point) => curve.has_point(point),
            Self::Ed25519(_) | Self::Other => true,
        };
        if is_sound { Ok(()) } else { Err(MALFORMED) }
    }

    /// The algorithm under cert-manager's name for it.
    pub fn algorithm(&self) -> Option<&'static str> {
        match self {
            Self::Rsa { .. } => Some("RSA"),
            Self::Ec(..) => Some("ECDSA"),
            Self::Ed25519(_) => Some("Ed25519"),
            Self::Other | Self::Refused(_) => None,
        }
    }

    /// The size as cert-manager's `privateKey.size` gives it. Ed25519 has none.
    pub fn bits(&self) -> Option<usize> {
        match self {
            Self::Ec(curve, _) => Some(curve.bits()),
            _ => self.rsa_bits(),
        }
    }

    pub fn rsa_bits(&self) -> Option<usize> {
        let Self::Rsa { modulus, .. } = self else { return None };
        Some(bit_length(modulus))
    }

    pub fn id(&self) -> Option<KeyId> {
        match self {
            Self::Rsa { modulus: bytes, .. } | Self::Ec(_, bytes) | Self::Ed25519(bytes) => {
                bytes.last_chunk().copied().map(KeyId)
            }
            Self::Other | Self::Refused(_) => None,
        }
    }

    pub(super) fn pin(&self) -> Option<Pin> {
        let pin = |oid, parameters, key: &[u8]| {
            let algorithm = AlgorithmIdentifierRef { oid, parameters };
            let info = SubjectPublicKeyInfoRef {
                algorithm,
                subject_public_key: BitStringRef::from_bytes(key).ok()?,
            };
            Some(Pin::of(&info.to_der().ok()?))
        };
        match self {
            Self::Rsa { modulus, exponent } => {
                let numbers = RsaPublicKeyRef {
                    modulus: UintRef::new(modulus).ok()?,
                    public_exponent: UintRef::new(exponent).ok()?,
                };
                pin(RSA, Some(AnyRef::NULL), &numbers.to_der().ok()?)
            }
            Self::Ec(curve, point) => pin(EC, Some(AnyRef::from(&curve.oid())), point),
            Self::Ed25519(key) => pin(ED25519, None, key),
            Self::Other | Self::Refused(_) => None,
        }
    }
}

fn bit_length(number: &[u8]) -> usize {
    number.first().map_or(0, |first| number.len() * 8 - first.leading_zeros() as usize)
}

/// The end of a public key, which is enough to pair keys with certificates and needs no hashing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KeyId([u8; 32]);

/// The SHA-256 of a DER SubjectPublicKeyInfo, as in HTTP key pinning. It displays as `sha256:BASE64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pin(pub [u8; 32]);

impl Pin {
    pub(super) fn of(key_info: &[u8]) -> Self {
        Self(Sha256::digest(key_info).into())
    }

    /// Whether some pin displays as this text.
    pub fn is_valid(text: &str) -> bool {
        text.strip_prefix("sha256:").map(str::as_bytes).is_some_and(|digest| {
            base64_simd::STANDARD.decoded_length(digest).is_ok_and(|length| length == size_of::<Self>())
                && base64_simd::STANDARD.check(digest).is_ok()
        })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sha256:{}", BASE64_STANDARD.encode(self.0))
    }
}
