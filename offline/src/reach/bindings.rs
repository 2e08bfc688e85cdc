//! The bindings of the input, found by the power that they grant or by whom they grant it to.
//!
//! A scope is a namespace for RoleBindings, and empty for ClusterRoleBindings.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use pki_contract::internals::resource::rbac::{self, Objects, Subject};
use pki_contract::internals::resource::{Fault, Kind, Quoted};

use super::power::{Power, Powers};
use super::roles::{RoleId, Roles};
use crate::{Manifests, Object};

pub const CLUSTER: &str = "";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BindingId(usize);

#[derive(Clone)]
pub struct Binding<'a> {
    pub object: &'a Object,
    pub scope: &'a str,
    pub role: RoleId,
    pub subjects: Arc<[Subject]>,
    /// The place of each of them in the object's own list.
    pub positions: Vec<usize>,
}

/// A binding whose role is not in the input.
#[derive(Clone)]
pub struct Dangling<'a> {
    pub object: &'a Object,
    /// `Kind/name`, fit for a message.
    pub role: String,
    pub subjects: Vec<Subject>,
}

#[derive(Clone, Default)]
pub struct Bindings<'a> {
    pub roles: Arc<Roles<'a>>,
    pub dangling: Vec<Dangling<'a>>,
    all: Vec<Binding<'a>>,
    by_role: HashMap<(RoleId, &'a str), Vec<BindingId>>,
    by_subject: HashMap<Subject, HashMap<&'a str, Vec<BindingId>>>,
    /// By scope, those that grant the power on every object.
    unlimited: HashMap<(Power, &'a str), Vec<BindingId>>,
    /// By the role's namespace and then the object's name, the roles that have the power only by name.
    named: HashMap<(Power, &'a str), HashMap<String, Vec<RoleId>>>,
}

impl<'a> Bindings<'a> {
    pub fn read(manifests: &'a Manifests, faults: &mut Vec<(&'a Object, Fault)>) -> Self {
        let mut bindings = Self { roles: Arc::new(Roles::read(manifests, faults)), ..Self::default() };
        for (id, role) in bindings.roles.iter() {
            for (power, objects) in role.powers.iter() {
                let Objects::Named(names) = objects else { continue };
                let by_name = bindings.named.entry((*power, role.namespace)).or_default();
                for name in names {
                    by_name.entry(name.clone()).or_default().push(id);
                }
            }
        }
        for object in &manifests.objects {
            if matches!(object.kind, Some(Kind::RoleBinding | Kind::ClusterRoleBinding)) {
                match rbac::Binding::parse(&object.json, &object.place.namespace) {
                    Ok(binding) => bindings.add(object, binding),
                    Err(fault) => faults.push((object, fault)),
                }
            }
        }
        bindings
    }

    fn add(&mut self, object: &'a Object, binding: rbac::Binding) {
        let (id, scope) = (BindingId(self.all.len()), object.place.namespace.as_str());
        let (positions, subjects): (Vec<_>, Vec<_>) = binding.subjects.into_iter().unzip();
        let home = if binding.role_kind == Kind::Role { scope } else { CLUSTER };
        let Some(role) = self.roles.find(home, &binding.role_name) else {
            let role = format!("{}/{}", binding.role_kind.name(), Quoted(&binding.role_name));
            return self.dangling.push(Dangling { object, role, subjects });
        };
        self.by_role.entry((role, scope)).or_default().push(id);
        for (power, _) in self.roles.get(role).powers.iter().filter(|(_, objects)| *objects == Objects::All) {
            self.unlimited.entry((*power, scope)).or_default().push(id);
        }
        for subject in &subjects {
            self.by_subject.entry(subject.clone()).or_default().entry(scope).or_default().push(id);
        }
        self.all.push(Binding { object, scope, role, subjects: subjects.into(), positions });
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.dangling.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (BindingId, &Binding<'a>)> {
        self.all.iter().enumerate().map(|(at, binding)| (BindingId(at), binding))
    }

    #[expect(clippy::indexing_slicing, reason = "only this file makes ids, and it removes nothing")]
    pub fn get(&self, id: BindingId) -> &Binding<'a> {
        &self.all[id.0]
    }

    pub fn powers(&self, id: BindingId) -> &Powers {
        &self.roles.get(self.get(id).role).powers
    }

    /// Those of this scope that grant the power on every object.
    pub fn unlimited<'s>(&'s self, power: Power, scope: &'s str) -> impl Iterator<Item = BindingId> + 's {
        self.unlimited.get(&(power, scope)).into_iter().flatten().copied()
    }

    /// Those of this scope that grant the power by naming this object.
    pub fn naming(&self, power: Power, scope: &str, name: &str) -> Vec<BindingId> {
        let mut found = Vec::new();
        for home in BTreeSet::from([CLUSTER, scope]) {
            for role in self.named.get(&(power, home)).and_then(|roles| roles.get(name)).into_iter().flatten()
            {
                found.extend(self.by_role.get(&(*role, scope)).into_iter().flatten());
            }
        }
        found
    }

    /// The objects that the roles which can be bound in this scope name for the power.
    pub fn names<'s>(&'s self, power: Power, scope: &'s str) -> BTreeSet<&'s str> {
        let by_name = [CLUSTER, scope].into_iter().filter_map(|home| self.named.get(&(power, home)));
        by_name.flat_map(HashMap::keys).map(String::as_str).collect()
    }

    /// Those of this scope that grant the power on anything.
    pub fn granting(&self, power: Power, scope: &str) -> BTreeSet<BindingId> {
        let named = self.names(power, scope).into_iter().flat_map(|name| self.naming(power, scope, name));
        self.unlimited(power, scope).chain(named).collect()
    }

    /// Those that hold for the subject in this scope, also through a group that Kubernetes puts it in.
    pub fn of_subject(&self, subject: &Subject, scope: &str) -> Vec<BindingId> {
        let mut found = Vec::new();
        for member in std::iter::once(subject.clone()).chain(implicit_groups(subject)) {
            let Some(by_scope) = self.by_subject.get(&member) else { continue };
            for scope in BTreeSet::from([CLUSTER, scope]) {
                found.extend(by_scope.get(scope).into_iter().flatten());
            }
        }
        found
    }

    /// Whether the subject has the power in any scope.
    pub fn has_anywhere(&self, subject: &Subject, power: Power) -> bool {
        let members = std::iter::once(subject.clone()).chain(implicit_groups(subject));
        let mut held =
            members.filter_map(|member| self.by_subject.get(&member)).flat_map(HashMap::values).flatten();
        held.any(|id| self.powers(*id).has(power))
    }

    /// The same, but `unlimited` passes over these.
    pub fn without(&self, left_out: &HashSet<BindingId>) -> Self {
        let mut rest = self.clone();
        for ids in rest.unlimited.values_mut() {
            ids.retain(|id| !left_out.contains(id));
        }
        rest
    }
}

pub const ALL_ACCOUNTS: &str = "system:serviceaccounts";

pub fn accounts_of(namespace: &str) -> Subject {
    Subject::group(&format!("{ALL_ACCOUNTS}:{namespace}"))
}

fn implicit_groups(subject: &Subject) -> Vec<Subject> {
    if subject.as_user() == Some("system:anonymous") || subject.as_group() == Some("system:unauthenticated") {
        return vec![Subject::group("system:unauthenticated")];
    }
    let mut groups = vec![Subject::group("system:authenticated")];
    if let Some(namespace) = subject.namespace() {
        groups.extend([accounts_of(namespace), Subject::group(ALL_ACCOUNTS)]);
    }
    groups
}
