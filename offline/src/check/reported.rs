//! A finding in its place, with what the settings make of it. Every output is drawn from this.

use pki_contract::internals::contract::Contract;
use pki_contract::internals::contract::schema::Action;
use pki_contract::internals::rules::Finding;
use serde::Serialize;

use super::registry;
use crate::input::Place;

/// The worse first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Deny,
    Warn,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Warn => "warn",
        }
    }

    /// That of a finding which no exception silences.
    pub(super) fn unexcepted(rule: &str, contract: &Contract) -> Self {
        let warns = registry::find(rule).is_some_and(|rule| rule.action(contract) == Action::Warn);
        if warns { Self::Warn } else { Self::Deny }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    #[serde(flatten)]
    pub finding: Finding,
    pub action: Severity,
    #[serde(flatten)]
    pub place: Place,
    /// For a field that is absent, the line of the nearest one around it.
    pub field_line: usize,
    /// The other objects involved.
    pub related: Vec<Place>,
    /// The position under `exceptions` of the one that silences it.
    #[serde(skip)]
    pub exception: Option<usize>,
}

impl Reported {
    pub fn is_denial(&self) -> bool {
        self.action == Severity::Deny
    }
}
