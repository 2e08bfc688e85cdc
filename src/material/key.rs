//! The private keys that Go can load, and the public key that belongs to each.

use std::cell::OnceCell;

use num_bigint::BigUint;

use super::certificate::{self, Curve, bit_length};
use super::der::{self, Der, INTEGER, OCTET_STRING, OID, SEQUENCE};
use super::{Budget, Certificate, KeyId, PublicKey, Sensitive, Work};

#[derive(Debug)]
enum Numbers {
    /// `private` is the DER of the exponents and primes that follow the modulus.
    Rsa {
        modulus: Vec<u8>,
        private: Sensitive,
    },
    Ec {
        curve: Curve,
        scalar: Sensitive,
        claimed: Option<Vec<u8>>,
    },
    Ed25519 {
        seed: Sensitive,
    },
}

#[derive(Debug)]
pub struct PrivateKey {
    numbers: Numbers,
    derived: OnceCell<Option<Vec<u8>>>,
}

impl PrivateKey {
    /// PKCS#1, PKCS#8 or SEC1, at the start of the bytes.
    pub fn parse(der: &[u8]) -> Option<Self> {
        let mut body = Der(der).enter(SEQUENCE)?;
        body.take(INTEGER)?;
        let numbers = match body.peek()? {
            INTEGER => pkcs1(der)?,
            OCTET_STRING => sec1(der, None)?,
            _ => {
                let mut algorithm = body.enter(SEQUENCE)?;
                let inner = body.take(OCTET_STRING)?;
                match algorithm.take(OID)? {
                    certificate::RSA => pkcs1(inner)?,
                    certificate::EC => sec1(inner, algorithm.take(OID))?,
                    certificate::ED25519 => {
                        let seed = Der(inner).take(OCTET_STRING).filter(|seed| seed.len() == 32)?;
                        Numbers::Ed25519 { seed: Sensitive::new(seed) }
                    }
                    _ => return None,
                }
            }
        };
        Some(Self { numbers, derived: OnceCell::new() })
    }

    /// The same for one key in any encoding, and different for different keys.
    pub fn fingerprint(&self) -> &[u8] {
        match &self.numbers {
            Numbers::Rsa { modulus, .. } => modulus,
            Numbers::Ec { scalar: secret, .. } | Numbers::Ed25519 { seed: secret } => secret.reveal(),
        }
    }

    pub fn rsa_bits(&self) -> Option<usize> {
        let Numbers::Rsa { modulus, .. } = &self.numbers else { return None };
        Some(bit_length(modulus))
    }

    /// Go refuses an RSA key whose numbers do not fit together, which is how one mistyped character
    /// in the PEM text shows.
    pub(super) fn is_consistent(&self, budget: &Budget) -> bool {
        let Numbers::Rsa { modulus, private } = &self.numbers else { return true };
        let mut numbers = Der(private.reveal());
        let all: Vec<_> = std::iter::from_fn(|| numbers.take_unsigned()).take(7).collect();
        // The last three are optional to Go, which works them out again.
        let is_enough = all.len() >= 4;
        let Ok(all) = <[_; 7]>::try_from(all) else { return is_enough };
        // Keys with more than two primes, and sizes that no TLS peer accepts, are taken on trust.
        if !numbers.is_empty()
            || modulus.len() > 1024
            || !budget.spend(Work::KeyArithmetic, 8 * modulus.len() * modulus.len())
        {
            return true;
        }
        if all.iter().any(|number| number.is_empty() || number.len() > modulus.len()) {
            return false;
        }
        let [e, d, p, q, dp, dq, q_inverse] = all.map(BigUint::from_bytes_be);
        let one = BigUint::from(1u8);
        let fits = |prime: &BigUint, exponent: &BigUint| {
            // Dividing by zero would panic.
            let Some(order) = (*prime > one).then(|| prime - &one) else { return false };
            &e * exponent % &order == one && &d % &order == *exponent
        };
        &p * &q == BigUint::from_bytes_be(modulus)
            && fits(&p, &dp)
            && fits(&q, &dq)
            && &q * q_inverse % &p == one
    }

    pub fn id(&self, budget: &Budget) -> Option<KeyId> {
        KeyId::of(self.claimed_identity(budget)?)
    }

    /// The public key as the file states it, else as derived.
    fn claimed_identity(&self, budget: &Budget) -> Option<&[u8]> {
        match &self.numbers {
            Numbers::Rsa { modulus, .. } => Some(modulus),
            Numbers::Ec { claimed: Some(point), .. } => Some(point),
            _ => self.derive(budget),
        }
    }

    /// Go ignores the public point in a key file and derives it, so this does too while the budget
    /// lasts. `None` means that there is no telling.
    pub fn belongs_to(&self, certificate: &Certificate, budget: &Budget) -> Option<bool> {
        let public = certificate.public_key();
        let same_algorithm = match (&self.numbers, public) {
            (Numbers::Ec { curve, .. }, PublicKey::Ec(other, _)) => *curve == other,
            (Numbers::Rsa { private, .. }, PublicKey::Rsa { exponent, .. }) => {
                Der(private.reveal()).take_unsigned() == Some(exponent)
            }
            (Numbers::Ed25519 { .. }, PublicKey::Ed25519(_)) => true,
            _ => false,
        };
        if !same_algorithm {
            return Some(false);
        }
        let identity = self.derive(budget).or_else(|| self.claimed_identity(budget))?;
        Some(public.identity() == Some(identity))
    }

    fn derive(&self, budget: &Budget) -> Option<&[u8]> {
        let derive = || match &self.numbers {
            Numbers::Ec { curve: Curve::P256, scalar, .. }
                if budget.spend(Work::KeyArithmetic, 2_500_000) =>
            {
                Some(
                    crrl::p256::PrivateKey::decode(scalar.reveal())?
                        .to_public_key()
                        .encode_uncompressed()
                        .to_vec(),
                )
            }
            Numbers::Ec { curve: Curve::P384, scalar, .. }
                if budget.spend(Work::KeyArithmetic, 42_000_000) =>
            {
                Some(p384::SecretKey::from_slice(scalar.reveal()).ok()?.public_key().to_sec1_bytes().into())
            }
            Numbers::Ec { curve: Curve::P521, scalar, .. }
                if budget.spend(Work::KeyArithmetic, 22_000_000) =>
            {
                Some(p521::SecretKey::from_slice(scalar.reveal()).ok()?.public_key().to_sec1_bytes().into())
            }
            Numbers::Ed25519 { seed } if budget.spend(Work::KeyArithmetic, 1_500_000) => Some(
                ed25519_dalek::SigningKey::try_from(seed.reveal()).ok()?.verifying_key().to_bytes().into(),
            ),
            _ => None,
        };
        self.derived.get_or_init(derive).as_deref()
    }
}

fn pkcs1(der: &[u8]) -> Option<Numbers> {
    let mut body = Der(der).enter(SEQUENCE)?;
    body.take(INTEGER)?;
    let modulus = body.take_unsigned()?.to_vec();
    // OpenSSL's DSA key also starts with a version and a large number, but no small one follows.
    Der(body.0).take_unsigned().filter(|exponent| exponent.len() <= 8)?;
    Some(Numbers::Rsa { modulus, private: Sensitive::new(body.0) })
}

fn sec1(der: &[u8], outer_curve: Option<&[u8]>) -> Option<Numbers> {
    let mut body = Der(der).enter(SEQUENCE)?;
    body.take(INTEGER).filter(|version| *version == [1])?;
    let digits = der::trim_zeros(body.take(OCTET_STRING)?);
    let inner_curve = body.enter(der::explicit(0)).and_then(|mut parameters| parameters.take(OID));
    let curve = Curve::from_oid(outer_curve.or(inner_curve)?)?;
    let mut scalar = vec![0; curve.bytes().checked_sub(digits.len())?];
    scalar.extend_from_slice(digits);
    let point = body.enter(der::explicit(1)).and_then(|mut point| point.take_bits());
    let claimed = point.filter(|point| point.first() == Some(&4)).map(<[u8]>::to_vec);
    Some(Numbers::Ec { curve, scalar: Sensitive::new(scalar), claimed })
}
