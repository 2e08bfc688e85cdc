//! The answer to "who can get this key": each subject once for each of its ways, with the shortest chain.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::resource::rbac::{Subject, Way};
use serde::Serialize;

use super::key::Key;
use super::opening::{Link, Opening};
use super::{Reach, reference};

/// A longer chain ends in `CUT_SHORT`. Written out, all chains along one would take quadratic space.
const MOST_STEPS: usize = 20;
const CUT_SHORT: &str = "...";

#[derive(Clone, Debug, Serialize)]
pub struct Access {
    pub subject: Subject,
    pub way: Way,
    /// The objects that make the way, and between them each subject that is acted as.
    pub through: Vec<String>,
    #[serde(rename = "trusted")]
    pub is_trusted: bool,
    #[serde(rename = "reader")]
    pub is_reader: bool,
}

#[derive(Clone)]
struct Chain {
    steps: Vec<String>,
    /// It ends in a part of the control plane, whose rights the input need not show.
    is_assumed: bool,
}

impl Chain {
    fn rank(&self) -> (bool, usize) {
        (self.is_assumed, self.steps.len())
    }
}

impl<'a> Reach<'_, 'a> {
    /// All access to the key, by subject and then way.
    pub fn access(&self, key: &Key) -> Vec<Access> {
        self.list(&[&self.everywhere, &self.openings(&self.bindings, key), &self.signatures(key)], &[key])
    }

    /// The access that holds for every Secret of the cluster. A reader here reads all of these keys.
    pub fn common_access(&self, keys: &[&Key]) -> Vec<Access> {
        self.list(&[&self.everywhere], keys)
    }

    /// The rest of the access to the key.
    pub fn own_access(&self, key: &Key) -> Vec<Access> {
        self.list(&[&self.openings(&self.bindings, key), &self.signatures(key)], &[key])
    }

    /// The PushSecrets that send the key to a store.
    pub fn pushed_by(&self, key: &Key) -> Vec<String> {
        self.deputies.pushing(key).map(|(_, errand)| reference(errand.object)).collect()
    }

    /// How many subjects can get the key and are neither readers nor trusted. Absent if that is unknown.
    pub fn count_outsiders(&self, key: &Key) -> Option<usize> {
        let openings = self.openings(&self.narrow_bindings, key);
        let mut own: BTreeSet<_> = openings.iter().flat_map(|opening| opening.subjects.iter()).collect();
        own.retain(|subject| {
            !self.untrusted_everywhere.contains(subject) && !self.index.contract.trusts(subject)
        });
        let untrusted = own.into_iter().chain(&self.untrusted_everywhere);
        self.is_known().then(|| untrusted.filter(|subject| !key.guard.has_reader(subject)).count())
    }

    fn list(&self, searches: &[&[Opening<'a>]], keys: &[&Key]) -> Vec<Access> {
        let mut shortest = BTreeMap::<(&Subject, Way), Chain>::new();
        for openings in searches {
            for opening in *openings {
                let chain = self.chain(openings, opening);
                for subject in opening.subjects.iter() {
                    let known = shortest.get(&(subject, opening.way));
                    if known.is_none_or(|known| chain.rank() < known.rank()) {
                        shortest.insert((subject, opening.way), chain.clone());
                    }
                }
            }
        }
        let access = |((subject, way), chain): ((&Subject, Way), Chain)| Access {
            subject: subject.clone(),
            way,
            through: chain.steps,
            is_trusted: self.index.contract.trusts(subject),
            is_reader: !keys.is_empty() && keys.iter().all(|key| key.guard.has_reader(subject)),
        };
        shortest.into_iter().map(access).collect()
    }

    fn chain<'o>(&self, openings: &'o [Opening<'a>], mut opening: &'o Opening<'a>) -> Chain {
        let mut steps = Vec::new();
        for _ in 0..MOST_STEPS {
            for link in &opening.links {
                self.spell(link, &mut steps);
            }
            let Some(next) = &opening.next else { return Chain { steps, is_assumed: false } };
            steps.push(next.subject.as_str().into());
            let Some(further) = next.opening.and_then(|at| openings.get(at)) else {
                return Chain { steps, is_assumed: true };
            };
            opening = further;
        }
        steps.push(CUT_SHORT.into());
        Chain { steps, is_assumed: false }
    }

    /// An aggregated role is followed by the one that has the rule.
    fn spell(&self, link: &Link, chain: &mut Vec<String>) {
        match link {
            Link::Object(object) => chain.push(reference(object)),
            Link::Grant(id, power, name) => {
                let (binding, roles) = (self.bindings.get(*id), &self.bindings.roles);
                chain.extend([reference(binding.object), roles.get(binding.role).reference()]);
                let source = roles.source(binding.role, *power, name);
                if source != binding.role {
                    chain.push(roles.get(source).reference());
                }
            }
        }
    }
}
