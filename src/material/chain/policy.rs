//! Certificate policies (RFC 5280, 6.1), for a client that asks for none in particular. Such a client
//! needs only the last level of the policy tree, and only if a CA requires an explicit policy.

use std::collections::{BTreeMap, BTreeSet};

use crate::material::der::{Der, INTEGER};
use crate::material::{Certificate, extension};

const ANY_POLICY: &[u8] = &[0x55, 0x1d, 32, 0];

type Policies<'a> = BTreeSet<&'a [u8]>;

/// How many more certificates may follow before something is required or forbidden.
#[derive(Clone, Copy)]
struct Countdown(i64);

impl Countdown {
    fn step(&mut self, counts: bool, limit: Option<i64>) {
        self.0 = (self.0 - i64::from(counts)).max(0);
        // Go ignores a negative limit.
        self.0 = limit.filter(|limit| *limit >= 0).map_or(self.0, |limit| limit.min(self.0));
    }

    fn is_over(self) -> bool {
        self.0 == 0
    }
}

/// `path` runs from the leaf to the anchor. The error is the certificate at which no policy is left.
pub fn check<'a>(path: &[&'a Certificate]) -> Result<(), &'a Certificate> {
    let [leaf, intermediates @ .., _anchor] = path else { return Ok(()) };
    let [mut explicit, mut mapping, mut any] = [Countdown(path.len() as i64); 3];
    let mut expected = Policies::from([ANY_POLICY]);
    // From a certificate that lists no policy on, Go reads no mapping.
    let mut all_list_policies = true;
    for &certificate in intermediates.iter().rev() {
        let valid = valid_policies(certificate, &expected, !any.is_over() || certificate.is_self_issued());
        if valid.is_empty() && explicit.is_over() {
            return Err(certificate);
        }
        all_list_policies &= !listed_policies(certificate).is_empty();
        expected = map(certificate, valid, all_list_policies && !mapping.is_over()).ok_or(certificate)?;
        let (require_explicit, inhibit_mapping) = constraints(certificate);
        let inhibit_any = certificate.extension(extension::INHIBIT_ANY_POLICY);
        let counts = !certificate.is_self_issued();
        explicit.step(counts, require_explicit);
        mapping.step(counts, inhibit_mapping);
        any.step(counts, inhibit_any.and_then(|value| Der(value).take_i64(INTEGER)));
    }
    explicit.step(true, constraints(leaf).0);
    if explicit.is_over() && valid_policies(leaf, &expected, !any.is_over()).is_empty() {
        return Err(leaf);
    }
    Ok(())
}

fn constraints(certificate: &Certificate) -> (Option<i64>, Option<i64>) {
    certificate
        .extension(extension::POLICY_CONSTRAINTS)
        .and_then(extension::policy_constraints)
        .unwrap_or_default()
}

fn listed_policies(certificate: &Certificate) -> Vec<&[u8]> {
    certificate.extension(extension::POLICIES).and_then(extension::policies).unwrap_or_default()
}

/// The certificate's policies that its issuer expects.
fn valid_policies<'a>(
    certificate: &'a Certificate,
    expected: &Policies<'a>,
    may_use_any: bool,
) -> Policies<'a> {
    let listed = listed_policies(certificate);
    let named = listed.iter().copied().filter(|policy| *policy != ANY_POLICY);
    let mut valid: Policies =
        named.filter(|policy| expected.contains(policy) || expected.contains(ANY_POLICY)).collect();
    if may_use_any && listed.contains(&ANY_POLICY) {
        valid.extend(expected);
    }
    valid
}

/// The policies that the certificate expects of the next one, or `None` if it maps `anyPolicy`.
fn map<'a>(certificate: &'a Certificate, valid: Policies<'a>, may_map: bool) -> Option<Policies<'a>> {
    let pairs = certificate.extension(extension::POLICY_MAPPINGS).and_then(extension::policy_mappings);
    let mut mappings = BTreeMap::<_, Vec<_>>::new();
    for (own, next) in pairs.unwrap_or_default() {
        if may_map && (own == ANY_POLICY || next == ANY_POLICY) {
            return None;
        }
        mappings.entry(own).or_default().push(next);
    }
    let mut expected: Policies =
        valid.iter().copied().filter(|policy| !mappings.contains_key(policy)).collect();
    for (own, next) in mappings {
        if may_map && (valid.contains(own) || valid.contains(ANY_POLICY)) {
            expected.extend(next);
        }
    }
    Some(expected)
}
