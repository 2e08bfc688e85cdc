//! The parts of an X.509 certificate that the rules need, read in one pass without allocating.
//! A full `x509-parser` parse of every root would double the cost of a large bundle, so that crate
//! reads only names, on demand.

use std::ops::Range;

use x509_parser::prelude::{FromDer, X509Name};

use super::der::{self, Der, OID, SEQUENCE};

pub const RSA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
pub const EC: &[u8] = b"\x2a\x86\x48\xce\x3d\x02\x01";
pub const ED25519: &[u8] = b"\x2b\x65\x70";

const UTF8_STRING: u8 = 12;
/// Real certificates have about ten.
const MOST_EXTENSIONS: usize = 64;

/// The curves that Go knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Curve {
    P224,
    P256,
    P384,
    P521,
}

impl Curve {
    pub fn from_oid(oid: &[u8]) -> Option<Self> {
        match oid {
            b"\x2b\x81\x04\x00\x21" => Some(Self::P224),
            b"\x2a\x86\x48\xce\x3d\x03\x01\x07" => Some(Self::P256),
            b"\x2b\x81\x04\x00\x22" => Some(Self::P384),
            b"\x2b\x81\x04\x00\x23" => Some(Self::P521),
            _ => None,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::P224 => 28,
            Self::P256 => 32,
            Self::P384 => 48,
            Self::P521 => 66,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum PublicKey<'a> {
    Rsa { modulus: &'a [u8], exponent: &'a [u8] },
    Ec(Curve, &'a [u8]),
    Ed25519(&'a [u8]),
    UnknownCurve,
    Other,
}

impl<'a> PublicKey<'a> {
    fn parse(mut info: Der<'a>) -> Option<Self> {
        let mut algorithm = info.enter(SEQUENCE)?;
        let key = info.take_bits()?;
        Some(match algorithm.take(OID)? {
            RSA => {
                let mut numbers = Der(key).enter(SEQUENCE)?;
                Self::Rsa { modulus: numbers.take_unsigned()?, exponent: numbers.take_unsigned()? }
            }
            EC => algorithm
                .take(OID)
                .and_then(Curve::from_oid)
                .map_or(Self::UnknownCurve, |curve| Self::Ec(curve, key)),
            ED25519 => Self::Ed25519(key),
            _ => Self::Other,
        })
    }

    /// The bytes that Go compares with a private key's.
    pub fn identity(self) -> Option<&'a [u8]> {
        match self {
            Self::Rsa { modulus: bytes, .. } | Self::Ec(_, bytes) | Self::Ed25519(bytes) => Some(bytes),
            Self::UnknownCurve | Self::Other => None,
        }
    }

    pub fn rsa_bits(self) -> Option<usize> {
        let Self::Rsa { modulus, .. } = self else { return None };
        Some(bit_length(modulus))
    }
}

pub fn bit_length(number: &[u8]) -> usize {
    number.first().map_or(0, |first| number.len() * 8 - first.leading_zeros() as usize)
}

/// The end of a public key's identity, which is enough to pair keys with certificates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyId([u8; 32]);

impl KeyId {
    pub(super) fn of(identity: &[u8]) -> Option<Self> {
        identity.last_chunk().copied().map(Self)
    }
}

/// What a scan keeps of a certificate. Each page of memory that a request touches costs a fault.
#[derive(Clone, Copy)]
pub struct Summary {
    pub key: Option<KeyId>,
    pub is_ca: bool,
    pub claims_ca: bool,
    pub not_after: i64,
}

#[derive(Default)]
pub struct Certificate {
    der: Vec<u8>,
    signed: Range<usize>,
    algorithm: Range<usize>,
    signature: Range<usize>,
    issuer: Range<usize>,
    subject: Range<usize>,
    key_info: Range<usize>,
    key_id: Range<usize>,
    issuer_key_id: Range<usize>,
    usages: Option<Range<usize>>,
    alternative_names: Range<usize>,
    is_version_1: bool,
    /// Its basic constraints say so.
    pub claims_ca: bool,
    pub has_negative_serial: bool,
    pub not_before: i64,
    pub not_after: i64,
}

impl Certificate {
    pub fn parse(der: Vec<u8>) -> Option<Self> {
        let parts = Self::read(&der)?;
        Some(Self { der, ..parts })
    }

    /// Sums up the certificate at the start of the bytes, whatever follows it.
    pub fn summarise(bytes: &[u8]) -> Option<Summary> {
        let der = Der(bytes).take_whole(SEQUENCE)?;
        let Self { key_info, issuer, subject, is_version_1, claims_ca, not_after, .. } = Self::read(der)?;
        let key = PublicKey::parse(Der(der.get(key_info)?))?.identity().and_then(KeyId::of);
        let is_ca = claims_ca || is_version_1 && der.get(issuer) == der.get(subject);
        Some(Summary { key, is_ca, claims_ca, not_after })
    }

    fn read(der: &[u8]) -> Option<Self> {
        let span = |part: &[u8]| {
            let start = part.as_ptr().addr() - der.as_ptr().addr();
            start..start + part.len()
        };
        let mut outer = Der(der).enter(SEQUENCE).filter(|_| der::is_one_sequence(der))?;
        let signed = outer.take_whole(SEQUENCE)?;
        let algorithm = outer.take(SEQUENCE)?;
        let signature = outer.take(der::BIT_STRING)?.get(1..)?;
        let mut body = Der(signed).enter(SEQUENCE)?;
        let version = match body.take(der::explicit(0)) {
            None => 0,
            Some(&[der::INTEGER, 1, version @ 0..=2]) => version,
            Some(_) => return None,
        };
        let has_negative_serial = *body.take(der::INTEGER)?.first()? >= 0x80;
        body.take(SEQUENCE).filter(|inner| *inner == algorithm)?;
        let issuer = body.take_whole(SEQUENCE)?;
        let mut validity = body.enter(SEQUENCE)?;
        let subject = body.take_whole(SEQUENCE)?;
        let key_info = body.take(SEQUENCE).filter(|info| PublicKey::parse(Der(info)).is_some())?;
        let mut certificate = Self {
            signed: span(signed),
            algorithm: span(algorithm),
            signature: span(signature),
            issuer: span(issuer),
            subject: span(subject),
            key_info: span(key_info),
            is_version_1: version == 0,
            has_negative_serial,
            not_before: time(validity.take_any()?)?,
            not_after: time(validity.take_any()?)?,
            ..Self::default()
        };
        // The obsolete unique identifiers.
        let _ = (body.take(0x81), body.take(0x82));
        if let Some(mut extensions) = body.enter(der::explicit(3)).filter(|_| version == 2) {
            certificate.read_extensions(extensions.enter(SEQUENCE)?, span)?;
        }
        Some(certificate)
    }

    fn read_extensions(&mut self, mut extensions: Der, span: impl Fn(&[u8]) -> Range<usize>) -> Option<()> {
        let mut seen: [&[u8]; MOST_EXTENSIONS] = [&[]; MOST_EXTENSIONS];
        for count in 0.. {
            if extensions.is_empty() {
                break;
            }
            let mut extension = extensions.enter(SEQUENCE)?;
            // Go refuses a certificate that has an extension twice.
            let oid = extension.take(OID).filter(|oid| {
                !seen.iter().take(count).any(|other| other.last() == oid.last() && other == oid)
            })?;
            *seen.get_mut(count)? = oid;
            extension.take(der::BOOLEAN);
            let mut value = extension.enter(der::OCTET_STRING)?;
            match oid {
                [0x55, 0x1d, 19] => {
                    self.claims_ca = value.enter(SEQUENCE)?.take(der::BOOLEAN).is_some_and(|flag| flag != [0])
                }
                [0x55, 0x1d, 37] => self.usages = Some(span(value.take(SEQUENCE)?)),
                [0x55, 0x1d, 17] => self.alternative_names = span(value.take(SEQUENCE)?),
                [0x55, 0x1d, 14] => self.key_id = span(value.take(der::OCTET_STRING)?),
                [0x55, 0x1d, 35] => {
                    self.issuer_key_id = value.enter(SEQUENCE)?.take(0x80).map(&span).unwrap_or_default()
                }
                _ => {}
            }
        }
        Some(())
    }

    fn part(&self, range: &Range<usize>) -> &[u8] {
        self.der.get(range.clone()).unwrap_or_default()
    }

    pub fn der(&self) -> &[u8] {
        &self.der
    }

    pub(super) fn signed_bytes(&self) -> &[u8] {
        self.part(&self.signed)
    }

    pub(super) fn signature(&self) -> &[u8] {
        self.part(&self.signature)
    }

    pub(super) fn signature_algorithm(&self) -> Der<'_> {
        Der(self.part(&self.algorithm))
    }

    pub(super) fn key_info(&self) -> &[u8] {
        self.part(&self.key_info)
    }

    pub fn public_key(&self) -> PublicKey<'_> {
        PublicKey::parse(Der(self.key_info())).unwrap_or(PublicKey::Other)
    }

    /// Go also looks into the names and usages, and refuses the certificate for a fault in one.
    pub(super) fn is_well_formed(&self) -> bool {
        let is_alternative_name = |tag, name: &[u8]| match tag {
            // E-mail addresses, DNS names and URIs; then IP addresses.
            0x81 | 0x82 | 0x86 => name.is_ascii(),
            0x87 => matches!(name.len(), 4 | 16),
            _ => true,
        };
        is_name(self.subject())
            && (self.is_self_issued() || is_name(self.issuer()))
            && all(self.part(&self.alternative_names), is_alternative_name)
            && self.usages.as_ref().is_none_or(|usages| all(self.part(usages), |tag, _| tag == OID))
    }

    pub(super) fn has_unknown_curve(&self) -> bool {
        matches!(self.public_key(), PublicKey::UnknownCurve)
    }

    pub fn subject(&self) -> &[u8] {
        self.part(&self.subject)
    }

    pub fn issuer(&self) -> &[u8] {
        self.part(&self.issuer)
    }

    pub fn is_self_issued(&self) -> bool {
        self.subject() == self.issuer()
    }

    /// A version 1 root has no basic constraints to say so, and Go trusts it all the same.
    pub fn is_ca(&self) -> bool {
        self.claims_ca || self.is_version_1 && self.is_self_issued()
    }

    /// The key identifiers say that `issuer` signed this.
    pub fn points_at(&self, issuer: &Self) -> bool {
        !self.issuer_key_id.is_empty() && self.part(&self.issuer_key_id) == issuer.part(&issuer.key_id)
    }

    /// `purpose` is the last number of an id-kp identifier. No extension allows all.
    pub fn allows(&self, purpose: u8) -> bool {
        let Some(usages) = &self.usages else { return true };
        let mut usages = Der(self.part(usages));
        std::iter::from_fn(|| usages.take(OID))
            .any(|oid| oid == [0x2b, 6, 1, 5, 5, 7, 3, purpose] || oid == [0x55, 0x1d, 37, 0])
    }

    pub fn issuer_name(&self) -> String {
        common_name(self.issuer())
    }

    pub fn subject_name(&self) -> String {
        common_name(self.subject())
    }
}

/// Every element of a list passes the test.
fn all(list: &[u8], test: impl Fn(u8, &[u8]) -> bool) -> bool {
    let mut list = Der(list);
    std::iter::from_fn(|| list.take_any()).all(|(tag, value)| test(tag, value)) && list.is_empty()
}

fn is_name(name: &[u8]) -> bool {
    let is_attribute = |part: &[u8]| {
        let mut attribute = Der(part).enter(SEQUENCE)?;
        attribute.take(OID)?;
        Some(match attribute.take_any()? {
            (UTF8_STRING, text) => text.is_ascii() || std::str::from_utf8(text).is_ok(),
            // NumericString, PrintableString and IA5String.
            (18 | 19 | 22, text) => text.is_ascii(),
            // T61String and BMPString.
            (tag, _) => matches!(tag, 20 | 30),
        })
    };
    Der(name)
        .take(SEQUENCE)
        .is_some_and(|parts| all(parts, |tag, part| tag == der::SET && is_attribute(part) == Some(true)))
}

/// The last common name, as in Go, or the empty string.
fn common_name(name: &[u8]) -> String {
    // Parsing allocates for each attribute, and no real name is this long.
    let parsed = (name.len() <= 4096).then(|| X509Name::from_der(name).ok()).flatten();
    let last = parsed.as_ref().and_then(|(_, name)| name.iter_common_name().last());
    last.map(|attribute| String::from_utf8_lossy(attribute.as_slice()).replace('\0', "")).unwrap_or_default()
}

/// UTCTime or GeneralizedTime, as Unix time.
fn time((tag, text): (u8, &[u8])) -> Option<i64> {
    fn pair(text: &mut &[u8]) -> Option<u8> {
        let [tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] = *text else { return None };
        *text = rest;
        Some((tens - b'0') * 10 + (ones - b'0'))
    }

    let text = &mut &*text;
    let year = match (tag, i32::from(pair(text)?)) {
        (0x17, year @ 50..) => 1900 + year,
        (0x17, year) => 2000 + year,
        (0x18, century) => century * 100 + i32::from(pair(text)?),
        _ => return None,
    };
    let date = time::Date::from_calendar_date(year, pair(text)?.try_into().ok()?, pair(text)?).ok()?;
    let local =
        date.with_hms(pair(text)?, pair(text)?, pair(text).unwrap_or(0)).ok()?.assume_utc().unix_timestamp();
    let (sign, mut zone) = match text.split_first()? {
        (b'Z', []) => return Some(local),
        (b'+', zone) => (1, zone),
        (b'-', zone) => (-1, zone),
        _ => return None,
    };
    Some(local - sign * (i64::from(pair(&mut zone)?) * 3600 + i64::from(pair(&mut zone)?) * 60))
}
