//! JSON Web Keys: objects that have both a key type and a private member. The search follows braces
//! and names rather than parsing, because a JWK is often one line of a larger text, or YAML.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;

use super::{LARGEST_KEY, Scanned, Scanner};
use crate::material::budget::cost;
use crate::material::{Curve, PrivateKey, from, until};

const HAS_TYPE: u8 = 1;
const HAS_PRIVATE_PART: u8 = 2;

/// RFC 7518's private members, and `priv` of the post-quantum types. `k` is a symmetric key.
const PRIVATE_MEMBERS: [&[u8]; 7] = [b"d", b"p", b"q", b"dp", b"dq", b"qi", b"priv"];

fn is_quote(byte: &u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

fn is_base64url(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_+/".contains(byte)
}

/// The name before a colon, if it is short enough to matter.
fn member_name(before: &[u8]) -> &[u8] {
    let before = before.trim_ascii_end();
    let before = before.split_last().filter(|(last, _)| is_quote(last)).map_or(before, |(_, rest)| rest);
    from(before, before.len() - before.iter().rev().take(5).take_while(|byte| is_base64url(byte)).count())
}

/// The length of a short quoted value, in which a brace opens and closes nothing.
fn quoted_length(value: &[u8]) -> Option<usize> {
    let inside = value.strip_prefix(b"\"")?;
    let length = memchr::memchr(b'"', until(inside, 256))? + 2;
    let is_whole = matches!(from(value, length).trim_ascii_start().first(), Some(b',' | b'}'));
    // Once unescaped, a JWK that was a string's content looks like a value itself.
    (is_whole && !until(value, length).windows(3).any(|word| word == b"kty")).then_some(length)
}

impl Scanner<'_> {
    pub(super) fn web_keys(&mut self, text: &[u8]) -> Scanned {
        self.spend(cost::WALK * text.len())?;
        // The last brace starts the key, unless an object inside it comes before its members.
        let (mut outer, mut members, mut last_brace, mut at) = (Vec::new(), 0, 0, 0);
        while let Some(&byte) = text.get(at) {
            at += 1;
            match byte {
                b'{' => {
                    outer.push(std::mem::take(&mut members));
                    last_brace = at - 1;
                }
                b'}' => members = outer.pop().unwrap_or(0),
                b':' => {
                    let value = from(text, at).trim_ascii_start();
                    let before = members;
                    members |= member(member_name(until(text, at - 1)), value);
                    if members == HAS_TYPE | HAS_PRIVATE_PART && members != before {
                        let object = until(from(text, last_brace), LARGEST_KEY);
                        self.spend(cost::WALK * object.len())?;
                        self.key("JWK", parse(object))?;
                    }
                    at = text.len() - value.len() + quoted_length(value).unwrap_or(0);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// What a member says of its object.
fn member(name: &[u8], value: &[u8]) -> u8 {
    let is_quoted = matches!(value, [quote, first, ..] if is_quote(quote) && is_base64url(first));
    let is_bare = || value.get(..32).is_some_and(|bare| bare.iter().all(is_base64url));
    match name {
        b"kty" => HAS_TYPE,
        _ if PRIVATE_MEMBERS.contains(&name) && (is_quoted || is_bare()) => HAS_PRIVATE_PART,
        _ => 0,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Members {
    kty: String,
    crv: String,
    n: String,
    e: String,
    d: String,
    p: String,
    q: String,
}

/// The key in the JSON object that starts the text.
fn parse(text: &[u8]) -> Option<PrivateKey> {
    let jwk = Members::deserialize(&mut serde_json::Deserializer::from_slice(text)).ok()?;
    let decode = |text: &str| {
        BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok().filter(|bytes| !bytes.is_empty())
    };
    let d = decode(&jwk.d)?;
    match (jwk.kty.as_str(), jwk.crv.as_str()) {
        ("RSA", _) => {
            let primes = decode(&jwk.p).zip(decode(&jwk.q));
            let primes = primes.as_ref().map_or(Vec::new(), |(p, q)| vec![p.as_slice(), q]);
            PrivateKey::rsa(&decode(&jwk.n)?, &decode(&jwk.e)?, &d, &primes, None)
        }
        ("EC", "P-256") => PrivateKey::ec(Curve::P256, &d, None),
        ("EC", "P-384") => PrivateKey::ec(Curve::P384, &d, None),
        ("EC", "P-521") => PrivateKey::ec(Curve::P521, &d, None),
        ("OKP", "Ed25519") => PrivateKey::ed25519(&d),
        _ => None,
    }
}
