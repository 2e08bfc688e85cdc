//! Keys that announce themselves in text: armour, PuTTY, age, NATS, WireGuard and JWK.

use super::form::{self, Form, PEM, PUTTY};
use super::{Layer, Obstacle, Scanned, Scanner};
use crate::material::budget::cost;
use crate::material::lanes::{self, is, lower, within};
use crate::material::{encoding, from, until};

/// How far before `PRIVATE` the word `BEGIN` may stand.
const LONGEST_LABEL: usize = 72;
const LABEL_WORDS: [&str; 10] =
    ["rsa", "dsa", "ec", "ecdsa", "encrypted", "openssh", "pgp", "any", "sigstore", "cosign"];
const NATS_SEED_LENGTH: usize = 58;

fn after<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    text.split_at_checked(word.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(word.as_bytes()))
        .map(|(_, rest)| rest)
}

/// Skips at most 80 bytes, so that no candidate costs more than a constant.
fn skip<'a>(text: &'a [u8], bytes: &[u8]) -> &'a [u8] {
    from(text, text.iter().take(80).take_while(|byte| bytes.contains(byte)).count())
}

impl Scanner<'_> {
    pub(super) fn text(&mut self, text: &[u8], layer: Layer) -> Scanned {
        self.spend(cost::PASS * text.len())?;
        let candidate = |[a, b, c, d]: [_; 4]| {
            let [w, x, y, z] = [lower(a), lower(b), lower(c), lower(d)];
            is(w, b'p') & is(x, b'r') & is(y, b'i') & is(z, b'v')
                | is(a, b'k') & is(b, b't') & is(c, b'y')
                | is(x, b'k') & is(y, b'e') & is(z, b'y') & is(a, b'-')
                | is(a, b'K') & is(b, b'-') & is(c, b'I')
                | is(a, b'S') & is(c, b'A')
                | is(a, b'x') & is(d, b',')
                | a.simd_eq(d) & (is(a, b':') | is(a, b' ')) & (within(b, b'0', b'9') | within(x, b'a', b'f'))
        };
        let (mut at, mut may_hold_jwk, mut holds_putty) = (0, false, false);
        while let Some(found) = lanes::find(text, at, candidate) {
            self.spend(cost::CANDIDATE)?;
            let (before, rest) = (until(text, found), from(text, found));
            at = found + 1;
            let form = match rest {
                [b'k', b't', b'y', tail @ ..] => {
                    may_hold_jwk |= matches!(tail.first(), Some(b'"' | b'\'' | b':'));
                    None
                }
                [b'S', ..] => self.nats_seed(rest)?,
                [b'K', ..] => {
                    (before.ends_with(b"DE") && rest.starts_with(b"K-Info: ")).then_some(form::ENCRYPTED_PEM)
                }
                [b'-', ..] => age_or_putty(before, rest),
                [b':' | b' ' | b'x', ..] => {
                    at += self.separated_hex(text, found, layer)?;
                    None
                }
                _ => self.private(before, rest)?,
            };
            match form {
                Some(PEM) => self.wrapper(PEM),
                Some(PUTTY) => holds_putty = true,
                Some(form) => self.key(form, None)?,
                None => {}
            }
        }
        if holds_putty {
            let has = |line: &[u8]| memchr::memmem::find(text, line).is_some();
            let is_encrypted = has(b"Encryption: aes") && !has(b"Encryption: none");
            self.key(if is_encrypted { form::ENCRYPTED_PUTTY } else { PUTTY }, None)?;
        }
        if may_hold_jwk { self.web_keys(text) } else { Ok(()) }
    }

    /// `rest` starts with "priv", in some case.
    fn private(&self, before: &[u8], rest: &[u8]) -> Result<Option<Form>, Obstacle> {
        // What `openssl pkey -text` prints above the secret numbers.
        let printed =
            rest.strip_prefix(b"priv:\n    ").or_else(|| rest.strip_prefix(b"privateExponent:\n    "));
        if printed.is_some_and(|hex| matches!(hex, [_, _, b':', _, _, b':', _, _, b':', ..])) {
            return Ok(Some("OpenSSL's text dump"));
        }
        let Some(rest) = after(rest, "private") else { return Ok(None) };
        if rest.starts_with(b"-Lines: ") {
            return Ok(Some(PUTTY));
        }
        let Some(tail) = after(skip(rest, b" \t\r\n+-_\xc2\xa0"), "key") else { return Ok(None) };
        self.spend(cost::WALK * LONGEST_LABEL)?;
        if let Some(value) = skip(tail, b" \t").strip_prefix(b"=") {
            // NetworkManager writes `private-key=`.
            let value = skip(value, b" \t\"'");
            let is_key = encoding::base64(until(value, 44), b"").is_some_and(|key| key.len() == 32);
            return Ok((is_key && after(skip(rest, b"-"), "key").is_some()).then_some(form::WIREGUARD));
        }
        let is_upper = until(rest, rest.len() - tail.len()).ends_with(b"KEY");
        Ok(is_armour(from(before, before.len().saturating_sub(LONGEST_LABEL)), tail, is_upper).then_some(PEM))
    }

    fn nats_seed(&self, rest: &[u8]) -> Result<Option<Form>, Obstacle> {
        let is_base32 = |byte: &u8| matches!(byte, b'A'..=b'Z' | b'2'..=b'7');
        let named = matches!(rest, [_, b'O' | b'A' | b'U' | b'N' | b'C' | b'X', ..]);
        let Some(seed) = rest
            .get(..NATS_SEED_LENGTH)
            .filter(|_| named && !rest.get(NATS_SEED_LENGTH).is_some_and(is_base32))
        else {
            return Ok(None);
        };
        if !seed.iter().all(is_base32) {
            return Ok(None);
        }
        self.spend(cost::PARSE)?;
        let bytes = data_encoding::BASE32_NOPAD.decode(seed).unwrap_or_default();
        let valid = |(body, sum): (&[u8], &[u8; 2])| {
            crc::Crc::<u16, crc::NoTable>::new(&crc::CRC_16_XMODEM).checksum(body).to_le_bytes() == *sum
        };
        Ok(bytes.split_last_chunk().is_some_and(valid).then_some(form::NATS))
    }
}

/// `rest` starts with "-key", in some case.
fn age_or_putty(before: &[u8], rest: &[u8]) -> Option<Form> {
    if before.ends_with(b"PuTTY-User")
        && matches!(rest.strip_prefix(b"-Key-File-"), Some([b'1'..=b'9', b':', ..]))
    {
        return Some(PUTTY);
    }
    after(from(before, before.len().checked_sub(10)?), "age-secret")?;
    let body = after(rest, "-key-1").or_else(|| after(rest, "-key-pq-1"))?;
    body.get(..50)?.iter().all(u8::is_ascii_alphanumeric).then_some(form::AGE)
}

/// Whether the words "private key" are a header, however mangled, rather than prose such as
/// "begin with a private key". Any two signs of a header will do.
fn is_armour(before: &[u8], tail: &[u8], is_upper: bool) -> bool {
    let is_b = |at: &usize| before.get(*at).is_some_and(|byte| byte | 0x20 == b'b');
    let Some((at, label)) =
        (0..before.len()).rev().filter(is_b).find_map(|at| Some((at, after(from(before, at), "begin")?)))
    else {
        return false;
    };
    let mut words = label.split(|byte| b" \t\r\n+_\xc2\xa0".contains(byte)).filter(|word| !word.is_empty());
    if !words
        .clone()
        .all(|word| word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-./#".contains(byte)))
    {
        return false;
    }
    let (head, tail) = (until(before, at).trim_ascii_end(), skip(tail, b" \t+"));
    let tail = skip(after(tail, "block").unwrap_or(tail), b" \t");
    let dashes: [&[u8]; 4] = [b"--", "\u{2013}".as_bytes(), "\u{2014}".as_bytes(), "\u{2212}".as_bytes()];
    let signs = [
        dashes.iter().any(|dash| head.ends_with(dash)),
        tail.starts_with(b"-") || dashes.iter().any(|dash| tail.starts_with(dash)),
        is_upper && from(before, at).starts_with(b"BEGIN"),
        words.all(|word| LABEL_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))),
        matches!(tail.first(), None | Some(b'\n' | b'\r')),
    ];
    signs.iter().filter(|sign| **sign).count() >= 2
}
