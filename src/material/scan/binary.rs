//! Binary forms: DER at any offset, key stores, OpenSSH, OpenPGP, and text in UTF-16.

use wide::u8x16;

use super::form::{self, Form};
use super::{FoundCertificate, Layer, Obstacle, Scanned, Scanner, openssh};
use crate::material::budget::cost;
use crate::material::der::{self, Der, INTEGER, OCTET_STRING, OID, SEQUENCE};
use crate::material::lanes::{self, is, within};
use crate::material::{Certificate, PrivateKey, from, until};

/// PKCS#12 bag types end in 1 for a key, 2 for an encrypted key, and 5 for a symmetric secret.
const BAG: &[u8] = b"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01";
const PBMAC1: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0e";
const JKS_PROTECTOR: &[u8] = b"\x2b\x06\x01\x04\x01\x2a\x02\x11\x01\x01";
/// Shorter stretches of UTF-16 occur in any binary.
const SHORTEST_WIDE: usize = 8;

impl Scanner<'_> {
    pub(super) fn binary(&mut self, bytes: &[u8], layer: Layer) -> Scanned {
        self.spend(cost::PASS * bytes.len())?;
        let candidate = |[a, b, c, d]: [u8x16; 4]| {
            let short =
                is(c, INTEGER) & is(d, 1) | is(c, OID) & is(d, 11) | is(c, SEQUENCE) & !d.min(b).simd_eq(b);
            let der = is(a, SEQUENCE) & (within(b, 0x80, 0x84) | short);
            let wide = is(b | d, 0) & within(a, 9, 126) & within(c, 9, 126);
            let java =
                (a.simd_eq(c) & b.simd_eq(d)) & (is(a, 0xfe) & is(b, 0xed) | is(a, 0xce) & is(b, 0xce));
            let openpgp = (within(a, 0x94, 0x95) | is(a, 0xc5)) & (within(c, 4, 6) | within(d, 4, 6));
            der | wide | java | openpgp | is(a, b'v') & is(b, b'1') & is(c, 0)
        };
        let (mut at, mut narrowed) = (0, Vec::new());
        while let Some(found) = lanes::find(bytes, at, candidate) {
            self.spend(cost::CANDIDATE)?;
            let rest = from(bytes, found);
            let form = match rest {
                [9..127, 0, 9..127, 0, ..] => {
                    let units = rest.chunks_exact(2).take_while(|unit| matches!(unit, [9..127, 0])).count();
                    self.spend(cost::WALK * units)?;
                    if units >= SHORTEST_WIDE {
                        // One more, for the last character of big-endian text.
                        narrowed.extend(rest.iter().step_by(2).take(units + 1));
                    }
                    at = found + 2 * units - 1;
                    continue;
                }
                [SEQUENCE, ..] => {
                    at = found + self.sequence(rest)?;
                    continue;
                }
                [b'v', ..] => {
                    if let Some(before) = until(bytes, found).strip_suffix(openssh::MAGIC_START) {
                        let key = until(from(bytes, before.len()), super::LARGEST_KEY);
                        self.spend(cost::WALK * key.len())?;
                        self.key(openssh::form(key), openssh::parse(key))?;
                    }
                    None
                }
                [0xfe | 0xce, ..] => self.java_store_has_key(rest)?.then_some(form::JAVA_STORE),
                _ => openpgp_key(rest),
            };
            form.map_or(Ok(()), |form| self.key(form, None))?;
            at = found + 1;
        }
        self.scan(narrowed.into(), layer.guessed())
    }

    /// Walks a JKS or JCEKS store past its trusted certificates. Beyond a symmetric entry, whose
    /// length only Java can tell, a private key is found by its DER.
    fn java_store_has_key(&self, store: &[u8]) -> Result<bool, Obstacle> {
        let [_, _, _, _, 0, 0, 0, version @ 1..=2, ..] = *store else { return Ok(false) };
        let mut entry = from(store, 12);
        while let Some(next) = after_trusted_entry(entry, version) {
            self.spend(cost::STEP)?;
            entry = next;
        }
        Ok(entry.starts_with(&[0, 0, 0, 1]))
    }

    /// Looks at what may be a SEQUENCE, and returns how many bytes to pass over.
    fn sequence(&mut self, bytes: &[u8]) -> Result<usize, Obstacle> {
        let indefinite = || Some((0, bytes.strip_prefix(&[SEQUENCE, 0x80])?));
        let Some((length, body)) = Der(bytes).header(SEQUENCE).or_else(indefinite) else { return Ok(1) };
        let whole = Der(bytes).take_whole(SEQUENCE).map(<[u8]>::len);
        #[cfg(not(target_family = "wasm"))]
        if let Some(whole) = whole
            && self.open_with_empty_password(until(bytes, whole))?
        {
            return Ok(whole);
        }
        match body.strip_prefix(BAG) {
            Some([1, ..]) => self.wrapper("PKCS#12"),
            Some([2, ..]) => self.key(form::ENCRYPTED_PKCS12, None)?,
            // Java stores a symmetric key in the shape of an encrypted private one.
            Some([5, ..]) => return Ok(whole.unwrap_or(1)),
            _ => {}
        }
        if let Some(form) = key_form(length, Der(body)) {
            self.spend(whole.map_or(0, |whole| PrivateKey::cost_of_parsing(until(bytes, whole))))?;
            self.key(form, PrivateKey::parse(bytes).or_else(|| PrivateKey::with_explicit_curve(bytes)))?;
            // PKCS#8 wraps the key once more, and that is not a second key.
            let mut inner = Der(body);
            if inner.take_ber(INTEGER).and(inner.take_ber(SEQUENCE)).is_some()
                && let Some((_, key)) = inner.header(OCTET_STRING)
            {
                return Ok(bytes.len() - key.len() + 1);
            }
        } else if let Some(whole) = whole.filter(|_| is_signed(Der(body))) {
            let der = until(bytes, whole);
            self.spend(Certificate::cost_of_parsing(der).saturating_add(cost::BYTE_KEPT * whole))?;
            if let Some(certificate) = Certificate::parse(der.to_vec()) {
                self.found.certificates.push(FoundCertificate { value: self.value, certificate });
            }
        }
        Ok(1)
    }
}

fn is_signed(mut body: Der) -> bool {
    body.take_ber(SEQUENCE).and(body.take_ber(SEQUENCE)).is_some() && body.peek() == Some(der::BIT_STRING)
}

/// Judges by the first few elements, so that a key which is cut short is still found.
pub(super) fn key_form(length: usize, mut body: Der) -> Option<Form> {
    let available = body.0.len();
    // The declared size of the next element, and how much of the SEQUENCE is left after it.
    let next = |body: Der, tag| {
        let (size, rest) = body.header(tag)?;
        Some((size, length.checked_sub(available - rest.len())?.checked_sub(size)?))
    };
    let Some(version) = body.take_ber(INTEGER) else {
        let mut algorithm = Der(body.take_ber(SEQUENCE)?);
        let oid = algorithm.take_ber(OID)?;
        // A digest has this shape too, but without parameters; so has a trust store's PBMAC1.
        let encrypts = oid == JKS_PROTECTOR || oid != PBMAC1 && algorithm.peek() == Some(SEQUENCE);
        return (encrypts && matches!(next(body, OCTET_STRING)?, (32.., 0))).then_some(form::ENCRYPTED_PKCS8);
    };
    match (version, body.peek()?) {
        ([0..0x80], SEQUENCE) => {
            Der(body.take_ber(SEQUENCE)?).take_ber(OID)?;
            matches!(next(body, OCTET_STRING)?, (16.., _)).then_some("PKCS#8")
        }
        ([0 | 1], INTEGER) => {
            let (modulus, left) = next(body, INTEGER)?;
            (modulus >= 48 && (modulus..8 * modulus).contains(&left)).then_some("PKCS#1")
        }
        ([1], OCTET_STRING) => {
            let (scalar, left) = next(body, OCTET_STRING)?;
            let follows = body.take_ber(OCTET_STRING).and(body.peek());
            ((20..=72).contains(&scalar) && (left == 0 || matches!(follows, None | Some(0xa0 | 0xa1))))
                .then_some("SEC1")
        }
        _ => None,
    }
}

/// What follows a trusted certificate's entry in a Java store.
fn after_trusted_entry(entry: &[u8], version: u8) -> Option<&[u8]> {
    fn skip_sized<const WIDTH: usize>(bytes: &[u8]) -> Option<&[u8]> {
        let (size, rest) = bytes.split_first_chunk::<WIDTH>()?;
        rest.get(size.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte))..)
    }

    let dated = skip_sized::<2>(entry.strip_prefix(&[0, 0, 0, 2])?)?.get(8..)?;
    skip_sized::<4>(if version == 1 { dated } else { skip_sized::<2>(dated)? })
}

/// A secret-key packet (RFC 9580, tag 5) that is followed by a user ID or a signature.
fn openpgp_key(bytes: &[u8]) -> Option<Form> {
    let (length, packet) = match *bytes {
        [0x94, a, ref rest @ ..] | [0xc5, a @ 0..192, ref rest @ ..] => (usize::from(a), rest),
        [0x95, a, b, ref rest @ ..] => (usize::from(a) << 8 | usize::from(b), rest),
        [0xc5, a @ 192..224, b, ref rest @ ..] => ((usize::from(a) - 192) * 256 + usize::from(b) + 192, rest),
        _ => return None,
    };
    let starts_a_key = matches!(
        packet,
        [4, _, _, _, _, 1 | 17, 4 | 8 | 12 | 16, 0, 0x80..=0xff, ..]
            | [4, _, _, _, _, 19 | 22, 5..=10, 0x2a | 0x2b, ..]
            | [6, _, _, _, _, 1 | 19 | 27 | 28, 0, 0, ..]
    );
    let is_key = starts_a_key && matches!(packet.get(length), Some(0xb4 | 0xcd | 0xc2 | 0x88 | 0x89));
    // The secret part starts with a zero unless it is under a password.
    is_key.then(|| {
        if matches!(openpgp_secret_part(packet), Some([1..=0xff, ..])) {
            form::ENCRYPTED_OPENPGP
        } else {
            form::OPENPGP
        }
    })
}

/// What follows the public key in a secret-key packet.
fn openpgp_secret_part(packet: &[u8]) -> Option<&[u8]> {
    let (numbers, mut rest) = match *packet {
        [6, _, _, _, _, _, 0, 0, a, b, ref rest @ ..] => {
            return rest.get(usize::from(u16::from_be_bytes([a, b]))..);
        }
        // RSA, DSA, and then the curves, whose point follows their identifier.
        [4, _, _, _, _, 1, ref rest @ ..] => (2, rest),
        [4, _, _, _, _, 17, ref rest @ ..] => (4, rest),
        [4, _, _, _, _, _, oid_length, ref rest @ ..] => (1, rest.get(usize::from(oid_length)..)?),
        _ => return None,
    };
    for _ in 0..numbers {
        let (bits, digits) = rest.split_first_chunk()?;
        rest = digits.get(usize::from(u16::from_be_bytes(*bits)).div_ceil(8)..)?;
    }
    Some(rest)
}
