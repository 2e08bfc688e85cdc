//! The checks in which Go's `x509.ParseCertificate` is stricter than `x509-parser`.

use super::alt_name::{self, AltName};
use super::budget::cost;
use super::certificate::Extension;
use super::der::{self, BIT_STRING, BOOLEAN, Der, INTEGER, OCTET_STRING, SEQUENCE};
use super::extension::{self, list};
use super::{Cause, Certificate, PublicKey, name};

pub const MALFORMED: Cause = "a CERTIFICATE block is not a whole, valid certificate; export it again";
const BAD_NAME: Cause = "a CERTIFICATE block is not a whole, valid certificate, as Go cannot read its subject or issuer; issue it again";

const URI: u8 = 0x86;
/// The instructions that it takes to see that a point is on its curve.
const CHECK_POINT: usize = 50_000;

/// An upper estimate of the instructions that `check` takes beyond those of parsing.
pub fn cost(certificate: &Certificate) -> usize {
    let lists = [extension::ALT_NAMES, extension::NAME_CONSTRAINTS, extension::EXTENDED_KEY_USAGE]
        .map(|oid| certificate.extension(oid));
    let point = if matches!(certificate.public_key(), PublicKey::Ec(..)) { CHECK_POINT } else { 0 };
    point + 2 * cost::WALK * lists.iter().flatten().map(|value| value.len()).sum::<usize>()
}

/// Why Go would refuse the certificate. The sign of its serial number is left to the caller.
pub fn check(certificate: &Certificate) -> Result<(), Cause> {
    envelope(certificate.der()).ok_or(MALFORMED)?;
    if !is_name(certificate.subject()) || !certificate.is_self_issued() && !is_name(certificate.issuer()) {
        return Err(BAD_NAME);
    }
    certificate.public_key().check()?;
    let mut identifiers: Vec<_> = certificate.extensions().map(|extension| extension.oid).collect();
    identifiers.sort_unstable();
    if !identifiers.is_sorted_by(|a, b| a < b) {
        return Err("the certificate has one extension twice, which Go refuses; issue it again");
    }
    certificate.extensions().try_for_each(check_extension)
}

/// `x509-parser` lets much pass that is BER but not DER, and does not compare the two algorithms.
fn envelope(der: &[u8]) -> Option<()> {
    let mut outer = Der(der).enter(SEQUENCE)?;
    let mut body = outer.enter(SEQUENCE)?;
    let mut version = 0;
    if body.peek() == Some(der::explicit(0)) {
        let mut field = body.enter(der::explicit(0))?;
        version = field.take_i64(INTEGER).filter(|version| *version <= 2 && field.is_empty())?;
    }
    body.take_integer(INTEGER)?;
    let algorithm = body.take(SEQUENCE).filter(|inner| outer.take(SEQUENCE) == Some(inner))?;
    is_algorithm(Der(algorithm))?;
    bit_string(&mut outer)?;
    let (_issuer, mut validity, _subject) =
        (body.take(SEQUENCE)?, body.enter(SEQUENCE)?, body.take(SEQUENCE)?);
    is_time(validity.take_any()?)?;
    is_time(validity.take_any()?)?;
    let mut key_info = body.enter(SEQUENCE)?;
    is_algorithm(key_info.enter(SEQUENCE)?)?;
    bit_string(&mut key_info)?;
    let _unique_identifiers = (body.enter_optional(0x81)?, body.enter_optional(0x82)?);
    if version == 2 && body.peek() == Some(der::explicit(3)) {
        list(body.take(der::explicit(3))?, |extensions| {
            let mut extension = extensions.enter(SEQUENCE)?;
            extension.take_oid()?;
            if extension.peek() == Some(BOOLEAN) {
                extension.take(BOOLEAN).filter(|flag| matches!(flag, [0 | 0xff]))?;
            }
            extension.take(OCTET_STRING).map(drop)
        })?;
    }
    Some(())
}

fn is_algorithm(mut algorithm: Der) -> Option<()> {
    algorithm.take_oid()?;
    (algorithm.is_empty() || algorithm.take_any().is_some()).then_some(())
}

fn bit_string(fields: &mut Der) -> Option<()> {
    fields.take(BIT_STRING).filter(|bits| matches!(bits, [..8, _, ..] | [0])).map(drop)
}

/// A UTCTime with or without seconds, or a GeneralizedTime with seconds and no fraction.
fn is_time((tag, text): (u8, &[u8])) -> Option<()> {
    matches!((tag, text.len()), (0x17, 11 | 13) | (0x18, 15)).then_some(())
}

fn is_name(name: &[u8]) -> bool {
    name::attributes(name).is_some_and(|all| all.iter().all(|attribute| attribute.value.is_valid_to_go()))
}

fn check_extension(Extension { oid, is_critical, value }: Extension) -> Result<(), Cause> {
    let (is_sound, cause) = match oid {
        extension::SUBJECT_KEY_ID | extension::AUTHORITY_KEY_ID if is_critical => (
            false,
            "a key identifier in the certificate is marked critical, which Go refuses; issue it again",
        ),
        extension::AUTHORITY_ACCESS if is_critical => (
            false,
            "the certificate's authority information access is marked critical, which Go refuses; issue it again",
        ),
        extension::SUBJECT_KEY_ID => (
            Der(value).take(OCTET_STRING).is_some(),
            "Go cannot parse the certificate's subject key identifier; issue it again",
        ),
        extension::AUTHORITY_KEY_ID => (
            extension::authority_key_id(value).is_some(),
            "Go cannot parse the certificate's authority key identifier; issue it again",
        ),
        extension::AUTHORITY_ACCESS => (
            list(value, access_description).is_some(),
            "Go cannot parse the certificate's authority information access; issue it again",
        ),
        extension::KEY_USAGE => (
            extension::key_usage(value).is_some(),
            "Go cannot parse the certificate's key usage; issue it again",
        ),
        extension::EXTENDED_KEY_USAGE => (
            extension::extended_key_usages(value).is_some(),
            "Go cannot parse the certificate's extended key usage; issue it again",
        ),
        extension::BASIC_CONSTRAINTS => (
            extension::basic_constraints(value).is_some(),
            "Go cannot parse the certificate's basic constraints; issue it again",
        ),
        extension::ALT_NAMES => (
            alt_name::alt_names(value).is_some(),
            "Go cannot parse one of the certificate's subject alternative names; issue it again",
        ),
        extension::NAME_CONSTRAINTS => (
            alt_name::name_constraints(value).is_some(),
            "Go cannot parse the certificate's name constraints; issue it again",
        ),
        extension::CRL_DISTRIBUTION_POINTS => (
            list(value, distribution_point).is_some(),
            "Go cannot parse the certificate's CRL distribution point; issue it again with a URI there",
        ),
        extension::POLICIES => (
            extension::policies(value).is_some(),
            "a certificate policy is malformed or repeated, which Go refuses; issue the certificate again",
        ),
        extension::POLICY_MAPPINGS => (
            extension::policy_mappings(value).is_some(),
            "Go cannot parse the certificate's policy mappings; issue it again",
        ),
        extension::POLICY_CONSTRAINTS => (
            extension::policy_constraints(value).is_some(),
            "Go cannot parse the certificate's policy constraints; issue it again",
        ),
        extension::INHIBIT_ANY_POLICY => (
            Der(value).take_i64(INTEGER).is_some(),
            "Go cannot parse the certificate's inhibitAnyPolicy; issue it again",
        ),
        _ => return Ok(()),
    };
    if is_sound { Ok(()) } else { Err(cause) }
}

/// Go knows only a full name, and reads only the URIs at its start.
fn distribution_point(points: &mut Der) -> Option<()> {
    let mut point = points.enter(SEQUENCE)?;
    if point.peek() == Some(der::explicit(0)) {
        let mut names = point.enter(der::explicit(0))?.enter(der::explicit(0))?;
        while names.peek() == Some(URI) {
            names.take(URI)?;
        }
    }
    Some(())
}

fn access_description(descriptions: &mut Der) -> Option<()> {
    let mut description = descriptions.enter(SEQUENCE)?;
    description.take_oid()?;
    description.enter_optional(URI).map(drop)
}

/// Whether Go understands all that the extension says. It verifies no path with a critical one that it does not.
pub fn is_understood(Extension { oid, value, .. }: Extension) -> bool {
    match oid {
        extension::ALT_NAMES => {
            alt_name::alt_names(value).is_some_and(|names| names.iter().any(|name| *name != AltName::Other))
        }
        extension::NAME_CONSTRAINTS => alt_name::name_constraints(value).is_some_and(|all| {
            !all.permitted.contains(&AltName::Other) && !all.excluded.contains(&AltName::Other)
        }),
        extension::KEY_USAGE
        | extension::EXTENDED_KEY_USAGE
        | extension::BASIC_CONSTRAINTS
        | extension::CRL_DISTRIBUTION_POINTS
        | extension::POLICIES
        | extension::POLICY_MAPPINGS
        | extension::POLICY_CONSTRAINTS
        | extension::INHIBIT_ANY_POLICY => true,
        _ => false,
    }
}
