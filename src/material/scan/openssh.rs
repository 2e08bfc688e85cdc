//! OpenSSH's own format for private keys.

use ssh_key::encoding::{Decode, Decoder};
use ssh_key::private::KeypairData;
use ssh_key::{EcdsaCurve, Mpint};

use super::form::{self, Form};
use crate::material::{Curve, PrivateKey};

pub const MAGIC_START: &[u8] = b"openssh-key-";

/// The cipher's name comes first, after its length, and is `none` or a longer one.
pub fn form(bytes: &[u8]) -> Form {
    let cipher = bytes.strip_prefix(b"openssh-key-v1\0\0\0\0");
    if matches!(cipher, Some([5..=0xff, ..])) { form::ENCRYPTED_OPENSSH } else { "OpenSSH" }
}

/// The key at the start of the bytes, unless it is encrypted, cut short, or of a kind that X.509 lacks.
pub fn parse(bytes: &[u8]) -> Option<PrivateKey> {
    match ssh_key::PrivateKey::decode(&mut Decoder::from_bytes(bytes).ok()?).ok()?.key_data() {
        KeypairData::Ed25519(pair) => PrivateKey::ed25519(&pair.private.to_bytes()),
        KeypairData::Ecdsa(pair) => {
            let curve = match pair.curve() {
                EcdsaCurve::NistP256 => Curve::P256,
                EcdsaCurve::NistP384 => Curve::P384,
                EcdsaCurve::NistP521 => Curve::P521,
            };
            PrivateKey::ec(curve, pair.private_key_bytes(), Some(pair.public_key_bytes()))
        }
        KeypairData::Rsa(pair) => {
            let (public, private) = (pair.public(), pair.private());
            let [n, e, d, p, q] =
                [public.n(), public.e(), private.d(), private.p(), private.q()].map(Mpint::as_bytes);
            PrivateKey::rsa(n, e, d, &[p, q], None)
        }
        _ => None,
    }
}
