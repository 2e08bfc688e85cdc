//! Findings that are already known, from an earlier `check --output json`.

use std::collections::BTreeMap;

use pki_contract::internals::rules::custody::key_reach;
use serde::{Deserialize, Serialize};

use super::{Finding, Report};

/// What makes two findings the same one, wherever in the files the object has moved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Identity {
    pub rule: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub field: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl Identity {
    pub fn of(finding: &Finding) -> Self {
        let Finding { rule, place, field, message, .. } = finding;
        let identity = Self {
            rule: (*rule).into(),
            kind: place.kind.clone(),
            namespace: place.namespace.clone(),
            name: place.name.clone(),
            field: field.clone(),
            message: message.clone(),
        };
        identity.without_what_moves()
    }

    fn without_what_moves(mut self) -> Self {
        // The API server folds one into the other, and version 0.1 reported both as `data`.
        if let Some(key) = self.field.strip_prefix("stringData.") {
            self.field = format!("data.{key}");
        }
        // An item of a list, such as a DNS name or a binding's subject, is known by what is said of it,
        // not by its position. Other messages change with the date.
        if !self.field.contains('[') && self.rule != key_reach::RULE.name {
            self.message.clear();
        }
        let mut is_index = false;
        self.field.retain(|letter| {
            is_index = letter == '[' || is_index && letter != ']';
            !(is_index && letter.is_ascii_digit())
        });
        self
    }
}

/// How often each finding was there, so that a second copy of a known object is new.
pub struct Baseline(BTreeMap<Identity, usize>);

impl Baseline {
    pub fn new(bytes: &[u8]) -> Result<Self, &'static str> {
        #[derive(Deserialize)]
        struct Earlier {
            findings: Vec<Identity>,
        }

        let earlier = crate::decode(bytes).and_then(|text| serde_json::from_str::<Earlier>(&text).ok());
        let earlier = earlier.ok_or("is not a baseline; write one with `check --output json`")?;
        let mut counts = BTreeMap::new();
        for identity in earlier.findings {
            *counts.entry(identity.without_what_moves()).or_default() += 1;
        }
        Ok(Self(counts))
    }

    /// Takes the known findings out of the report, and says how many they were.
    pub fn silence(&mut self, report: &mut Report) -> usize {
        let before = report.findings.len();
        report.findings.retain(|finding| match self.0.get_mut(&Identity::of(finding)) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        });
        before - report.findings.len()
    }

    /// The entries that have silenced nothing.
    pub fn into_stale(self) -> Vec<Identity> {
        self.0.into_iter().flat_map(|(identity, left)| std::iter::repeat_n(identity, left)).collect()
    }
}
