//! An X.509 certificate, parsed once by `x509-parser`. That crate's result borrows the bytes, so this
//! keeps the bytes and where each part lies in them.

use std::ops::Range;
use std::sync::OnceLock;

use x509_parser::certificate::X509CertificateParser;
use x509_parser::nom::{Offset, Parser};
use x509_parser::x509::X509Version;

use super::alt_name::{self, AltName};
use super::budget::cost;
use super::der::{self, Der, INTEGER, OCTET_STRING, SEQUENCE};
use super::extension::{self, BasicConstraints};
use super::{Pin, PublicKey, name, public_key};

/// The extended key usages of RFC 5280 are this and one more number.
pub(super) const KEY_PURPOSE: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 3];
pub(super) const ANY_PURPOSE: &[u8] = &[0x55, 0x1d, 37, 0];
const ANY_PURPOSE_BIT: u32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Extension<'a> {
    pub oid: &'a [u8],
    pub is_critical: bool,
    pub value: &'a [u8],
}

#[derive(Clone)]
struct ExtensionSpan {
    oid: Range<usize>,
    is_critical: bool,
    value: Range<usize>,
}

#[derive(Clone)]
pub struct Certificate {
    der: Vec<u8>,
    signed: Range<usize>,
    algorithm: Range<usize>,
    signature: Range<usize>,
    issuer: Range<usize>,
    subject: Range<usize>,
    key_info: Range<usize>,
    extensions: Vec<ExtensionSpan>,
    key: PublicKey,
    purposes: OnceLock<Option<u32>>,
    /// Versions 1 and 2, which have no extensions.
    pub(super) is_old_version: bool,
    pub(super) has_negative_serial: bool,
    /// Its basic constraints say so.
    pub claims_ca: bool,
    /// In Unix time.
    pub not_before: i64,
    pub not_after: i64,
}

impl Certificate {
    /// The most that Go's TLS accepts in a handshake. Parsing can take forty times a certificate's size in memory.
    pub(super) const LARGEST: usize = 256 << 10;

    /// Reads any certificate, including one that Go would refuse.
    pub fn parse(der: Vec<u8>) -> Option<Self> {
        if der.len() > Self::LARGEST {
            return None;
        }
        // A deep parse would first build a table of every known extension, in each fresh instance.
        let (rest, parsed) =
            X509CertificateParser::new().with_deep_parse_extensions(false).parse(&der).ok()?;
        if !rest.is_empty() {
            return None;
        }
        let span = |part: &[u8]| der.offset(part)..der.offset(part) + part.len();
        let signed = parsed.tbs_certificate.as_ref();
        let [algorithm, issuer, subject] = raw_fields(signed)?;
        let is_old_version = parsed.version != X509Version::V3;
        let extensions =
            parsed.extensions().iter().filter(|_| !is_old_version).map(|extension| ExtensionSpan {
                oid: span(extension.oid.as_bytes()),
                is_critical: extension.critical,
                value: span(extension.value),
            });
        let mut certificate = Self {
            signed: span(signed),
            algorithm: span(algorithm),
            signature: span(&parsed.signature_value.data),
            issuer: span(issuer),
            subject: span(subject),
            key_info: span(parsed.subject_pki.raw),
            extensions: extensions.collect(),
            key: PublicKey::read(&parsed.subject_pki),
            purposes: OnceLock::new(),
            is_old_version,
            has_negative_serial: matches!(parsed.raw_serial(), [0x80..=0xff, ..]),
            claims_ca: false,
            not_before: parsed.validity.not_before.timestamp(),
            not_after: parsed.validity.not_after.timestamp(),
            der,
        };
        certificate.claims_ca = certificate.basic_constraints().is_some_and(|constraints| constraints.is_ca);
        Some(certificate)
    }

    /// An upper estimate of the instructions that `parse` takes. It does most for each SEQUENCE.
    pub(super) fn cost_of_parsing(der: &[u8]) -> usize {
        let sequences = memchr::memchr_iter(SEQUENCE, der).count();
        cost::PARSE + cost::SEQUENCE.saturating_mul(sequences) + cost::PASS.saturating_mul(der.len())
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

    pub(super) fn signature_algorithm(&self) -> &[u8] {
        self.part(&self.algorithm)
    }

    pub(super) fn key_info(&self) -> &[u8] {
        self.part(&self.key_info)
    }

    pub fn public_key(&self) -> &PublicKey {
        &self.key
    }

    /// Its key's algorithm is one that nothing here knows, such as ML-DSA.
    pub fn has_unknown_key(&self) -> bool {
        let algorithm = Der(self.key_info()).enter(SEQUENCE).and_then(|mut info| info.enter(SEQUENCE));
        algorithm.is_some_and(public_key::is_unknown)
    }

    pub fn pin(&self) -> Pin {
        Pin::of(self.key_info())
    }

    /// The DER, which is what Go compares with an issuer.
    pub fn subject(&self) -> &[u8] {
        self.part(&self.subject)
    }

    pub fn issuer(&self) -> &[u8] {
        self.part(&self.issuer)
    }

    /// The subject's common name, or the empty string.
    pub fn subject_name(&self) -> String {
        name::common_name(self.subject())
    }

    pub fn issuer_name(&self) -> String {
        name::common_name(self.issuer())
    }

    /// As `subject_name`, but the organisation where there is no common name, as in Istio's CA.
    pub fn subject_label(&self) -> String {
        name::label(self.subject())
    }

    pub fn issuer_label(&self) -> String {
        name::label(self.issuer())
    }

    pub fn has_empty_issuer(&self) -> bool {
        name::attributes(self.issuer()).is_some_and(|attributes| attributes.is_empty())
    }

    pub fn is_self_issued(&self) -> bool {
        self.subject() == self.issuer()
    }

    /// A version 1 root has no basic constraints to say so, and Go trusts it all the same.
    pub fn is_ca(&self) -> bool {
        self.claims_ca || self.is_old_version && self.is_self_issued()
    }

    pub(super) fn extensions(&self) -> impl Iterator<Item = Extension<'_>> {
        self.extensions.iter().map(|span| Extension {
            oid: self.part(&span.oid),
            is_critical: span.is_critical,
            value: self.part(&span.value),
        })
    }

    pub(super) fn extension(&self, oid: &[u8]) -> Option<&[u8]> {
        self.extensions().find(|extension| extension.oid == oid).map(|extension| extension.value)
    }

    pub(super) fn basic_constraints(&self) -> Option<BasicConstraints> {
        extension::basic_constraints(self.extension(extension::BASIC_CONSTRAINTS)?)
    }

    pub(super) fn alt_names(&self) -> Vec<AltName<'_>> {
        self.extension(extension::ALT_NAMES).and_then(alt_name::alt_names).unwrap_or_default()
    }

    /// It has a DNS name, an IP address, an email address or a URI.
    pub fn has_alt_names(&self) -> bool {
        self.alt_names().iter().any(|name| *name != AltName::Other)
    }

    pub fn dns_names(&self) -> Vec<&str> {
        let dns = |name| if let AltName::Dns(name) = name { Some(name) } else { None };
        self.alt_names().into_iter().filter_map(dns).collect()
    }

    /// The subject key identifier.
    pub fn key_id(&self) -> Option<&[u8]> {
        Der(self.extension(extension::SUBJECT_KEY_ID)?).take(OCTET_STRING)
    }

    /// The authority key identifier.
    pub fn issuer_key_id(&self) -> Option<&[u8]> {
        extension::authority_key_id(self.extension(extension::AUTHORITY_KEY_ID)?).filter(|id| !id.is_empty())
    }

    /// The key identifiers say that `issuer` signed this.
    pub fn points_at(&self, issuer: &Self) -> bool {
        self.issuer_key_id().is_some_and(|id| Some(id) == issuer.key_id())
    }

    /// One bit for each listed purpose. A list can be long, and several rules ask, so it is read once.
    fn purposes(&self) -> Option<u32> {
        let bit = |oid: &[u8]| match oid.strip_prefix(KEY_PURPOSE) {
            Some(&[purpose @ 1..32]) => 1 << purpose,
            _ if oid == ANY_PURPOSE => ANY_PURPOSE_BIT,
            _ => 0,
        };
        *self.purposes.get_or_init(|| {
            let listed = extension::extended_key_usages(self.extension(extension::EXTENDED_KEY_USAGE)?)?;
            Some(listed.into_iter().fold(0, |bits, oid| bits | bit(oid)))
        })
    }

    /// `purpose` is the last number of an extended key usage. A certificate without the extension allows all.
    pub fn allows(&self, purpose: u8) -> bool {
        self.purposes().is_none_or(|bits| bits & ANY_PURPOSE_BIT != 0) || self.names_purpose(purpose)
    }

    /// The certificate lists this very purpose.
    pub fn names_purpose(&self, purpose: u8) -> bool {
        self.purposes().and_then(|bits| bits.checked_shr(purpose.into())).is_some_and(|bits| bits & 1 == 1)
    }
}

/// The algorithm, issuer and subject as they are written. `x509-parser` keeps no bytes of the first,
/// and of a name only those before its first empty part.
fn raw_fields(signed: &[u8]) -> Option<[&[u8]; 3]> {
    let mut fields = Der(Der(signed).take_ber(SEQUENCE)?);
    let _version = fields.take_ber(der::explicit(0));
    let _serial = fields.take_ber(INTEGER)?;
    let (algorithm, issuer) = (fields.take_whole(SEQUENCE)?, fields.take_whole(SEQUENCE)?);
    let _validity = fields.take_ber(SEQUENCE)?;
    Some([algorithm, issuer, fields.take_whole(SEQUENCE)?])
}
