//! The private keys that Go can load, and the public key that belongs to each.

use std::sync::OnceLock;

use p256::elliptic_curve::sec1::ToSec1Point;
use pkcs1::{RsaPrivateKeyRef, UintRef};
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{Decode, Encode, Tag};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef};
use sec1::EcPrivateKey;

use super::budget::cost;
use super::der::{self, Der, INTEGER, OCTET_STRING, OID, SEQUENCE};
use super::public_key::{self, EC, ED25519, RSA};
use super::rsa_key::RsaNumbers;
use super::{Budget, Certificate, Curve, KeyId, Pin, PublicKey, Sensitive, Work};

/// In bytes. An RSA key of 16,384 bits fits.
const LARGEST: usize = 16 << 10;

/// What it takes to work out a public key, in instructions.
const DERIVE_P256: usize = 16_500_000;
const DERIVE_P384: usize = 42_000_000;
const DERIVE_P521: usize = 22_000_000;
const DERIVE_ED25519: usize = 1_000_000;

#[derive(Debug)]
enum Secret {
    Rsa(RsaNumbers),
    Ec(Curve, Sensitive),
    Ed25519(Sensitive),
}

#[derive(Debug)]
pub struct PrivateKey {
    secret: Secret,
    /// The public key as the file states it.
    claimed: Option<PublicKey>,
    derived: OnceLock<Option<PublicKey>>,
}

impl PrivateKey {
    /// PKCS#1, PKCS#8 or SEC1, at the start of the bytes.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let der = Der(bytes).take_whole(SEQUENCE).filter(|der| der.len() <= LARGEST)?;
        let mut fields = Der(der).enter(SEQUENCE)?;
        let _version = fields.take(INTEGER)?;
        match fields.peek()? {
            INTEGER => Self::pkcs1(der),
            OCTET_STRING => Self::sec1(der, None),
            _ => Self::pkcs8(fields.take_whole(SEQUENCE)?, fields.take_whole(OCTET_STRING)?),
        }
    }

    /// As `parse`, but only what Go would load. A search must know a key that Go refuses too.
    pub(super) fn load(bytes: &[u8]) -> Option<Self> {
        let mut rest = Der(bytes);
        let mut fields = rest.enter(SEQUENCE)?;
        fields.take_i64(INTEGER)?;
        let is_pkcs1 = fields.peek() == Some(INTEGER);
        Self::parse(bytes).filter(|_| rest.is_empty() || !is_pkcs1)
    }

    /// A key that spells out its curve, which Go and RustCrypto refuse but OpenSSL uses. It is taken to be on
    /// the NIST curve of its size: on any other it gets a pin that is nobody's.
    pub(super) fn with_explicit_curve(bytes: &[u8]) -> Option<Self> {
        let after_version = |der| {
            let mut fields = Der(der).enter(SEQUENCE)?;
            fields.take(INTEGER).map(|_| fields)
        };
        let mut fields = after_version(bytes)?;
        let (parameters, scalar) = match fields.enter(SEQUENCE) {
            Some(mut algorithm) => {
                algorithm.take(OID).filter(|oid| *oid == EC.as_bytes())?;
                (algorithm, after_version(fields.take(OCTET_STRING)?)?.take(OCTET_STRING)?)
            }
            None => {
                let scalar = fields.take(OCTET_STRING)?;
                (fields.enter(der::explicit(0))?, scalar)
            }
        };
        let curve = [Curve::P256, Curve::P384, Curve::P521]
            .into_iter()
            .find(|curve| curve.bytes() == scalar.len())?;
        Self::ec(curve, scalar, None).filter(|_| parameters.peek() == Some(SEQUENCE))
    }

    /// Whether the bytes are a whole PKCS#8 key of an algorithm that nothing here knows.
    pub(super) fn has_unknown_algorithm(bytes: &[u8]) -> bool {
        let algorithm = || {
            let mut fields = Der(bytes).enter(SEQUENCE)?;
            let (_version, algorithm) = (fields.take_integer(INTEGER)?, fields.enter(SEQUENCE)?);
            fields.take(OCTET_STRING).filter(|key| !key.is_empty()).map(|_| algorithm)
        };
        algorithm().is_some_and(public_key::is_unknown)
    }

    /// An upper estimate of the instructions that `parse` takes.
    pub(super) fn cost_of_parsing(der: &[u8]) -> usize {
        2 * cost::PARSE + cost::BYTE_KEPT * der.len().min(LARGEST)
    }

    /// Go reads only these two fields. The `pkcs8` crate refuses the public key that `ring` long wrote
    /// after them, so it is given a key without the rest.
    fn pkcs8(algorithm: &[u8], key: &[u8]) -> Option<Self> {
        let fields = [&[INTEGER, 1, 0], algorithm, key].concat();
        let der = AnyRef::new(Tag::Sequence, &fields).ok()?.to_der().ok()?;
        let info = PrivateKeyInfoRef::from_der(&der).ok()?;
        let key = info.private_key.as_bytes();
        match info.algorithm.oid {
            oid if oid == RSA => Self::pkcs1(key),
            oid if oid == EC => Self::sec1(key, info.algorithm.parameters_oid().ok()),
            oid if oid == ED25519 && info.algorithm.parameters.is_none() => {
                Self::ed25519(<&OctetStringRef>::from_der(key).ok()?.as_bytes())
            }
            _ => None,
        }
    }

    fn pkcs1(der: &[u8]) -> Option<Self> {
        let Ok(key) = RsaPrivateKeyRef::from_der(der) else {
            // The `pkcs1` crate demands the last three numbers, which Go works out again if they are missing.
            let numbers: [UintRef; 6] = Vec::from_der(der).ok()?.try_into().ok()?;
            let [_version, n, e, d, p, q] = numbers.map(|number| number.as_bytes());
            return Self::rsa(n, e, d, &[p, q], None);
        };
        let others = key.other_prime_infos.iter().flatten().map(|other| other.prime.as_bytes());
        let primes: Vec<_> =
            [key.prime1.as_bytes(), key.prime2.as_bytes()].into_iter().chain(others).collect();
        let [n, e, d] =
            [key.modulus, key.public_exponent, key.private_exponent].map(|number| number.as_bytes());
        Self::rsa(
            n,
            e,
            d,
            &primes,
            Some([key.exponent1, key.exponent2, key.coefficient].map(|number| number.as_bytes())),
        )
    }

    fn sec1(der: &[u8], outer_curve: Option<ObjectIdentifier>) -> Option<Self> {
        let key = EcPrivateKey::from_der(der).ok()?;
        let curve = outer_curve.or_else(|| key.parameters?.named_curve())?;
        Self::ec(Curve::from_oid(curve.as_bytes())?, key.private_key, key.public_key)
    }

    /// `crt` is the three numbers that speed up signing: d mod (p-1), d mod (q-1) and the inverse of q.
    pub(super) fn rsa(
        n: &[u8],
        e: &[u8],
        d: &[u8],
        primes: &[&[u8]],
        crt: Option<[&[u8]; 3]>,
    ) -> Option<Self> {
        // OpenSSL's DSA key is also a list of six numbers, but its second is not this small.
        (e.len() <= 8).then(|| {
            Self::new(Secret::Rsa(RsaNumbers::new(n, e, d, primes, crt)), Some(PublicKey::rsa(n, e)))
        })
    }

    pub(super) fn ec(curve: Curve, scalar: &[u8], point: Option<&[u8]>) -> Option<Self> {
        // Go accepts a number with too many leading zeros, or too few.
        let digits = der::trim_zeros(scalar);
        let scalar = [&vec![0; curve.bytes().checked_sub(digits.len())?], digits].concat();
        let is_in_range = match curve {
            Curve::P224 => !digits.is_empty(),
            Curve::P256 => p256::SecretKey::from_slice(&scalar).is_ok(),
            Curve::P384 => p384::SecretKey::from_slice(&scalar).is_ok(),
            Curve::P521 => p521::SecretKey::from_slice(&scalar).is_ok(),
        };
        let claimed =
            point.filter(|point| point.first() == Some(&4)).map(|point| PublicKey::Ec(curve, point.to_vec()));
        is_in_range.then(|| Self::new(Secret::Ec(curve, Sensitive::new(scalar)), claimed))
    }

    pub(super) fn ed25519(seed: &[u8]) -> Option<Self> {
        (seed.len() == 32).then(|| Self::new(Secret::Ed25519(Sensitive::new(seed)), None))
    }

    fn new(secret: Secret, claimed: Option<PublicKey>) -> Self {
        Self { secret, claimed, derived: OnceLock::new() }
    }

    /// The same for one key in any encoding, and different for different keys. It may be secret.
    pub fn fingerprint(&self) -> &[u8] {
        match &self.secret {
            Secret::Rsa(numbers) => numbers.modulus(),
            Secret::Ec(_, secret) | Secret::Ed25519(secret) => secret.reveal(),
        }
    }

    pub fn rsa_bits(&self) -> Option<usize> {
        self.claimed.as_ref()?.rsa_bits()
    }

    /// Go refuses an RSA key whose numbers do not fit together, which is how one mistyped character
    /// in the PEM text shows. A key that the budget does not cover is taken on trust.
    pub(super) fn is_consistent(&self, budget: &Budget) -> bool {
        let Secret::Rsa(numbers) = &self.secret else { return true };
        !budget.spend(Work::KeyArithmetic, numbers.cost()) || numbers.fit_together()
    }

    /// Pairs the key with certificates. It trusts the public key that the file states, which costs nothing.
    pub fn id(&self, budget: &Budget) -> Option<KeyId> {
        self.claimed.as_ref().or_else(|| self.derive(budget))?.id()
    }

    /// The pin of the public key as worked out from the private numbers, whatever the file states.
    /// `None` for P-224, and when the budget has run out.
    pub fn pin(&self, budget: &Budget) -> Option<Pin> {
        self.derive(budget)?.pin()
    }

    /// The pin of the public key that the file states, which takes no arithmetic.
    pub fn stated_pin(&self) -> Option<Pin> {
        self.claimed.as_ref()?.pin()
    }

    /// Go ignores the public point in a key file and derives it, so this does too while the budget
    /// lasts. `None` means that there is no telling.
    pub fn belongs_to(&self, certificate: &Certificate, budget: &Budget) -> Option<bool> {
        let theirs = certificate.public_key();
        let ours = match (&self.secret, theirs) {
            (Secret::Rsa(_), PublicKey::Rsa { .. }) => self.claimed.as_ref(),
            (Secret::Ec(curve, _), PublicKey::Ec(other, _)) if curve == other => {
                self.derive(budget).or(self.claimed.as_ref())
            }
            (Secret::Ed25519(_), PublicKey::Ed25519(_)) => self.derive(budget),
            _ => return Some(false),
        };
        Some(ours? == theirs)
    }

    /// As `belongs_to`, but it believes the public key that the file states, and derives one only if there is none.
    pub fn is_stated_to_belong_to(&self, certificate: &Certificate, budget: &Budget) -> Option<bool> {
        match &self.claimed {
            Some(stated) => Some(stated == certificate.public_key()),
            None => self.belongs_to(certificate, budget),
        }
    }

    fn derive(&self, budget: &Budget) -> Option<&PublicKey> {
        let pay = |cost| budget.spend(Work::KeyArithmetic, cost);
        let derive = || match &self.secret {
            Secret::Rsa(numbers) if pay(numbers.cost()) => Some(numbers.public_key()),
            Secret::Ec(curve, scalar) => {
                let scalar = scalar.reveal();
                #[cfg(not(target_family = "wasm"))]
                if budget.purpose != super::budget::Purpose::Request
                    && let Some(stated) = self.claimed.as_ref()
                    && super::native::is_public_half(scalar, stated)
                {
                    return Some(stated.clone());
                }
                let point = match curve {
                    Curve::P256 if pay(DERIVE_P256) => {
                        p256::SecretKey::from_slice(scalar).ok()?.public_key().to_sec1_point(false).to_bytes()
                    }
                    Curve::P384 if pay(DERIVE_P384) => {
                        p384::SecretKey::from_slice(scalar).ok()?.public_key().to_sec1_point(false).to_bytes()
                    }
                    Curve::P521 if pay(DERIVE_P521) => {
                        p521::SecretKey::from_slice(scalar).ok()?.public_key().to_sec1_point(false).to_bytes()
                    }
                    _ => return None,
                };
                Some(PublicKey::Ec(*curve, point.into()))
            }
            Secret::Ed25519(seed) if pay(DERIVE_ED25519) => {
                let key = ed25519_dalek::SigningKey::try_from(seed.reveal()).ok()?;
                Some(PublicKey::Ed25519(key.verifying_key().to_bytes().into()))
            }
            Secret::Rsa(_) | Secret::Ed25519(_) => None,
        };
        self.derived.get_or_init(derive).as_ref()
    }
}
