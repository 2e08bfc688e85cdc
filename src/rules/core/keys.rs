//! How a finding names a private key.

use std::fmt::Display;

use crate::material::scan::FoundKey;
use crate::material::{Budget, Pin, PrivateKey};
use crate::rules::prelude::*;

/// Past this many in one field, another key makes no further finding.
const MOST_NAMED: usize = 16;

/// By the public key that the file states. Only one that states none takes arithmetic.
pub fn pin_of(key: &PrivateKey, budget: &Budget) -> Option<Pin> {
    key.stated_pin().or_else(|| key.pin(budget))
}

/// One finding for each key in a field, so that to a baseline another key in the same place is new.
pub fn report_each<'k>(
    rule: &Rule,
    case: &Case,
    field: &FieldPath,
    keys: impl IntoIterator<Item = &'k FoundKey>,
    message: &dyn Display,
    out: &mut Findings,
) {
    let mut seen = Vec::new();
    for key in keys.into_iter().take(MOST_NAMED).map(|key| key.parsed.as_ref()) {
        let fingerprint = key.map(PrivateKey::fingerprint);
        if !seen.contains(&fingerprint) {
            seen.push(fingerprint);
            let about =
                || key.and_then(|key| pin_of(key, case.resource.budget)).map(About::pin).unwrap_or_default();
            rule.report_about(out, field.clone(), &about, message);
        }
    }
}
