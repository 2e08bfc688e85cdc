//! The answer to "who can get this key": each subject once for each of its ways, with the shortest chain.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::resource::rbac::Subject;
use serde::Serialize;

use super::bindings::BindingId;
use super::edge::{Cause, Edge, Link};
use super::{KeySecret, Reach, subjects};
use crate::Object;

/// A longer chain ends in `CUT_SHORT`. Written out, all chains along one would take quadratic space.
const MOST_STEPS: usize = 20;
const CUT_SHORT: &str = "...";

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Access {
    pub subject: Subject,
    pub way: Way,
    /// The objects that make the way, and between them each subject that is acted as.
    pub through: Vec<String>,
    #[serde(rename = "trusted")]
    pub is_trusted: bool,
    #[serde(rename = "reader")]
    pub is_reader: bool,
    /// False if it rests on something that the input does not show.
    #[serde(rename = "certain")]
    pub is_certain: bool,
    /// It rests on a deputy's setting, which `open-way` reports.
    #[serde(skip)]
    pub is_by_setting: bool,
}

#[derive(Default)]
pub(super) struct Chain<'a> {
    steps: Vec<String>,
    /// Those of the steps that are objects of the input.
    pub objects: Vec<&'a Object>,
    /// It ends in a part of the control plane, whose rights the input need not show.
    is_assumed: bool,
}

impl<'a> Chain<'a> {
    fn push(&mut self, object: &'a Object) {
        self.steps.push(object.place.reference());
        self.objects.push(object);
    }
}

impl<'a> Reach<'_, 'a> {
    /// All access to the key, by subject and then way.
    pub fn access(&self, key: &KeySecret) -> Vec<Access> {
        let all = &self.bindings;
        let own = [self.own_edges(all, key), self.copy_edges(all, key), self.signatures(all, key)];
        let searches: Vec<&[Edge]> =
            own.iter().map(Vec::as_slice).chain([&*self.everywhere, self.unseen()]).collect();
        self.list(&searches, &[key])
    }

    /// The access that holds for every Secret of the cluster. A reader here reads all of these keys.
    pub fn common_access(&self, keys: &[&KeySecret]) -> Vec<Access> {
        self.list(&[&self.everywhere, self.unseen()], keys)
    }

    /// The rest of the access to the key. It leaves out the subjects that get every key by their own bindings.
    pub fn own_access(&self, key: &KeySecret) -> Vec<Access> {
        let [own, copies] = self.added_edges(key);
        let mut access = self.list(&[&own, &copies, &self.signatures(self.unsettled(), key)], &[key]);
        access.retain(|each| !self.settled.contains(&each.subject));
        access
    }

    /// The ways of those who do not get every key. The copies are followed only from the original, or each
    /// would list the readers of all the others.
    fn added_edges(&self, key: &KeySecret) -> [Vec<Edge<'a>>; 2] {
        let copies = self.original_of(key).is_none().then(|| self.copy_edges(self.unsettled(), key));
        [self.own_edges(self.unsettled(), key), copies.unwrap_or_default()]
    }

    /// The PushSecrets that send the key to a store.
    pub fn pushed_by(&self, key: &KeySecret) -> Vec<String> {
        let pushers: BTreeSet<_> =
            self.transfers.pushing(key).map(|(_, each)| each.object.place.reference()).collect();
        pushers.into_iter().collect()
    }

    /// How many subjects can get the key, readers and trusted ones included. Absent if that is unknown.
    pub fn count_subjects(&self, key: &KeySecret) -> Option<usize> {
        self.is_known().then(|| self.with_every_key.len() + self.added_subjects(key).len())
    }

    /// How many of them are neither readers nor trusted.
    pub fn count_outsiders(&self, key: &KeySecret) -> Option<usize> {
        let mut own = self.added_subjects(key);
        own.retain(|subject| !self.index.contract.trusts(subject));
        let untrusted = own.iter().chain(&self.untrusted_with_every_key);
        self.is_known().then(|| untrusted.filter(|subject| !key.custody.has_reader(subject)).count())
    }

    fn added_subjects(&self, key: &KeySecret) -> BTreeSet<Subject> {
        let edges = self.added_edges(key);
        subjects(edges.iter().flatten()).filter(|subject| !self.gets_every_key(subject)).cloned().collect()
    }

    /// The subjects that are not trusted, and to whom only `host` or `webhook` may give every key.
    pub fn unseen_subjects(&self) -> BTreeSet<&Subject> {
        let is_news =
            |subject: &&Subject| !self.gets_every_key(subject) && !self.index.contract.trusts(subject);
        subjects(self.unseen()).filter(is_news).collect()
    }

    fn list(&self, searches: &[&[Edge<'a>]], keys: &[&KeySecret]) -> Vec<Access> {
        let (mut chains, mut best) = (Vec::new(), BTreeMap::new());
        for edges in searches {
            for edge in edges.iter().filter(|edge| !edge.subjects.is_empty()) {
                let (chain, is_by_setting) =
                    (self.chain(edges, edge), matches!(edge.cause, Cause::Setting(_)));
                let rank =
                    (!edge.is_certain, is_by_setting, chain.is_assumed, chain.steps.len(), chains.len());
                chains.push(chain.steps);
                for subject in edge.subjects.iter() {
                    let known = best.entry((subject, edge.way)).or_insert(rank);
                    *known = rank.min(*known);
                }
            }
        }
        let mut access = Vec::new();
        for ((subject, way), (is_uncertain, is_by_setting, _, _, at)) in best {
            access.push(Access {
                subject: subject.clone(),
                way,
                through: chains.get(at).cloned().unwrap_or_default(),
                is_trusted: self.index.contract.trusts(subject),
                is_reader: !keys.is_empty() && keys.iter().all(|key| key.custody.has_reader(subject)),
                is_certain: !is_uncertain,
                is_by_setting,
            });
        }
        access
    }

    pub(super) fn chain<'e>(&self, edges: &'e [Edge<'a>], mut edge: &'e Edge<'a>) -> Chain<'a> {
        let mut chain = Chain::default();
        for _ in 0..MOST_STEPS {
            for link in &edge.links {
                match link {
                    Link::Object(object) => chain.push(object),
                    Link::Binding(id, power, name) => self.spell(*id, *power, name, &mut chain),
                }
            }
            let Some(next) = &edge.next else { return chain };
            chain.steps.push(next.subject.as_str().into());
            let Some(further) = next.edge.and_then(|at| edges.get(at)) else {
                return Chain { is_assumed: true, ..chain };
            };
            edge = further;
        }
        chain.steps.push(CUT_SHORT.into());
        chain
    }

    /// An aggregated role is followed by the one that has the rule. A binding that could be written is spelled
    /// as what allows that, and then its role.
    fn spell(&self, id: BindingId, power: Power, name: &str, chain: &mut Chain<'a>) {
        let (binding, roles) = (self.bindings.get(id), &self.bindings.roles);
        let mut roles_in_turn = vec![binding.role, roles.source(binding.role, power, name)];
        if binding.origin != id {
            roles_in_turn.insert(0, self.bindings.get(binding.origin).role);
        }
        roles_in_turn.dedup();
        chain.push(binding.object);
        for role in roles_in_turn.into_iter().map(|role| roles.get(role)) {
            chain.steps.push(role.reference());
            chain.objects.extend(role.object);
        }
    }
}
