//! What `check` says about one object.

use std::collections::BTreeMap;

use pki_contract::internals::contract::Contract;
use pki_contract::internals::contract::schema::Action;
use pki_contract::internals::resource::FieldPath;
use pki_contract::internals::rules::{Finding, registry};
use pki_contract::internals::verdict::Verdict;
use serde::Serialize;

use crate::Place;

#[derive(Debug, Serialize)]
pub struct Reported {
    pub rule: &'static str,
    /// `deny` or `warn`.
    pub action: &'static str,
    pub field: String,
    #[serde(skip)]
    pub path: FieldPath,
    pub message: String,
}

impl Reported {
    pub fn new(action: &'static str, Finding { rule, field, message, more }: Finding) -> Self {
        let message = if more > 0 { format!("{message} (and {more} more)") } else { message };
        Self { rule, action, field: field.to_string(), path: field, message }
    }
}

/// A finding that an exception silenced.
#[derive(Debug, Serialize)]
pub struct Excepted {
    pub finding: Reported,
    /// The exception's position in the settings.
    pub exception: usize,
    pub reason: String,
}

/// One object that a rule is meant for, or that has a finding.
#[derive(Debug, Serialize)]
pub struct Checked {
    pub place: Place,
    pub findings: Vec<Reported>,
    pub excepted: Vec<Excepted>,
    /// The labels that the labeller would set, or remove (`None`).
    pub labels: BTreeMap<String, Option<String>>,
}

impl Checked {
    pub(crate) fn clean(place: &Place) -> Self {
        Self { place: place.clone(), findings: Vec::new(), excepted: Vec::new(), labels: BTreeMap::new() }
    }

    /// Adds a verdict's findings.
    pub(crate) fn record(&mut self, contract: &Contract, verdict: Verdict) {
        for (action, findings) in [("deny", verdict.denials), ("warn", verdict.warnings)] {
            self.findings.extend(findings.into_iter().map(|finding| Reported::new(action, finding)));
        }
        for (finding, silencer) in verdict.excepted {
            let denies =
                registry::find(finding.rule).is_some_and(|rule| rule.action(contract) != Action::Warn);
            let mut exceptions = contract.settings.exceptions.iter();
            self.excepted.push(Excepted {
                finding: Reported::new(if denies { "deny" } else { "warn" }, finding),
                exception: exceptions.position(|each| each == silencer).unwrap_or_default(),
                reason: silencer.reason.to_string(),
            });
        }
    }

    /// Whether the rule has fired on this field, even if an exception silenced it.
    pub(super) fn has(&self, rule: &str, path: &FieldPath) -> bool {
        let mut all = self.findings.iter().chain(self.excepted.iter().map(|excepted| &excepted.finding));
        all.any(|finding| finding.rule == rule && finding.path == *path)
    }

    pub(super) fn withdraw(&mut self, is_withdrawn: impl Fn(&Reported) -> bool) {
        self.findings.retain(|finding| !is_withdrawn(finding));
        self.excepted.retain(|excepted| !is_withdrawn(&excepted.finding));
    }
}
