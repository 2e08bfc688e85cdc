//! `key-reach`, once on each object that opens a way to a guarded key.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::resource::rbac::{Subject, Way};
use pki_contract::internals::resource::{FieldPath, Quoted};
use pki_contract::internals::rules::core::{lookup_failed, unchecked};
use pki_contract::internals::rules::custody::key_reach::{self, KEYS_SHOWN, SUBJECTS_SHOWN, first_of};
use pki_contract::internals::rules::{About, Finding};

use super::Reach;
use super::bindings::CLUSTER;
use super::key::{self, Key};
use super::opening::{Opener, Opening};
use crate::Object;

/// A subject behind a finding.
pub struct Getter<'a> {
    pub subject: Subject,
    pub way: Way,
    /// The object that has the finding: a binding, or one of external-secrets.
    pub binding: &'a Object,
    /// The namespace and name of the first guarded Secret that the object opens.
    pub secret: (String, String),
    /// How many it opens.
    pub keys: usize,
}

/// What one object opens, to subjects that are neither readers nor trusted.
#[derive(Default)]
struct Breach {
    /// Each with its most direct way, and for `become` whom it can act as.
    subjects: BTreeMap<Subject, (Way, Option<Subject>)>,
    /// Positions among the guarded keys.
    first_keys: Vec<usize>,
    keys: usize,
}

impl Breach {
    fn add_subject(&mut self, subject: &Subject, opening: &Opening) {
        if self.subjects.get(subject).is_none_or(|(known, _)| opening.way < *known) {
            let next = opening.next.as_ref().map(|next| next.subject.clone());
            self.subjects.insert(subject.clone(), (opening.way, next));
        }
    }
}

impl<'a> Reach<'_, 'a> {
    /// With `key-reach` come `unchecked` and `lookup-failed`, for what could not be followed. Absent
    /// if no key is guarded.
    pub fn findings(&self) -> Option<Vec<(&'a Object, Finding)>> {
        let keys = key::guarded(self.index, &self.bindings);
        if keys.is_empty() {
            return None;
        }
        let mut findings: Vec<_> = self
            .breaches(&keys)
            .iter()
            .filter_map(|(opener, breach)| self.finding(*opener, breach, &keys))
            .collect();
        for (object, fault) in &self.faults {
            findings.push((object, unchecked::RULE.finding(fault.field.clone(), fault.problem)));
        }
        // Only then does the input stand for the whole cluster.
        if self.index.contract.settings.lookups == Some(true) {
            findings.extend(self.absent_roles(&keys));
        }
        Some(findings)
    }

    pub fn getters(&self) -> Vec<Getter<'a>> {
        let (keys, mut getters) = (key::guarded(self.index, &self.bindings), Vec::new());
        for (opener, breach) in self.breaches(&keys) {
            let first = breach.first_keys.first().and_then(|at| keys.get(*at));
            let Some(((binding, _), key)) = self.locate(opener, &breach).zip(first) else { continue };
            for (subject, (way, _)) in breach.subjects {
                let secret = (key.namespace.into(), key.name.into());
                getters.push(Getter { subject, way, binding, secret, keys: breach.keys });
            }
        }
        getters
    }

    fn breaches(&self, keys: &[Key]) -> BTreeMap<Opener, Breach> {
        let mut breaches = BTreeMap::<Opener, Breach>::new();
        let mut to_every_key = BTreeMap::<Opener, BTreeSet<&Subject>>::new();
        for opening in &self.everywhere {
            for subject in
                opening.subjects.iter().filter(|subject| self.untrusted_everywhere.contains(subject))
            {
                if keys.iter().any(|key| !key.guard.has_reader(subject)) {
                    breaches.entry(opening.opener).or_default().add_subject(subject, opening);
                    to_every_key.entry(opening.opener).or_default().insert(subject);
                }
            }
        }
        let mut own_keys = BTreeMap::<Opener, BTreeSet<usize>>::new();
        // An object can have several errands. The first that opens a way stands for the others.
        let mut first_errands = BTreeMap::new();
        for (at, key) in keys.iter().enumerate() {
            for opening in self.openings(&self.narrow_bindings, key) {
                for subject in opening.subjects.iter().filter(|subject| self.is_outsider(subject, key)) {
                    let opener = match opening.opener {
                        Opener::Errand(at) => {
                            let object = self.deputies.errands.get(at).map(|errand| errand.position);
                            *first_errands.entry(object).or_insert(opening.opener)
                        }
                        binding @ Opener::Binding(_) => binding,
                    };
                    breaches.entry(opener).or_default().add_subject(subject, &opening);
                    own_keys.entry(opener).or_default().insert(at);
                }
            }
            for (errand, _) in self.deputies.pushing(key) {
                breaches.entry(Opener::Errand(errand)).or_default();
                own_keys.entry(Opener::Errand(errand)).or_default().insert(at);
            }
        }
        for (opener, breach) in &mut breaches {
            let mut opened = own_keys.remove(opener).unwrap_or_default().into_iter().collect::<Vec<_>>();
            if let Some(subjects) = to_every_key.get(opener) {
                let is_opened = |key: &Key| subjects.iter().any(|subject| !key.guard.has_reader(subject));
                opened.extend(keys.iter().enumerate().filter(|(_, key)| is_opened(key)).map(|(at, _)| at));
            }
            opened.sort();
            opened.dedup();
            let is_present = |at: &usize| keys.get(*at).is_some_and(|key| !key.is_absent);
            if opened.iter().any(is_present) {
                opened.retain(is_present);
            }
            breach.keys = opened.len();
            breach.first_keys = opened.into_iter().take(KEYS_SHOWN).collect();
        }
        breaches
    }

    fn is_outsider(&self, subject: &Subject, key: &Key) -> bool {
        !key.guard.has_reader(subject) && !self.index.contract.trusts(subject)
    }

    /// The object, and the field that its finding points at.
    fn locate(&self, opener: Opener, breach: &Breach) -> Option<(&'a Object, FieldPath)> {
        match opener {
            Opener::Errand(at) => {
                self.deputies.errands.get(at).map(|errand| (errand.object, errand.field.clone()))
            }
            Opener::Binding(id) => {
                let (binding, list) = (self.bindings.get(id), FieldPath::new("subjects"));
                let mut listed = binding.subjects.iter().zip(&binding.positions);
                Some(match listed.find(|(subject, _)| breach.subjects.contains_key(subject)) {
                    Some((_, at)) => (binding.object, list.index(*at)),
                    None => (binding.object, list),
                })
            }
        }
    }

    fn finding(&self, opener: Opener, breach: &Breach, keys: &[Key]) -> Option<(&'a Object, Finding)> {
        let (object, field) = self.locate(opener, breach)?;
        let what = first_of(breach.first_keys.iter().filter_map(|at| keys.get(*at)), breach.keys, KEYS_SHOWN);
        let who = first_of(breach.subjects.keys(), breach.subjects.len(), SUBJECTS_SHOWN);
        let fix = "take only the certificate, or remove this object and replace the key";
        let message = match (opener, breach.subjects.values().min()) {
            (Opener::Binding(_), Some((way, next))) => key_reach::message(&who, &what, *way, next.as_ref()),
            (Opener::Errand(_), Some(_)) => format!("lets {who} get the key of {what}, by `deputy`; {fix}"),
            (Opener::Errand(at), None) => {
                let stores = &self.deputies.errands.get(at)?.stores;
                let store = stores.first().map_or("", |(_, name)| name);
                format!(
                    "lets all who read the store \"{}\" get the key of {what}, by `deputy`; {fix}",
                    Quoted(store)
                )
            }
            (Opener::Binding(_), None) => return None,
        };
        let about = About {
            subject: breach.subjects.keys().next().map(|first| first.as_str().into()),
            ..About::default()
        };
        Some((object, key_reach::RULE.finding(field, message).about(about)))
    }

    /// The bindings to an absent role that could hand a key to an outsider.
    fn absent_roles(&self, keys: &[Key]) -> Vec<(&'a Object, Finding)> {
        let mut by_scope = BTreeMap::<&str, Vec<&Key>>::new();
        for key in keys {
            by_scope.entry(key.namespace).or_default().push(key);
            by_scope.entry(CLUSTER).or_default().push(key);
        }
        let mut findings = Vec::new();
        for binding in &self.bindings.dangling {
            let keys = by_scope.get(binding.object.place.namespace.as_str()).map_or(&[][..], Vec::as_slice);
            let mut untrusted =
                binding.subjects.iter().filter(|subject| !self.index.contract.trusts(subject));
            if untrusted.any(|subject| keys.iter().any(|key| !key.guard.has_reader(subject))) {
                let message =
                    format!("{} is not in the input, so what it opens is unknown; add it", binding.role);
                findings.push((binding.object, lookup_failed::RULE.finding("roleRef", message)));
            }
        }
        findings
    }
}
