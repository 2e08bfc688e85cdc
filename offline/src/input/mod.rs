//! Files to Kubernetes objects.

mod object;
mod reader;
pub(crate) mod text;
pub(crate) mod yaml;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

pub use object::{Document, Object, Place};

/// A part of a file that could not be read. It quotes nothing.
#[derive(Debug, Serialize)]
pub struct Unreadable {
    pub file: String,
    /// 0 where the file could not be opened.
    pub line: usize,
    pub problem: String,
}

/// The objects read so far.
#[derive(Default)]
pub struct Manifests {
    namespace: String,
    /// Every object, of whatever kind, in the order of the input.
    pub objects: Vec<Arc<Object>>,
    /// Those of `objects` whose kind is in the core's table.
    pub documents: Vec<Document>,
    pub unreadable: Vec<Unreadable>,
    /// The objects were listed from a cluster, so one that is absent does not exist.
    pub is_whole_cluster: bool,
    /// Each as its group and its name.
    kinds: BTreeSet<(String, String)>,
}

impl Manifests {
    /// `namespace` is for objects that name none.
    pub fn new(namespace: &str) -> Self {
        Self { namespace: namespace.into(), ..Self::default() }
    }

    /// Objects of the kinds that rules judge or look up.
    pub fn known(&self) -> usize {
        self.documents.len()
    }

    /// Whether the input has an object of this kind. The group of `v1` is empty.
    pub fn has_kind(&self, group: &str, kind: &str) -> bool {
        self.kinds.contains(&(group.to_owned(), kind.to_owned()))
    }

    /// The group and the name of each kind in the input.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.kinds.iter().map(|(group, kind)| (group.as_str(), kind.as_str()))
    }

    /// Objects that were given the default namespace.
    pub fn without_namespace(&self) -> usize {
        self.documents
            .iter()
            .filter(|document| document.kind.is_namespaced() && !document.names_namespace)
            .count()
    }

    /// Adds a file of YAML or JSON. A broken document is noted, and the others are still read.
    pub fn read(&mut self, file: &str, bytes: Vec<u8>) {
        let Some(text) = text::decode(&bytes) else {
            let problem = "is not text; give YAML or JSON".into();
            return self.unreadable.push(Unreadable { file: file.into(), line: 1, problem });
        };
        drop(bytes);
        for found in reader::read(&Arc::from(file), &text, &self.namespace) {
            self.unreadable.extend(found.unreadable);
            for object in found.objects {
                self.add(object);
            }
        }
    }

    fn add(&mut self, object: Object) {
        let object = Arc::new(object);
        self.kinds.insert((object.group().to_owned(), object.place.kind.clone()));
        if let Some(kind) = object.kind {
            self.documents.push(Document { kind, object: object.clone() });
        }
        self.objects.push(object);
    }
}
