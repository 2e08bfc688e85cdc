//! Whether the numbers of an RSA private key fit together.

use crypto_bigint::{BoxedUint, ConcatenatingMul, NonZero};

use super::der::trim_zeros;
use super::{PublicKey, Sensitive};

/// Instructions for the square of the key's length in bytes, as multiplying and dividing grow.
const COST_PER_SQUARE: usize = 1;
const COST_PER_NUMBER: usize = 20_000;

/// The names are those of RFC 8017.
#[derive(Debug)]
pub struct RsaNumbers {
    n: Vec<u8>,
    e: Vec<u8>,
    d: Sensitive,
    primes: Vec<Sensitive>,
    crt: Option<[Sensitive; 3]>,
}

fn number(digits: &[u8]) -> BoxedUint {
    BoxedUint::from_be_slice_vartime(if digits.is_empty() { &[0] } else { digits })
}

/// Whether a × b leaves 1 when divided by the modulus.
fn are_inverses(a: &BoxedUint, b: &BoxedUint, modulus: BoxedUint) -> bool {
    let Some(modulus) = NonZero::new(modulus).into_option() else { return false };
    a.concatenating_mul(b).rem_vartime(&modulus) == BoxedUint::one()
}

impl RsaNumbers {
    pub fn new(n: &[u8], e: &[u8], d: &[u8], primes: &[&[u8]], crt: Option<[&[u8]; 3]>) -> Self {
        Self {
            n: trim_zeros(n).to_vec(),
            e: e.to_vec(),
            d: Sensitive::new(d),
            primes: primes.iter().copied().map(Sensitive::new).collect(),
            crt: crt.map(|numbers| numbers.map(Sensitive::new)),
        }
    }

    pub fn modulus(&self) -> &[u8] {
        &self.n
    }

    /// An upper estimate of the instructions that `fit_together` or `public_key` takes.
    pub fn cost(&self) -> usize {
        let secrets = self.primes.iter().chain([&self.d]).chain(self.crt.iter().flatten());
        let length: usize = secrets.map(|number| number.reveal().len().next_multiple_of(8)).sum();
        let arithmetic = length.saturating_mul(length).saturating_mul(COST_PER_SQUARE);
        arithmetic.saturating_add(self.primes.len().saturating_mul(COST_PER_NUMBER))
    }

    fn product_of_primes(&self) -> BoxedUint {
        self.primes
            .iter()
            .fold(BoxedUint::one(), |product, prime| product.concatenating_mul(&number(prime.reveal())))
    }

    /// With the modulus that the primes give. A JWK may leave them out.
    pub fn public_key(&self) -> PublicKey {
        if self.primes.is_empty() {
            return PublicKey::rsa(&self.n, &self.e);
        }
        PublicKey::rsa(&self.product_of_primes().to_be_bytes(), &self.e)
    }

    /// The relations that Go checks. `rsa::PrivateKey::from_components` takes 8.8 million instructions
    /// for RSA-2048 where this takes 0.5, and it ignores the last three numbers, which Go does not.
    pub fn fit_together(&self) -> bool {
        // Go checks no more than the public half of a key with more than two primes.
        let [p, q] = self.primes.as_slice() else { return true };
        let [p, q, e, d] = [p.reveal(), q.reveal(), &self.e, self.d.reveal()].map(number);
        let order = |prime: &BoxedUint| prime.wrapping_sub(BoxedUint::one());
        let inverts_e = |exponent: &BoxedUint, prime: &BoxedUint| are_inverses(&e, exponent, order(prime));
        let crt_fits = |crt: &[Sensitive; 3]| {
            let [dp, dq, q_inverse] = crt.each_ref().map(|secret| number(secret.reveal()));
            inverts_e(&dp, &p) && inverts_e(&dq, &q) && are_inverses(&q, &q_inverse, p.clone())
        };
        self.product_of_primes() == number(&self.n)
            && inverts_e(&d, &p)
            && inverts_e(&d, &q)
            && self.crt.as_ref().is_none_or(crt_fits)
    }
}
