//! An edge of the graph that is searched: from some subjects to a key, or to a subject that they can act as.

use std::sync::Arc;

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::resource::rbac::Subject;

use super::bindings::{BindingId, Bindings, CLUSTER};
use crate::Object;

#[derive(Clone)]
pub struct Edge<'a> {
    pub way: Way,
    pub subjects: Arc<[Subject]>,
    pub cause: Cause,
    pub links: Vec<Link<'a>>,
    /// Whom they can act as. Absent where the edge leads to the key.
    pub next: Option<Next>,
    /// False if it rests on something that the input does not show.
    pub is_certain: bool,
}

/// What has to change to close a way, and so gets the finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Binding(BindingId),
    /// A position in `Transfers::all`.
    Transfer(usize),
    /// A position in `Deputies::settings`.
    Setting(usize),
}

#[derive(Clone)]
pub enum Link<'a> {
    /// A binding whose role has the power on the object of this name, or on all if that is empty.
    Binding(BindingId, Power, String),
    Object(&'a Object),
}

#[derive(Clone)]
pub struct Next {
    pub subject: Subject,
    /// The position of that subject's own edge. Absent where Kubernetes itself gives it every key.
    pub edge: Option<usize>,
}

impl<'a> Edge<'a> {
    pub fn new(way: Way, subjects: Arc<[Subject]>, cause: Cause) -> Self {
        Self { way, subjects, cause, links: Vec::new(), next: None, is_certain: true }
    }

    pub fn through(mut self, object: &'a Object) -> Self {
        self.links.push(Link::Object(object));
        self
    }

    pub fn certain_if(self, is_certain: bool) -> Self {
        Self { is_certain: self.is_certain && is_certain, ..self }
    }

    pub fn only_for(self, keep: impl Fn(&Subject) -> bool) -> Self {
        if self.subjects.iter().all(&keep) {
            return self;
        }
        Self { subjects: self.subjects.iter().filter(|subject| keep(subject)).cloned().collect(), ..self }
    }

    /// It is certain, and only a change to its own binding closes it.
    pub fn is_plain(&self) -> bool {
        self.is_certain && matches!(self.cause, Cause::Binding(_))
    }
}

/// The scopes whose bindings hold in the namespace.
pub fn scopes_of(namespace: &str) -> impl Iterator<Item = &str> {
    std::iter::once(namespace).chain((namespace != CLUSTER).then_some(CLUSTER))
}

impl Bindings<'_> {
    /// For all subjects of a binding. See `Link::Binding` for `name`.
    pub fn edge<'a>(&self, way: Way, id: BindingId, power: Power, name: &str) -> Edge<'a> {
        let binding = self.get(id);
        let way = if binding.origin == id || way >= Way::Host { way } else { Way::Grant };
        let edge = Edge::new(way, binding.subjects.clone(), Cause::Binding(binding.origin));
        Edge { links: vec![Link::Binding(id, power, name.into())], ..edge }
    }

    /// One for each binding of the scope that grants the power on every object.
    pub fn on_all<'a>(&self, way: Way, power: Power, scope: &str) -> Vec<Edge<'a>> {
        self.unlimited(power, scope).map(|id| self.edge(way, id, power, "")).collect()
    }

    /// One for each binding that grants the power in the namespace by naming this object.
    pub fn on_named<'a>(&self, way: Way, power: Power, namespace: &str, name: &str) -> Vec<Edge<'a>> {
        let named = scopes_of(namespace).flat_map(|scope| self.naming(power, scope, name));
        named.map(|id| self.edge(way, id, power, name)).collect()
    }
}

/// Adds the object to each edge.
pub fn through<'a>(edges: Vec<Edge<'a>>, object: &'a Object) -> impl Iterator<Item = Edge<'a>> {
    edges.into_iter().map(move |edge| edge.through(object))
}
