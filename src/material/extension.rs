//! The identifiers of the extensions that Go knows, and the values that more than one check reads.
//! Each function returns `None` exactly where Go refuses the certificate. `x509-parser` reads these values
//! by the RFC instead: it accepts a distribution point or a repeated policy that Go refuses, and refuses a
//! malformed policy qualifier, which Go never reads.

use super::der::{self, BIT_STRING, BOOLEAN, Der, INTEGER, OID, SEQUENCE};

pub const SUBJECT_KEY_ID: &[u8] = &[0x55, 0x1d, 14];
pub const KEY_USAGE: &[u8] = &[0x55, 0x1d, 15];
pub const ALT_NAMES: &[u8] = &[0x55, 0x1d, 17];
pub const BASIC_CONSTRAINTS: &[u8] = &[0x55, 0x1d, 19];
pub const NAME_CONSTRAINTS: &[u8] = &[0x55, 0x1d, 30];
pub const CRL_DISTRIBUTION_POINTS: &[u8] = &[0x55, 0x1d, 31];
pub const POLICIES: &[u8] = &[0x55, 0x1d, 32];
pub const POLICY_MAPPINGS: &[u8] = &[0x55, 0x1d, 33];
pub const AUTHORITY_KEY_ID: &[u8] = &[0x55, 0x1d, 35];
pub const POLICY_CONSTRAINTS: &[u8] = &[0x55, 0x1d, 36];
pub const EXTENDED_KEY_USAGE: &[u8] = &[0x55, 0x1d, 37];
pub const INHIBIT_ANY_POLICY: &[u8] = &[0x55, 0x1d, 54];
pub const AUTHORITY_ACCESS: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 1, 1];

/// Reads each element of a SEQUENCE.
pub fn list<'a, T>(value: &'a [u8], mut read: impl FnMut(&mut Der<'a>) -> Option<T>) -> Option<Vec<T>> {
    let mut elements = Der(value).enter(SEQUENCE)?;
    let mut all = Vec::new();
    while !elements.is_empty() {
        all.push(read(&mut elements)?);
    }
    Some(all)
}

#[derive(Clone, Copy)]
pub struct BasicConstraints {
    pub is_ca: bool,
    /// How many intermediates may follow.
    pub path_length: Option<u64>,
}

pub fn basic_constraints(value: &[u8]) -> Option<BasicConstraints> {
    let mut fields = Der(value).enter(SEQUENCE)?;
    let mut read = BasicConstraints { is_ca: false, path_length: None };
    if fields.peek() == Some(BOOLEAN) {
        read.is_ca = fields.take(BOOLEAN).filter(|flag| matches!(flag, [0 | 0xff]))? == [0xff];
    }
    if fields.peek() == Some(INTEGER) {
        read.path_length = Some(fields.take_i64(INTEGER)?.try_into().ok()?);
    }
    Some(read)
}

/// The nine usages, with the first of RFC 5280 as the lowest bit.
pub fn key_usage(value: &[u8]) -> Option<u16> {
    let (unused, bits) = Der(value).take(BIT_STRING)?.split_first()?;
    let byte = |at| bits.get(at).map_or(0, |byte: &u8| byte.reverse_bits());
    let is_padded = *unused < 8 && bits.last().map_or(0, |last| last.trailing_zeros()) >= u32::from(*unused);
    is_padded.then(|| u16::from_le_bytes([byte(0), byte(1) & 1]))
}

pub fn extended_key_usages(value: &[u8]) -> Option<Vec<&[u8]>> {
    list(value, Der::take_oid)
}

/// Empty where the issuer is given in another way.
pub fn authority_key_id(value: &[u8]) -> Option<&[u8]> {
    Some(Der(value).enter(SEQUENCE)?.enter_optional(0x80)?.0)
}

/// In order, and no two the same.
pub fn policies(value: &[u8]) -> Option<Vec<&[u8]>> {
    let mut policies = list(value, |list| list.enter(SEQUENCE)?.take(OID).filter(|oid| der::is_oid(oid)))?;
    policies.sort_unstable();
    policies.is_sorted_by(|a, b| a < b).then_some(policies)
}

/// Pairs of the issuer's policy and the subject's.
pub fn policy_mappings(value: &[u8]) -> Option<Vec<(&[u8], &[u8])>> {
    list(value, |list| {
        let mut mapping = list.enter(SEQUENCE)?;
        Some((mapping.take(OID)?, mapping.take(OID)?))
    })
}

/// After how many more certificates a policy is required, and after how many none may be mapped.
pub fn policy_constraints(value: &[u8]) -> Option<(Option<i64>, Option<i64>)> {
    let mut fields = Der(value).enter(SEQUENCE)?;
    let mut optional =
        |tag| if fields.peek() == Some(tag) { fields.take_i64(tag).map(Some) } else { Some(None) };
    Some((optional(0x80)?, optional(0x81)?))
}
