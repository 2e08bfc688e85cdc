//! Where a check puts what it finds. It decides nothing: the settings do, once all checks have run.

use std::collections::HashSet;

use pki_contract::internals::contract::Contract;
use pki_contract::internals::rules::{Context, Finding};
use pki_contract::internals::verdict::{Outcome, Verdict};

use super::registry;
use super::reported::{Reported, Severity};
use crate::index::Issuance;
use crate::input::{Object, Place};

/// A finding may concern thousands of objects, and a reader needs only a few to start from.
const MOST_RELATED: usize = 10;

/// Two objects may have one name, and in JSON one line too.
pub(super) fn address(object: &Object) -> usize {
    std::ptr::from_ref(object).addr()
}

/// What a check could not judge, where that is no finding. The summary says so.
#[derive(Debug, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NotChecked {
    /// A word for programs, such as `consumers`.
    pub what: &'static str,
    pub count: usize,
    /// One sentence for people, which names no flag: the page shows it too.
    pub message: String,
}

#[derive(Default)]
pub struct Findings<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    /// The addresses of the objects that some rule was meant for.
    pub(super) checked: HashSet<usize>,
    pub(super) not_checked: Vec<NotChecked>,
}

pub struct Entry<'a> {
    /// Absent for a file.
    pub(super) object: Option<&'a Object>,
    pub(super) finding: Finding,
    place: Place,
    related: Vec<Place>,
    decision: Decision,
}

enum Decision {
    /// The namespaces and names by which an exception may know it.
    Open(Vec<(String, String)>),
    /// Admission's, which also knows of leniency and trials. With the position of any exception.
    Made(Severity, Option<usize>),
}

impl<'a> Findings<'a> {
    pub fn add(&mut self, object: &'a Object, finding: Finding) -> &mut Entry<'a> {
        self.add_under_name(object, &object.place.name, finding)
    }

    /// An exception names a Certificate by its `secretName`.
    pub fn add_for_issuance(&mut self, issuance: &Issuance<'a>, finding: Finding) -> &mut Entry<'a> {
        self.add_under_name(
            issuance.object,
            issuance.secret.as_ref().map_or(&issuance.name, |(name, _)| name),
            finding,
        )
    }

    pub fn add_to_file(&mut self, place: Place, finding: Finding) -> &mut Entry<'a> {
        let decision = Decision::Open(vec![(String::new(), place.name.clone())]);
        self.entries.push_mut(Entry { object: None, finding, place, related: Vec::new(), decision })
    }

    /// What admission says of the object, or of one that it will cause.
    pub fn add_verdict(&mut self, object: &'a Object, contract: &Contract, verdict: Verdict) {
        self.count_as_checked(object);
        for (severity, findings) in [(Severity::Deny, verdict.denials), (Severity::Warn, verdict.warnings)] {
            for finding in findings {
                self.push(object, finding, Decision::Made(severity, None));
            }
        }
        for (finding, exception) in verdict.excepted {
            let position = contract.settings.exceptions.iter().position(|each| each == exception);
            let decision = Decision::Made(Severity::unexcepted(finding.rule, contract), position);
            self.push(object, finding, decision);
        }
    }

    /// For the summary. An object with a finding counts by itself.
    pub fn count_as_checked(&mut self, object: &Object) {
        self.checked.insert(address(object));
    }

    /// Does nothing for a count of 0.
    pub fn not_checked(&mut self, what: &'static str, count: usize, message: String) {
        self.not_checked.extend((count > 0).then_some(NotChecked { what, count, message }));
    }

    pub(super) fn append(&mut self, mut other: Self) {
        self.entries.append(&mut other.entries);
        self.checked.extend(other.checked);
        self.not_checked.append(&mut other.not_checked);
    }

    fn add_under_name(&mut self, object: &'a Object, name: &str, finding: Finding) -> &mut Entry<'a> {
        self.count_as_checked(object);
        self.push(object, finding, Decision::Open(vec![(object.place.namespace.clone(), name.into())]))
    }

    fn push(&mut self, object: &'a Object, finding: Finding, decision: Decision) -> &mut Entry<'a> {
        let place = object.place.clone();
        self.entries.push_mut(Entry { object: Some(object), finding, place, related: Vec::new(), decision })
    }
}

impl Entry<'_> {
    /// The other objects involved, the most telling first.
    pub fn related<'o>(&mut self, objects: impl IntoIterator<Item = &'o Object>) -> &mut Self {
        let room = MOST_RELATED.saturating_sub(self.related.len());
        self.related.extend(objects.into_iter().take(room).map(|object| object.place.clone()));
        self
    }

    /// A second name by which an exception may know it.
    pub fn also_excepted_as(&mut self, namespace: &str, name: &str) -> &mut Self {
        if let Decision::Open(names) = &mut self.decision {
            names.push((namespace.into(), name.into()));
        }
        self
    }

    /// Nothing if its rule is off, or if it is about a value that is encrypted or yet to be filled in.
    pub(super) fn decide(self, context: Context) -> Option<Reported> {
        let Self { object, mut finding, place, related, decision } = self;
        if object.is_some_and(|object| object.is_unknown_at(&finding.field)) {
            return None;
        }
        let (action, exception) = match decision {
            Decision::Made(severity, exception) => (severity, exception),
            Decision::Open(names) => {
                let (rule, mut silencer) = (registry::find(finding.rule)?, None);
                for (namespace, name) in &names {
                    match Outcome::of(rule, context, namespace, name) {
                        Outcome::Off => return None,
                        Outcome::Excepted(exception) => silencer = silencer.or(Some(exception)),
                        Outcome::Warn | Outcome::Deny => {}
                    }
                }
                let position =
                    context.contract.settings.exceptions.iter().position(|each| Some(each) == silencer);
                (Severity::unexcepted(finding.rule, context.contract), position)
            }
        };
        if finding.more > 0 {
            finding.message += &format!(" (and {} more)", finding.more);
        }
        let field_line = object.map_or(place.line, |object| object.line_of(&finding.field));
        Some(Reported { finding, action, place, field_line, related, exception })
    }
}
