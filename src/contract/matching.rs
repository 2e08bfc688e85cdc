//! Whether a `match` fits an object.

use std::fmt;

use super::glob;
use super::schema::{Globs, Match, Role, TextMap};
use crate::resource::{Pairs, Subject};

/// What the contract has concluded about a subject so far.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub role: Option<Role>,
    pub exposed: bool,
}

fn admits_some(globs: &Globs, value: Option<&str>) -> bool {
    !globs.is_given() || value.is_some_and(|value| globs.admits(value))
}

fn pairs_fit(wanted: &TextMap, pairs: &Pairs) -> bool {
    wanted.0.iter().all(|(key, wanted)| {
        pairs.get(key).is_some_and(|value| match wanted.strip_prefix('!') {
            Some(excluded) => !glob::fits(excluded, value),
            None => glob::fits(wanted, value),
        })
    })
}

impl Match {
    pub fn fits(&self, subject: &Subject, known: Known) -> bool {
        self.names.admits(subject.name)
            && self.namespaces.admits(subject.namespace)
            && self.exposed.is_none_or(|wanted| wanted == known.exposed)
            && pairs_fit(&self.labels, subject.labels)
            && pairs_fit(&self.annotations, subject.annotations)
            && admits_some(&self.issuers, subject.issuer)
            && admits_some(&self.types, subject.secret_type)
            && admits_some(&self.roles, known.role.map(Role::word))
            && self.data_keys.iter().flat_map(|keys| keys.iter()).all(|key| subject.has_data_key(key))
    }

    /// Whether it asks about something that a grant, which has only a name, cannot tell.
    pub fn needs_more_than_a_name(&self) -> bool {
        self.types.is_given()
            || self.issuers.is_given()
            || !self.labels.0.is_empty()
            || !self.annotations.0.is_empty()
            || self.data_keys.is_some()
            || self.exposed.is_some()
    }

    pub fn is_empty(&self) -> bool {
        !(self.names.is_given()
            || self.namespaces.is_given()
            || self.roles.is_given()
            || self.needs_more_than_a_name())
    }
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lists = [
            ("name", &self.names),
            ("namespace", &self.namespaces),
            ("type", &self.types),
            ("role", &self.roles),
            ("issuer", &self.issuers),
        ];
        let mut parts: Vec<_> = lists
            .iter()
            .filter(|(_, globs)| globs.is_given())
            .map(|(what, globs)| format!("{what} {}", globs.0))
            .collect();
        for (what, map) in [("label", &self.labels), ("annotation", &self.annotations)] {
            parts.extend(map.0.iter().map(|(key, value)| format!("{what} {key}={value}")));
        }
        parts.extend(self.data_keys.iter().map(|keys| format!("data key {keys}")));
        parts.extend(self.exposed.map(|exposed| if exposed { "exposed" } else { "not exposed" }.to_owned()));
        f.write_str(&if parts.is_empty() { "any object".into() } else { parts.join("; ") })
    }
}
