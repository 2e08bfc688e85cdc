//! What a finding leads to.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::values::{List, Text, Unset};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Action {
    Deny,
    Warn,
    Off,
    Quarantine,
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Word;

        impl Visitor<'_> for Word {
            type Value = Action;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("deny, warn, off or quarantine")
            }

            // kubectl and Helm read YAML 1.1, in which a bare `off` is false.
            fn visit_bool<E: Error>(self, on: bool) -> Result<Action, E> {
                self.visit_str(if on { "true" } else { "off" })
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Action, E> {
                match word {
                    "deny" => Ok(Action::Deny),
                    "warn" => Ok(Action::Warn),
                    "off" => Ok(Action::Off),
                    "quarantine" => Ok(Action::Quarantine),
                    _ => Err(E::unknown_variant(word, &["deny", "warn", "off", "quarantine"])),
                }
            }
        }

        deserializer.deserialize_any(Word)
    }
}

/// Rule name to action.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Option<BTreeMap<String, Action>>")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct Actions(pub List<(Text, Action)>);

impl From<Option<BTreeMap<String, Action>>> for Actions {
    fn from(map: Option<BTreeMap<String, Action>>) -> Self {
        Self(List::Owned(map.into_iter().flatten().map(|(rule, action)| (rule.into(), action)).collect()))
    }
}

impl Serialize for Actions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(rule, action)| (rule, action)))
    }
}

impl Unset for Actions {
    fn is_unset(&self) -> bool {
        self.0.is_empty()
    }
}
