//! OpenSSH's own format for private keys, which is a row of strings that each start with their length.
//! The `ssh-key` crate reads it too, but adds 52 KB to the module and 21 packages to the lock file.

use super::form::{self, Form};
use crate::material::{Curve, PrivateKey};

pub const MAGIC_START: &[u8] = b"openssh-key-";
const MAGIC: &[u8] = b"openssh-key-v1\0";

fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (string, rest) = rest.split_at_checked(u32::from_be_bytes(*length).try_into().ok()?)?;
    *bytes = rest;
    Some(string)
}

fn take_many<'a, const N: usize>(bytes: &mut &'a [u8]) -> Option<[&'a [u8]; N]> {
    let mut strings = [&[][..]; N];
    for string in &mut strings {
        *string = take(bytes)?;
    }
    Some(strings)
}

pub fn form(bytes: &[u8]) -> Form {
    let cipher = bytes.strip_prefix(MAGIC).and_then(|mut rest| take(&mut rest));
    if cipher.is_some_and(|cipher| cipher != b"none") { form::ENCRYPTED_OPENSSH } else { "OpenSSH" }
}

/// The key at the start of the bytes, unless it is encrypted, cut short, or of a kind that X.509 lacks.
pub fn parse(bytes: &[u8]) -> Option<PrivateKey> {
    let mut rest = bytes.strip_prefix(MAGIC)?;
    let [b"none", _kdf, _kdf_options] = take_many(&mut rest)? else { return None };
    // The number of keys, which is always one.
    let [_public, private] = take_many(&mut rest.strip_prefix(&[0, 0, 0, 1])?)?;
    // Eight bytes show whether a password was right.
    let key = &mut private.get(8..)?;
    let curve = match take(key)? {
        b"ssh-rsa" => {
            let [n, e, d, _q_inverse, p, q] = take_many(key)?;
            return PrivateKey::rsa(n, e, d, &[p, q], None);
        }
        b"ssh-ed25519" => {
            let [_point, seed_and_point] = take_many(key)?;
            return PrivateKey::ed25519(seed_and_point.get(..32)?);
        }
        b"ecdsa-sha2-nistp256" => Curve::P256,
        b"ecdsa-sha2-nistp384" => Curve::P384,
        b"ecdsa-sha2-nistp521" => Curve::P521,
        _ => return None,
    };
    let [_curve, point, scalar] = take_many(key)?;
    PrivateKey::ec(curve, scalar, Some(point))
}
