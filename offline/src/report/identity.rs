//! What makes two findings the same one, wherever in the files the object has moved.

use pki_contract::internals::rules::About;
use serde::{Deserialize, Serialize};

use crate::check::Reported;

/// A finding's data, less its wording, its lines and its related objects, of which it shows only some.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Identity {
    pub rule: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub field: String,
    #[serde(default, skip_serializing_if = "About::is_empty")]
    pub about: About,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl Identity {
    pub fn of(Reported { finding, place, .. }: &Reported) -> Self {
        let identity = Self {
            rule: finding.rule.into(),
            kind: place.kind.clone(),
            namespace: place.namespace.clone(),
            name: place.name.clone(),
            field: finding.field.to_string(),
            about: finding.about.clone(),
            date: finding.date.clone(),
        };
        identity.without_what_moves()
    }

    pub(super) fn without_what_moves(mut self) -> Self {
        // The API server folds one into the other.
        if let Some(key) = self.field.strip_prefix("stringData.") {
            self.field = format!("data.{key}");
        }
        // An item of a list is known by what it is about, not by its position.
        let mut is_index = false;
        self.field.retain(|letter| {
            is_index = letter == '[' || is_index && letter != ']';
            !(is_index && letter.is_ascii_digit())
        });
        self.about.keys.sort_unstable();
        self
    }
}
