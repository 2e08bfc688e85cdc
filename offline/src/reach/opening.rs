//! One step towards a key.

use std::sync::Arc;

use pki_contract::internals::resource::rbac::{Subject, Way};

use super::bindings::{BindingId, Bindings};
use super::power::Power;
use crate::Object;

/// A way that some subjects have, and what gives it to them.
pub struct Opening<'a> {
    pub way: Way,
    pub subjects: Arc<[Subject]>,
    /// The object that a finding goes on.
    pub opener: Opener,
    pub links: Vec<Link<'a>>,
    /// For `become`, whom they can act as.
    pub next: Option<Next>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opener {
    Binding(BindingId),
    /// A position in `Deputies::errands`.
    Errand(usize),
}

pub enum Link<'a> {
    /// A binding whose role has the power on the object of this name, or on all if that is empty.
    Grant(BindingId, Power, String),
    Object(&'a Object),
}

#[derive(Clone)]
pub struct Next {
    pub subject: Subject,
    /// The position of that subject's own opening. Absent where Kubernetes itself gives it every key.
    pub opening: Option<usize>,
}

impl<'a> Opening<'a> {
    /// For all subjects of a binding. See `Link::Grant` for `name`.
    pub fn by(bindings: &Bindings, way: Way, id: BindingId, power: Power, name: &str) -> Self {
        let (subjects, links) =
            (bindings.get(id).subjects.clone(), vec![Link::Grant(id, power, name.into())]);
        Self { way, subjects, opener: Opener::Binding(id), links, next: None }
    }

    pub fn through(mut self, object: &'a Object) -> Self {
        self.links.push(Link::Object(object));
        self
    }
}

/// One for each binding of the scope that grants the power on every object.
pub fn unlimited<'a>(bindings: &Bindings, way: Way, power: Power, scope: &str) -> Vec<Opening<'a>> {
    bindings.unlimited(power, scope).map(|id| Opening::by(bindings, way, id, power, "")).collect()
}

/// One for each binding of the scope that grants the power by naming this object.
pub fn naming<'a>(bindings: &Bindings, way: Way, power: Power, scope: &str, name: &str) -> Vec<Opening<'a>> {
    let named = bindings.naming(power, scope, name).into_iter();
    named.map(|id| Opening::by(bindings, way, id, power, name)).collect()
}
