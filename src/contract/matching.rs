//! Whether a `match` fits an object.

use std::fmt;

use super::glob;
use super::schema::{EntryRole, Globs, Match, TextMap};
use crate::resource::{MatchTarget, Material, Pairs};

/// What a match may ask that is not in the object, but derived from the contract.
#[derive(Clone, Copy, Default)]
pub struct Derived {
    pub role: Option<EntryRole>,
    pub exposed: bool,
    /// Its entry is settled, and is a CA's. An entry that is only being tried does not make a key a CA's.
    pub is_listed_ca: bool,
}

impl Derived {
    pub fn settled(role: Option<EntryRole>, exposed: bool) -> Self {
        Self { role, exposed, is_listed_ca: role == Some(EntryRole::Ca) }
    }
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
    pub fn fits(&self, target: &MatchTarget, derived: Derived) -> bool {
        self.names.admits(target.name)
            && self.namespaces.admits(target.namespace)
            && self.exposed.is_none_or(|wanted| wanted == derived.exposed)
            && pairs_fit(&self.labels, target.labels)
            && pairs_fit(&self.annotations, target.annotations)
            && target.issuer.map_or(!self.issuers.is_given(), |issuer| self.issuers.admits_issuer(issuer))
            && admits_some(&self.types, target.secret_type)
            && admits_some(&self.roles, derived.role.map(EntryRole::word))
            && self.data_keys.iter().flat_map(|keys| keys.iter()).all(|key| target.has_data_key(key))
            // Last, since only this searches the data.
            && (!self.material.is_given()
                || admits_some(&self.material, target.material(derived.is_listed_ca).map(Material::word)))
    }

    /// Whether it asks about something that a grant, which has only a name, cannot tell.
    pub fn needs_more_than_a_name(&self) -> bool {
        self.types.is_given()
            || self.issuers.is_given()
            || !self.labels.0.is_empty()
            || !self.annotations.0.is_empty()
            || self.data_keys.is_some()
            || self.exposed.is_some()
            || self.material.is_given()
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
            ("material", &self.material),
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
