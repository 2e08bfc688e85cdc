//! Files to Kubernetes objects.

mod change;
mod classify;
pub mod cluster;
mod file;
mod helm_release;
mod identity;
pub(crate) mod json;
mod key_search;
pub mod kinds;
mod object;
mod origin;
mod passed_over;
mod placeholder;
mod reader;
mod sops;
pub(crate) mod text;
mod yaml;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use change::LAST_APPLIED;
pub use classify::mentions_a_type;
pub use file::{EMPTY, single_document};
pub use key_search::{CommittedKey, KeySearch, UnsearchedFile};
pub use object::{Document, Object, Place};
pub use passed_over::{PassedOver, Reason};
use reader::Parsed;

/// A line of one document, and a cause that quotes nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SyntaxError {
    pub line: usize,
    pub problem: &'static str,
}

/// A part of a file that could not be read. It quotes nothing.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Unreadable {
    pub file: String,
    /// 0 where it concerns the whole file.
    pub line: usize,
    pub problem: String,
}

/// A kind that the cluster serves and that the account may not list.
#[derive(Clone, Debug)]
pub struct UnlistedKind {
    pub group: &'static str,
    pub kind: &'static str,
    /// The name that RBAC knows it by.
    pub plural: String,
    /// Stands where a file's name would.
    pub source: Arc<str>,
}

impl UnlistedKind {
    /// What to add to the account's ClusterRole.
    pub fn rbac_rule(&self) -> String {
        format!("{{apiGroups: [\"{}\"], resources: [{}], verbs: [list]}}", self.group, self.plural)
    }
}

/// The objects read so far.
#[derive(Default)]
pub struct Manifests {
    namespace: String,
    /// Every object, of whatever kind.
    pub objects: Vec<Arc<Object>>,
    /// Those of `objects` whose kind is in the core's table.
    pub documents: Vec<Document>,
    pub unreadable: Vec<Unreadable>,
    pub passed_over: Vec<PassedOver>,
    /// A file with no Kubernetes object is no error.
    pub allow_empty: bool,
    /// The objects were listed from a cluster, so one that is absent does not exist.
    pub is_whole_cluster: bool,
    /// The input is all of a cluster, by `--cluster` or `--whole`. For one kind, ask `has_all`.
    pub is_whole: bool,
    /// The user gave no `--namespace`.
    pub is_namespace_assumed: bool,
    pub unlisted: Vec<UnlistedKind>,
    /// Present if every file was searched for private keys.
    pub key_search: Option<KeySearch>,
    /// What `--kustomize` has rendered, each a cluster of its own. `objects` are then those left over.
    pub clusters: Vec<Manifests>,
    /// Each as its group and its name.
    kinds: BTreeSet<(String, String)>,
    /// What aliases have copied beyond their documents' own budget.
    reserve_spent: usize,
}

impl Manifests {
    /// `namespace` is for objects that name none.
    pub fn new(namespace: &str) -> Self {
        Self { namespace: namespace.into(), ..Self::default() }
    }

    /// Objects of the kinds that rules judge or look up.
    pub fn known(&self) -> usize {
        self.documents.len() + self.clusters.iter().map(Self::known).sum::<usize>()
    }

    /// Those of `clusters` too.
    pub fn all_objects(&self) -> impl Iterator<Item = &Object> {
        self.clusters.iter().chain([self]).flat_map(|part| &part.objects).map(|object| &**object)
    }

    /// Whether the input has an object of this kind. The group of `v1` is empty.
    pub fn has_kind(&self, group: &str, kind: &str) -> bool {
        self.kinds.contains(&(group.to_owned(), kind.to_owned()))
    }

    /// Whether an object of this kind that the input lacks does not exist.
    pub fn has_all(&self, group: &str, kind: &str) -> bool {
        let is_listed = || {
            kinds::listed().any(|listed| listed == (group, kind))
                && !self.unlisted.iter().any(|unlisted| (unlisted.group, unlisted.kind) == (group, kind))
        };
        self.is_whole && (!self.is_whole_cluster || is_listed())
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
            .filter(|document| !document.place.has_unknown_namespace())
            .count()
    }

    /// Objects whose name or namespace Kubernetes would refuse, such as `${TEAM}`. An entry may miss them.
    pub fn misnamed(&self) -> impl Iterator<Item = &Place> {
        let places = self.all_objects().filter(|object| object.kind.is_some()).map(|object| &object.place);
        places.filter(|place| {
            let has_variable = [&place.name, &place.namespace].iter().any(|name| name.contains("${"));
            has_variable
                || place.name == identity::INVALID_NAME
                || place.namespace == identity::INVALID_NAMESPACE
        })
    }

    /// Puts the objects in an order that does not depend on the input's.
    pub fn sort(&mut self) {
        fn rank(object: &Object) -> impl Ord {
            let Place { namespace, kind, name, file, line } = &object.place;
            (namespace, kind, name, &object.json, file, line)
        }
        self.objects.par_sort_by(|a, b| rank(a).cmp(&rank(b)));
        self.list_documents();
    }

    /// Lets `edit` change each object, and keeps those for which it says true.
    pub fn retain_objects(&mut self, mut edit: impl FnMut(&mut Object) -> bool) {
        self.documents.clear();
        self.objects.retain_mut(|object| edit(Arc::make_mut(object)));
        self.list_documents();
    }

    /// Adds an object that was read as a part of other input.
    pub fn add_object(&mut self, object: Arc<Object>) {
        self.add_kind(object.group(), &object.place.kind);
        self.documents.extend(object.kind.map(|kind| Document { kind, object: object.clone() }));
        self.objects.push(object);
    }

    fn list_documents(&mut self) {
        let judged = |object: &Arc<Object>| Some(Document { kind: object.kind?, object: object.clone() });
        self.documents = self.objects.iter().filter_map(judged).collect();
    }

    /// Says that the input has this kind, even if it has no object of it.
    pub fn add_kind(&mut self, group: &str, kind: &str) {
        self.kinds.insert((group.to_owned(), kind.to_owned()));
    }

    fn add(&mut self, parsed: Parsed) {
        self.unreadable.extend(parsed.unreadable);
        self.passed_over.extend(parsed.passed_over);
        parsed.objects.into_iter().for_each(|object| self.add_object(Arc::new(object)));
    }
}
