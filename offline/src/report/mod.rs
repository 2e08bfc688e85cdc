//! What `check` found, as one flat list in which each finding has the line of its field.

mod baseline;
mod repository;

use std::collections::{BTreeSet, HashMap};

use pki_contract::internals::rules::custody::committed_key;
use serde::Serialize;

use crate::{Checked, Manifests, Object, Place, Policy, Reported};
pub use baseline::{Baseline, Identity};
pub use repository::KeySearch;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule: &'static str,
    /// `deny` or `warn`.
    pub action: &'static str,
    #[serde(flatten)]
    pub place: Place,
    pub field: String,
    pub message: String,
    /// For a field that is absent, the line of the nearest one around it.
    pub field_line: usize,
}

impl Finding {
    pub fn is_denial(&self) -> bool {
        self.action == "deny"
    }
}

/// A finding that an exception silences.
#[derive(Debug)]
pub struct Excepted {
    pub finding: Finding,
    /// The position under `exceptions`.
    pub exception: usize,
    pub reason: String,
}

/// An exception that silences nothing in the input.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StaleException {
    /// The position under `exceptions`.
    pub index: usize,
    pub reason: String,
    pub has_expired: bool,
}

#[derive(Debug, Default)]
pub struct Report {
    /// In the order of the input.
    pub findings: Vec<Finding>,
    pub excepted: Vec<Excepted>,
    /// Whether files were searched for keys, as `--repository` does.
    has_searched_files: bool,
}

impl Report {
    /// `checked` is what `Policy::check` gave for the manifests.
    pub fn new(manifests: &Manifests, checked: &[Checked]) -> Self {
        // Of two objects in one place, an encrypted one must not hide what is found in the other.
        let (encrypted, plain): (Vec<_>, Vec<_>) =
            manifests.objects.iter().partition(|object| !object.encrypted_keys.is_empty());
        let objects: HashMap<&Place, &Object> =
            encrypted.into_iter().chain(plain).map(|object| (&object.place, &**object)).collect();
        let mut report = Self::default();
        for Checked { place, findings, excepted, .. } in checked {
            let object = objects.get(place).copied();
            report.findings.extend(findings.iter().filter_map(|reported| locate(reported, place, object)));
            for crate::Excepted { finding, exception, reason } in excepted {
                if let Some(finding) = locate(finding, place, object) {
                    report.excepted.push(Excepted { finding, exception: *exception, reason: reason.clone() });
                }
            }
        }
        report
    }

    pub fn stale_exceptions(&self, policy: &Policy, now: i64) -> Vec<StaleException> {
        let used: BTreeSet<usize> = self.excepted.iter().map(|excepted| excepted.exception).collect();
        let mut stale = Vec::new();
        for (index, exception) in policy.0.settings.exceptions.iter().enumerate() {
            let is_for_files = exception.rules.iter().any(|rule| **rule == *committed_key::RULE.name);
            let has_expired = exception.until.is_some_and(|day| day.is_over(now));
            let was_tried = self.has_searched_files || !is_for_files;
            if has_expired || was_tried && !used.contains(&index) {
                stale.push(StaleException { index, reason: exception.reason.to_string(), has_expired });
            }
        }
        stale
    }
}

/// Nothing, if the finding is about a value that is encrypted.
fn locate(reported: &Reported, place: &Place, object: Option<&Object>) -> Option<Finding> {
    if object.is_some_and(|object| object.is_encrypted_at(&reported.path)) {
        return None;
    }
    Some(Finding {
        rule: reported.rule,
        action: reported.action,
        place: place.clone(),
        field: reported.field.clone(),
        message: reported.message.clone(),
        field_line: object.map_or(place.line, |object| object.line_of(&reported.path)),
    })
}
