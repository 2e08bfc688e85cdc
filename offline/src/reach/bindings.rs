//! The bindings of the input, found by the power that they grant or by whom they grant it to.
//!
//! A scope is a namespace for RoleBindings, and empty for ClusterRoleBindings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::sync::Arc;

use pki_contract::internals::access::{Objects, Power};
use pki_contract::internals::resource::rbac::{self, Subject};
use pki_contract::internals::resource::{Fault, Kind, Quoted};

use super::edge::scopes_of;
use super::roles::{RoleId, Roles};
use crate::{Manifests, Object};

pub const CLUSTER: &str = "";
pub const ALL_ACCOUNTS: &str = "system:serviceaccounts";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BindingId(usize);

/// One of the input, or one that its subject could write by the way `grant`.
#[derive(Clone)]
pub struct Binding<'a> {
    pub object: &'a Object,
    pub scope: &'a str,
    /// False too for a RoleBinding that the subject could write in any namespace.
    pub is_cluster_wide: bool,
    pub role: RoleId,
    pub subjects: Arc<[Subject]>,
    /// The place of each of them in the object's own list.
    pub positions: Vec<usize>,
    /// Itself or, for one that could be written, the binding of the input that allows that.
    pub origin: BindingId,
}

/// A binding whose role is not in the input.
#[derive(Clone)]
pub struct Dangling<'a> {
    pub object: &'a Object,
    /// `Kind/name`, fit for a message.
    pub role: String,
    pub subjects: Vec<Subject>,
}

/// By power, and then by scope.
type ByScope<'a> = HashMap<Power, BTreeMap<&'a str, Vec<BindingId>>>;

#[derive(Clone, Default)]
pub struct Bindings<'a> {
    pub roles: Arc<Roles<'a>>,
    pub dangling: Vec<Dangling<'a>>,
    all: Vec<Binding<'a>>,
    by_role: HashMap<(RoleId, &'a str), Vec<BindingId>>,
    by_subject: HashMap<Subject, HashMap<&'a str, Vec<BindingId>>>,
    /// Those that grant the power on every object, and those that grant it by name.
    unlimited: ByScope<'a>,
    limited: ByScope<'a>,
    /// By the role's namespace and then the object's name, the roles that have the power only by name.
    named: HashMap<(Power, &'a str), BTreeMap<String, Vec<RoleId>>>,
}

impl<'a> Bindings<'a> {
    pub fn read(manifests: &'a Manifests, roles: Roles<'a>, faults: &mut Vec<(&'a Object, Fault)>) -> Self {
        let mut bindings = Self { roles: Arc::new(roles), ..Self::default() };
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
                    Ok(binding) => bindings.add_parsed(object, binding),
                    Err(fault) => faults.push((object, fault)),
                }
            }
        }
        bindings
    }

    fn add_parsed(&mut self, object: &'a Object, binding: rbac::Binding) {
        let (origin, scope) = (BindingId(self.all.len()), object.place.namespace.as_str());
        let (positions, subjects): (Vec<_>, Vec<_>) = binding.subjects.into_iter().unzip();
        let home = if binding.role_kind == Kind::Role { scope } else { CLUSTER };
        let Some(role) = self.roles.find(home, &binding.role_name) else {
            let role = format!("{}/{}", binding.role_kind.name(), Quoted(&binding.role_name));
            return self.dangling.push(Dangling { object, role, subjects });
        };
        let (is_cluster_wide, subjects) = (scope == CLUSTER, subjects.into());
        self.add(Binding { object, scope, is_cluster_wide, role, subjects, positions, origin });
    }

    pub fn add(&mut self, binding: Binding<'a>) {
        let (id, scope) = (BindingId(self.all.len()), binding.scope);
        self.by_role.entry((binding.role, scope)).or_default().push(id);
        for (power, objects) in self.roles.get(binding.role).powers.iter() {
            if binding.is_cluster_wide || !power.is_cluster_scoped() {
                let index = if *objects == Objects::All { &mut self.unlimited } else { &mut self.limited };
                index.entry(*power).or_default().entry(scope).or_default().push(id);
            }
        }
        for subject in binding.subjects.iter() {
            self.by_subject.entry(subject.clone()).or_default().entry(scope).or_default().push(id);
        }
        self.all.push(binding);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.dangling.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding<'a>> {
        self.all.iter()
    }

    #[expect(clippy::indexing_slicing, reason = "only this file makes ids, and it removes nothing")]
    pub fn get(&self, id: BindingId) -> &Binding<'a> {
        &self.all[id.0]
    }

    /// Those on which the binding grants the power.
    pub fn objects(&self, id: BindingId, power: Power) -> &Objects {
        let binding = self.get(id);
        self.roles.get(binding.role).powers.bound(power, binding.is_cluster_wide)
    }

    /// Those of this scope that grant the power on every object.
    pub fn unlimited(&self, power: Power, scope: &str) -> impl Iterator<Item = BindingId> {
        in_scope(&self.unlimited, power, scope).iter().copied()
    }

    /// Those of this scope that grant the power on anything.
    pub fn granting(&self, power: Power, scope: &str) -> impl Iterator<Item = BindingId> {
        self.unlimited(power, scope).chain(in_scope(&self.limited, power, scope).iter().copied())
    }

    /// The scopes in which some binding grants the power.
    pub fn scopes(&self, power: Power) -> BTreeSet<&'a str> {
        let by_scope = [&self.unlimited, &self.limited].into_iter().filter_map(|index| index.get(&power));
        by_scope.flat_map(BTreeMap::keys).copied().collect()
    }

    /// Those of this scope that grant the power by naming this object.
    pub fn naming(&self, power: Power, scope: &str, name: &str) -> Vec<BindingId> {
        let mut found: Vec<BindingId> = Vec::new();
        for home in scopes_of(scope) {
            let roles = self.named.get(&(power, home)).and_then(|roles| roles.get(name));
            for role in roles.into_iter().flatten() {
                found.extend(self.by_role.get(&(*role, scope)).into_iter().flatten());
            }
        }
        found.retain(|id| !self.objects(*id, power).is_none());
        found
    }

    /// The objects with this prefix that are named for the power by a role which can be bound in the scope.
    pub fn names<'s>(&'s self, power: Power, scope: &'s str, prefix: &str) -> BTreeSet<&'s str> {
        let mut names = BTreeSet::new();
        for by_name in scopes_of(scope).filter_map(|home| self.named.get(&(power, home))) {
            let from_prefix = by_name.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
            names.extend(
                from_prefix.map(|(name, _)| name.as_str()).take_while(|name| name.starts_with(prefix)),
            );
        }
        names
    }

    /// Those that hold for the subject in the namespace, also through a group that Kubernetes puts it in.
    pub fn of_subject(&self, subject: &Subject, namespace: &str) -> Vec<BindingId> {
        let mut found = Vec::new();
        for by_scope in with_groups(subject).iter().filter_map(|member| self.by_subject.get(member)) {
            found.extend(scopes_of(namespace).filter_map(|scope| by_scope.get(scope)).flatten());
        }
        found
    }

    /// Whether the subject has the power on the object of this name. No name asks for all objects.
    pub fn allows(&self, subject: &Subject, power: Power, namespace: &str, name: &str) -> bool {
        self.of_subject(subject, namespace).into_iter().any(|id| self.objects(id, power).contains(name))
    }

    /// The subjects that have the power on every object of some scope.
    pub fn anywhere(&self, power: Power) -> BTreeSet<&Subject> {
        let granting = self.unlimited.get(&power).into_iter().flat_map(BTreeMap::values).flatten();
        granting.flat_map(|id| self.get(*id).subjects.iter()).collect()
    }

    /// Whether some binding lists it.
    pub fn lists(&self, subject: &Subject) -> bool {
        self.by_subject.contains_key(subject)
    }

    /// The same, but `unlimited` passes over those that `is_left_out` picks.
    pub fn without(&self, is_left_out: impl Fn(&Binding) -> bool) -> Self {
        let kept: Vec<_> = self.all.iter().map(|binding| !is_left_out(binding)).collect();
        let mut rest = self.clone();
        for ids in rest.unlimited.values_mut().flat_map(BTreeMap::values_mut) {
            ids.retain(|id| kept.get(id.0) == Some(&true));
        }
        rest
    }
}

fn in_scope<'i>(index: &'i ByScope, power: Power, scope: &str) -> &'i [BindingId] {
    index.get(&power).and_then(|by_scope| by_scope.get(scope)).map_or(&[], Vec::as_slice)
}

pub fn accounts_of(namespace: &str) -> Subject {
    Subject::group(&format!("{ALL_ACCOUNTS}:{namespace}"))
}

/// The subject, and the groups that Kubernetes puts it in.
pub fn with_groups(subject: &Subject) -> Vec<Subject> {
    let is_anonymous =
        subject.as_user() == Some("system:anonymous") || subject.as_group() == Some("system:unauthenticated");
    let mut groups =
        vec![Subject::group(if is_anonymous { "system:unauthenticated" } else { "system:authenticated" })];
    if let Some(namespace) = subject.namespace() {
        groups.extend([accounts_of(namespace), Subject::group(ALL_ACCOUNTS)]);
    }
    groups.retain(|group| group != subject);
    groups.insert(0, subject.clone());
    groups
}
