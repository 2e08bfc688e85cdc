//! The namespaces that lay claim to one thing, so that a message to each can name another.

use std::collections::BTreeMap;

use crate::Object;

/// The first object of each namespace.
#[derive(Default)]
pub struct Rivals<'a>(BTreeMap<&'a str, &'a Object>);

impl<'a> Rivals<'a> {
    pub fn add(&mut self, object: &'a Object) {
        self.0.entry(&object.place.namespace).or_insert(object);
    }

    /// One in another namespace, if there is any, and words for them all.
    pub fn of(&self, object: &Object) -> Option<(&'a Object, String)> {
        let other = *self.0.values().find(|other| other.place.namespace != object.place.namespace)?;
        let first = format!("{} {}", other.place.kind, other.place.full_name());
        let words = match self.0.len().saturating_sub(2) {
            0 => first,
            1 => format!("{first} and one more namespace"),
            more => format!("{first} and {more} more namespaces"),
        };
        Some((other, words))
    }
}
