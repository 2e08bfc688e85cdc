//! The Roles and ClusterRoles of the input, with the built-in ones added and aggregation worked out.

use std::collections::{HashMap, HashSet, VecDeque};

use pki_contract::internals::access::{Power, Powers};
use pki_contract::internals::resource::{Fault, Kind, LabelSelector, Pairs, json, rbac};
use serde_json::value::RawValue;

use super::metadata::Described;
use super::other_powers::OtherPowers;
use crate::{Manifests, Object};

/// Of the roles that Kubernetes ships, those that manifests often bind, cut down to the rules that give
/// them their powers. A test compares them with a real server's.
const BUILT_IN: &str = include_str!("built_in.json");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RoleId(usize);

pub struct Role<'a> {
    /// Empty for a ClusterRole.
    pub namespace: &'a str,
    pub name: String,
    /// Absent if it is not in the input, and is taken to be what Kubernetes ships.
    pub object: Option<&'a Object>,
    /// With those of the roles that it aggregates.
    pub powers: Powers,
    own_powers: Powers,
    /// The roles that it aggregates.
    members: Vec<RoleId>,
    /// Those of each object of this name.
    labels: Vec<Pairs<'a>>,
    selectors: Vec<LabelSelector<'a>>,
}

#[derive(Default)]
pub struct Roles<'a> {
    all: Vec<Role<'a>>,
    /// By namespace, then name.
    ids: HashMap<&'a str, HashMap<String, RoleId>>,
}

impl<'a> Roles<'a> {
    pub fn read(
        manifests: &'a Manifests,
        others: &OtherPowers,
        faults: &mut Vec<(&'a Object, Fault)>,
    ) -> Self {
        let mut roles = Self::default();
        for object in &manifests.objects {
            if matches!(object.kind, Some(Kind::Role | Kind::ClusterRole)) {
                match Role::parse(&object.json, &object.place.namespace, others) {
                    Ok(role) => roles.add(Role { object: Some(object), ..role }),
                    Err(fault) => faults.push((object, fault)),
                }
            }
        }
        for json in serde_json::from_str::<Vec<&RawValue>>(BUILT_IN).unwrap_or_default() {
            if let Ok(role) = Role::parse(json.get(), "", others)
                && roles.find("", &role.name).is_none()
            {
                roles.add(role);
            }
        }
        roles.aggregate();
        roles
    }

    /// A role that the input has twice, as from two overlays, may be either.
    fn add(&mut self, role: Role<'a>) {
        if let Some(id) = self.find(role.namespace, &role.name) {
            let known = self.get_mut(id);
            known.powers.add_all(&role.powers);
            known.own_powers.add_all(&role.powers);
            known.labels.extend(role.labels);
            known.selectors.extend(role.selectors);
        } else {
            self.ids.entry(role.namespace).or_default().insert(role.name.clone(), RoleId(self.all.len()));
            self.all.push(role);
        }
    }

    pub fn find(&self, namespace: &str, name: &str) -> Option<RoleId> {
        self.ids.get(namespace)?.get(name).copied()
    }

    /// The Roles of this name.
    pub fn in_any_namespace(&self, name: &str) -> Vec<RoleId> {
        self.iter()
            .filter(|(_, role)| role.name == name && !role.namespace.is_empty())
            .map(|(id, _)| id)
            .collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (RoleId, &Role<'a>)> {
        self.all.iter().enumerate().map(|(at, role)| (RoleId(at), role))
    }

    /// Passes powers up until nothing grows, which also ends a cycle.
    fn aggregate(&mut self) {
        let mut aggregators = HashMap::<RoleId, Vec<RoleId>>::new();
        for (aggregator, member) in self.memberships() {
            self.get_mut(aggregator).members.push(member);
            aggregators.entry(member).or_default().push(aggregator);
        }
        let mut grown: VecDeque<_> = self.iter().map(|(id, _)| id).collect();
        let mut waiting: HashSet<_> = grown.iter().copied().collect();
        while let Some(member) = grown.pop_front() {
            waiting.remove(&member);
            let Some(aggregators) = aggregators.get(&member) else { continue };
            let powers = self.get(member).powers.clone();
            for aggregator in aggregators {
                if self.get_mut(*aggregator).powers.add_all(&powers) && waiting.insert(*aggregator) {
                    grown.push_back(*aggregator);
                }
            }
        }
    }

    /// Each ClusterRole that aggregates, with each that it selects.
    fn memberships(&self) -> Vec<(RoleId, RoleId)> {
        let cluster_roles: Vec<_> =
            self.iter().filter(|(_, role)| role.namespace.is_empty()).map(|(id, _)| id).collect();
        let mut by_label = HashMap::<_, Vec<_>>::new();
        for id in &cluster_roles {
            for label in self.get(*id).labels.iter().flat_map(Pairs::iter) {
                by_label.entry(label).or_default().push(*id);
            }
        }
        let mut pairs = Vec::new();
        for aggregator in &cluster_roles {
            for selector in &self.get(*aggregator).selectors {
                let labelled = selector
                    .match_labels
                    .iter()
                    .map(|label| by_label.get(&label).map_or(&[][..], Vec::as_slice));
                let candidates = labelled.min_by_key(|roles| roles.len()).unwrap_or(&cluster_roles);
                let members = candidates
                    .iter()
                    .filter(|id| self.get(**id).labels.iter().any(|labels| selector.selects(labels)));
                pairs.extend(members.map(|member| (*aggregator, *member)));
            }
        }
        pairs
    }

    /// The nearest role, from this one down, whose own rules give the power on the object of this name.
    pub fn source(&self, id: RoleId, power: Power, name: &str) -> RoleId {
        let (mut queue, mut seen) = (VecDeque::from([id]), HashSet::new());
        while let Some(next) = queue.pop_front() {
            let role = self.get(next);
            if role.own_powers.get(power).contains(name) {
                return next;
            }
            queue.extend(role.members.iter().filter(|member| seen.insert(**member)));
        }
        id
    }
}

#[expect(clippy::indexing_slicing, reason = "only this file makes ids, and it removes nothing")]
impl<'a> Roles<'a> {
    pub fn get(&self, id: RoleId) -> &Role<'a> {
        &self.all[id.0]
    }

    fn get_mut(&mut self, id: RoleId) -> &mut Role<'a> {
        &mut self.all[id.0]
    }
}

impl<'a> Role<'a> {
    fn parse(json: &'a str, namespace: &'a str, others: &OtherPowers) -> Result<Self, Fault> {
        let metadata = json::parse::<Described>(json)?.metadata.0;
        let rbac::Role { rules, aggregation_rule } = json::parse(json)?;
        let powers = others.with_the_table(&rules);
        Ok(Self {
            namespace,
            name: metadata.name.to_string(),
            object: None,
            own_powers: powers.clone(),
            powers,
            members: Vec::new(),
            labels: vec![metadata.labels],
            selectors: aggregation_rule.unwrap_or_default().cluster_role_selectors.0,
        })
    }

    /// As `Role/NAMESPACE/NAME` or `ClusterRole/NAME`.
    pub fn reference(&self) -> String {
        match self.namespace {
            "" => format!("ClusterRole/{}", self.name),
            namespace => format!("Role/{namespace}/{}", self.name),
        }
    }
}
