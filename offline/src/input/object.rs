//! One Kubernetes object of the input, and where it stands.

use std::ops::Deref;
use std::sync::Arc;

use pki_contract::internals::resource::{FieldPath, Kind, Step};
use pki_contract::internals::verdict::Write;
use serde::Serialize;

use super::identity::group_of;
use super::json::{self, Map};
use super::text::LineCounter;
use super::{kinds, placeholder};

/// Which object, and where it starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Place {
    /// The kind as the object spells it, such as `Secret` or `HelmRelease`.
    pub kind: String,
    /// Empty for an object of the whole cluster.
    pub namespace: String,
    /// `(invalid name)` if Kubernetes would refuse it, since a typo can put a secret value there.
    pub name: String,
    #[serde(serialize_with = "as_str")]
    pub file: Arc<str>,
    /// 0 for an object that comes from a cluster.
    pub line: usize,
}

impl Place {
    /// A kustomization will place it, or its namespace is a placeholder.
    pub fn has_unknown_namespace(&self) -> bool {
        self.namespace.starts_with("(placed by ") || self.namespace.contains('$')
    }
}

pub(super) fn as_str<S: serde::Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

/// An object of any kind. It has no `Debug`, since its JSON may be secret.
#[derive(Clone)]
pub struct Object {
    pub place: Place,
    pub api_version: String,
    /// The kind's row in the core's table, if it has one.
    pub kind: Option<Kind>,
    /// Each value stands on the line that it has in the file, counted from its start.
    pub json: String,
    pub names_namespace: bool,
    /// The data keys whose values SOPS has encrypted. In `json` those are empty.
    pub encrypted_keys: Vec<String>,
    /// The fields whose values a tool has yet to fill in.
    pub placeholders: Vec<FieldPath>,
    /// The file that Helm or Kustomize says that it has rendered the object from.
    pub origin: Option<String>,
    pub(super) lines: Lines,
    /// The stored object and the writer, where the object comes from an admission request.
    pub(super) old: Option<String>,
    pub(super) user: String,
}

/// How to find the line of a field.
#[derive(Clone)]
pub(super) enum Lines {
    /// The line on which `json` starts. In an admission request that is after `place.line`.
    From(usize),
    /// The object as it stands in the file that it was rendered from, unless that is a template.
    Unrendered(Option<Arc<Object>>),
}

impl Object {
    /// Findings will point at this line of the file that the object was rendered from, or at the fields of `unrendered`.
    pub fn trace_to(&mut self, file: Arc<str>, line: usize, unrendered: Option<Arc<Object>>) {
        (self.place.file, self.place.line, self.lines) = (file, line, Lines::Unrendered(unrendered));
    }

    pub fn is_namespaced(&self) -> bool {
        kinds::is_namespaced(self.group(), &self.place.kind) == Some(true)
    }

    /// Gives it a namespace that no real one equals, and that it shares with the other objects of that folder.
    pub fn leave_to_be_placed_by(&mut self, folder: &str) {
        self.place.namespace = format!("(placed by {folder})");
    }

    /// Whether what a rule says of this field would rest on a value that is encrypted, or yet to be filled in.
    pub fn is_unknown_at(&self, field: &FieldPath) -> bool {
        self.is_encrypted_at(field)
            || self.placeholders.iter().any(|placeholder| placeholder::decides(placeholder, field))
    }

    /// The API group, which is empty for `v1`.
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.place.kind == kind && self.group() == group
    }

    /// The line of the field's key or list item. For an absent field, that of the nearest one around it.
    pub fn line_of(&self, path: &FieldPath) -> usize {
        let json_line = match &self.lines {
            Lines::From(line) => *line,
            Lines::Unrendered(object) => {
                return object.as_ref().map_or(self.place.line, |object| object.line_of(path));
            }
        };
        let (mut value, mut marker) = (self.json.as_str(), None);
        for step in path.steps() {
            let found = match step {
                Step::Key(key) => {
                    Map::parse(value).and_then(|map| map.member(key)).map(|member| (member.key, member.value))
                }
                Step::Index(at) => {
                    json::items(value).and_then(|items| items.get(*at).map(|item| (*item, *item)))
                }
            };
            let Some((start, inner)) = found else { break };
            (marker, value) = (Some(start.get()), inner.get());
        }
        marker.map_or(self.place.line, |marker| LineCounter::new(&self.json, json_line).of(marker))
    }

    /// Whether what a rule says of this field would rest on a value that SOPS has encrypted.
    fn is_encrypted_at(&self, path: &FieldPath) -> bool {
        match path.steps() {
            [Step::Key(section), rest @ ..] if section == "data" || section == "stringData" => match rest {
                [Step::Key(key), ..] => self.encrypted_keys.iter().any(|encrypted| encrypted == key),
                _ => !self.encrypted_keys.is_empty(),
            },
            _ => false,
        }
    }
}

/// An object of a kind in the core's table, which the core can therefore judge.
pub struct Document {
    pub kind: Kind,
    pub(super) object: Arc<Object>,
}

impl Deref for Document {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl Document {
    /// The request that would create the object.
    pub fn write(&self) -> Write<'_> {
        Write {
            kind: self.kind,
            namespace: &self.place.namespace,
            name: &self.place.name,
            object: &self.json,
            old: self.old.as_deref(),
            user: &self.user,
            request: &self.json,
        }
    }
}
