//! The ways that lead to a guarded key from a subject that is neither a reader nor trusted, by their cause.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use pki_contract::internals::access::Way;
use pki_contract::internals::resource::FieldPath;
use pki_contract::internals::resource::rbac::Subject;

use super::bindings::{BindingId, CLUSTER, Dangling};
use super::edge::{Cause, Edge};
use super::{KeySecret, Reach};
use crate::Object;

/// What one finding is about.
pub struct Leak<'k, 'a> {
    pub kind: LeakKind,
    /// What has to change.
    pub object: &'a Object,
    pub field: FieldPath,
    /// One for a binding. None for a PushSecret whose store lies outside the cluster.
    pub subjects: BTreeSet<Subject>,
    pub keys: Vec<&'k KeySecret<'k>>,
    /// The most direct way, whom it acts as, and its other objects.
    pub way: Way,
    pub acting_as: Option<Subject>,
    pub related: Vec<&'a Object>,
    pub is_certain: bool,
}

pub enum LeakKind {
    Binding,
    /// An object of external-secrets, with its stores in words.
    Transfer {
        stores: String,
    },
    /// A deputy's setting, with the deputy's name and how to close the way.
    Setting {
        deputy: String,
        fix: String,
    },
}

/// A subject behind a `key-reach` finding.
pub struct Outsider<'a> {
    pub subject: Subject,
    pub way: Way,
    /// The object that has the finding: a binding, or one of external-secrets.
    pub object: &'a Object,
}

/// A leak while it is gathered.
#[derive(Default)]
struct Gathered<'a> {
    subjects: BTreeSet<Subject>,
    /// Those of them that get every key.
    everywhere: BTreeSet<Subject>,
    /// Positions among the guarded keys.
    keys: BTreeSet<usize>,
    best: Option<Best<'a>>,
}

/// Of the most direct edge: whether it is uncertain, its way, whom it acts as, and its chain.
type Best<'a> = ((bool, Way), Option<Subject>, Vec<&'a Object>);

/// A binding has a leak for each of its subjects, and any other cause one in all.
type ByCause<'a> = BTreeMap<(Cause, Option<Subject>), Gathered<'a>>;

impl<'a> Reach<'_, 'a> {
    /// `keys` are the guarded ones. A copy is a finding by itself, so those who can get one are left out.
    pub fn leaks<'k>(&self, keys: &'k [KeySecret<'k>]) -> Vec<Leak<'k, 'a>> {
        let mut by_cause = ByCause::new();
        for edge in &self.everywhere {
            for subject in
                edge.subjects.iter().filter(|subject| self.untrusted_with_every_key.contains(*subject))
            {
                if keys.iter().any(|key| !key.custody.has_reader(subject)) {
                    self.gather(&mut by_cause, &self.everywhere, edge, subject)
                        .everywhere
                        .insert(subject.clone());
                }
            }
        }
        // A ClusterRoleBinding that gives all of its subjects every key adds nothing to any one.
        let wide: HashSet<_> = self.everywhere.iter().filter_map(|edge| self.whole_binding(edge)).collect();
        let narrow = self.bindings.without(|binding| {
            binding.scope == CLUSTER
                && (wide.contains(&binding.origin) || self.are_all_trusted(&binding.subjects))
        });
        for (at, key) in keys.iter().enumerate() {
            let edges = self.own_edges(&narrow, key);
            for edge in &edges {
                let is_outsider =
                    |each: &&Subject| !key.custody.has_reader(each) && !self.index.contract.trusts(each);
                for subject in edge.subjects.iter().filter(is_outsider) {
                    self.gather(&mut by_cause, &edges, edge, subject).keys.insert(at);
                }
            }
            for (push, _) in self.transfers.pushing(key) {
                by_cause.entry((Cause::Transfer(push), None)).or_default().keys.insert(at);
            }
        }
        let mut positions = HashMap::new();
        let leaks = self.merge_transfers(by_cause).into_iter();
        leaks.filter_map(|((cause, _), gathered)| self.leak(cause, gathered, keys, &mut positions)).collect()
    }

    /// Such subjects are no leak, and those who can act as them get every key.
    fn are_all_trusted(&self, subjects: &[Subject]) -> bool {
        subjects.iter().all(|subject| self.settled.contains(subject) && self.index.contract.trusts(subject))
    }

    fn whole_binding(&self, edge: &Edge) -> Option<BindingId> {
        let Cause::Binding(id) = edge.cause else { return None };
        (edge.is_certain && edge.subjects == self.bindings.get(id).subjects).then_some(id)
    }

    fn gather<'g>(
        &self,
        by_cause: &'g mut ByCause<'a>,
        edges: &[Edge<'a>],
        edge: &Edge<'a>,
        subject: &Subject,
    ) -> &'g mut Gathered<'a> {
        let own = matches!(edge.cause, Cause::Binding(_)).then(|| subject.clone());
        let (gathered, rank) = (by_cause.entry((edge.cause, own)).or_default(), (!edge.is_certain, edge.way));
        gathered.subjects.insert(subject.clone());
        if gathered.best.as_ref().is_none_or(|(known, ..)| rank < *known) {
            let acting_as = edge.next.as_ref().map(|next| next.subject.clone());
            gathered.best = Some((rank, acting_as, self.chain(edges, edge).objects));
        }
        gathered
    }

    /// An object can have several transfers. The first that opens a way stands for the others.
    fn merge_transfers(&self, by_cause: ByCause<'a>) -> ByCause<'a> {
        let (mut merged, mut firsts) = (ByCause::new(), HashMap::new());
        for ((mut cause, subject), gathered) in by_cause {
            if let Cause::Transfer(at) = cause {
                let object = self.transfers.all.get(at).map(|transfer| std::ptr::from_ref(transfer.object));
                cause = *firsts.entry(object).or_insert(cause);
            }
            let first = merged.entry((cause, subject)).or_default();
            first.subjects.extend(gathered.subjects);
            first.everywhere.extend(gathered.everywhere);
            first.keys.extend(gathered.keys);
            first.best = first.best.take().or(gathered.best);
        }
        merged
    }

    /// `positions` keeps, for each binding, the place of each subject in its list.
    fn leak<'k, 's>(
        &'s self,
        cause: Cause,
        gathered: Gathered<'a>,
        keys: &'k [KeySecret<'k>],
        positions: &mut HashMap<BindingId, HashMap<&'s Subject, usize>>,
    ) -> Option<Leak<'k, 'a>> {
        let (kind, object, field) = match cause {
            Cause::Binding(id) => {
                let (binding, list) = (self.bindings.get(id), FieldPath::new("subjects"));
                let listed =
                    || binding.subjects.iter().zip(binding.positions.iter().copied()).rev().collect();
                let field = match positions.entry(id).or_insert_with(listed).get(gathered.subjects.first()?) {
                    Some(at) => list.index(*at),
                    None => list,
                };
                (LeakKind::Binding, binding.object, field)
            }
            Cause::Transfer(at) => {
                let transfer = self.transfers.all.get(at)?;
                let stores = self.transfers.stores_in_words(transfer);
                (LeakKind::Transfer { stores }, transfer.object, transfer.field.clone())
            }
            Cause::Setting(at) => {
                let setting = self.deputies.settings.get(at)?;
                let kind = LeakKind::Setting { deputy: setting.deputy.into(), fix: setting.fix.clone() };
                (kind, setting.object, setting.field.clone())
            }
        };
        let (keys, subjects) = (reached(&gathered, keys), gathered.subjects);
        let ((is_uncertain, way), acting_as, mut related) =
            gathered.best.unwrap_or(((false, Way::Deputy), None, Vec::new()));
        let secrets = keys.first().and_then(|key| self.index.secret(key.namespace, key.name)?.object);
        related.extend(secrets);
        related.retain(|other| !std::ptr::eq(*other, object));
        Some(Leak { kind, object, field, subjects, keys, way, acting_as, related, is_certain: !is_uncertain })
    }

    /// Those for whom an `open-way` finding stands are left out.
    pub fn outsiders(&self) -> Vec<Outsider<'a>> {
        let (keys, mut outsiders) = (self.guarded_keys(), Vec::new());
        for Leak { kind, object, subjects, way, .. } in self.leaks(&keys) {
            if !matches!(kind, LeakKind::Setting { .. }) {
                outsiders.extend(subjects.into_iter().map(|subject| Outsider { subject, way, object }));
            }
        }
        outsiders
    }

    /// The bindings to an absent role that could hand a key to an outsider, each with that role.
    pub fn absent_roles(&self, keys: &[KeySecret]) -> Vec<(&'a Object, &str)> {
        let mut by_scope = BTreeMap::<&str, Vec<&KeySecret>>::new();
        for key in keys {
            by_scope.entry(key.namespace).or_default().push(key);
            by_scope.entry(CLUSTER).or_default().push(key);
        }
        let matters = |binding: &&Dangling| {
            let keys = by_scope.get(binding.object.place.namespace.as_str()).map_or(&[][..], Vec::as_slice);
            let mut untrusted =
                binding.subjects.iter().filter(|subject| !self.index.contract.trusts(subject));
            untrusted.any(|subject| keys.iter().any(|key| !key.custody.has_reader(subject)))
        };
        self.bindings
            .dangling
            .iter()
            .filter(matters)
            .map(|binding| (binding.object, &*binding.role))
            .collect()
    }
}

/// The keys that the leak names. Those that the input lacks count only if it has none of the others.
fn reached<'k>(gathered: &Gathered, keys: &'k [KeySecret<'k>]) -> Vec<&'k KeySecret<'k>> {
    let mut reached: Vec<_> = gathered.keys.iter().filter_map(|at| keys.get(*at)).collect();
    if !gathered.everywhere.is_empty() {
        // These come last, since the way that the message gives may be one to the others.
        let is_reached =
            |key: &&KeySecret| gathered.everywhere.iter().any(|each| !key.custody.has_reader(each));
        let others = keys.iter().enumerate().filter(|(at, _)| !gathered.keys.contains(at));
        reached.extend(others.map(|(_, key)| key).filter(is_reached));
    }
    if reached.iter().any(|key| !key.is_absent) {
        reached.retain(|key| !key.is_absent);
    }
    // Helm makes a Secret for each revision, which would be news after every upgrade.
    let homes: HashSet<_> =
        reached.iter().filter(|key| !key.is_helm_release).map(|key| key.namespace).collect();
    reached.retain(|key| !(key.is_helm_release && homes.contains(key.namespace)));
    reached
}
