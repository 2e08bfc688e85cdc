//! Findings and settings become an answer: allow or deny, warnings, and labels.

pub mod labels;
mod leniency;
pub mod wire;

use std::cell::OnceCell;

use crate::contract::Contract;
use crate::contract::schema::{Action, Phase, Rule};
use crate::material::Budget;
use crate::resource::{Cluster, Fault, Kind, Pairs, Resource, json};
use crate::rules::{self, Case, Finding, Findings, Previous, RuleSet};
use leniency::Leniency;

pub const LARGEST_REQUEST: usize = 8 << 20;

/// A CREATE or an UPDATE of a kind that the contract knows.
pub struct Write<'a> {
    pub kind: Kind,
    pub namespace: &'a str,
    pub name: &'a str,
    pub object: &'a str,
    pub old: Option<&'a str>,
    pub user: &'a str,
    /// The whole request, which the limits apply to.
    pub request: &'a str,
}

struct OldObject<'w, 'a> {
    write: &'w Write<'a>,
    budget: &'a Budget,
    parsed: OnceCell<Option<Resource<'a>>>,
}

impl Previous for OldObject<'_, '_> {
    fn resource(&self) -> Option<&Resource<'_>> {
        let write = self.write;
        self.parsed
            .get_or_init(|| Resource::parse(write.kind, write.old?, write.namespace, self.budget).ok())
            .as_ref()
    }
}

#[derive(Default)]
pub struct Verdict<'a> {
    pub denials: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// The reasons of the exceptions that silenced a finding.
    pub excuses: Vec<&'a str>,
    /// All labels of the object, if they are to change.
    pub labels: Option<Pairs<'a>>,
}

/// What stays the same from one write to the next.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub contract: &'a Contract,
    pub phase: Phase,
    pub now: i64,
    pub cluster: Option<&'a dyn Cluster>,
}

impl<'a> Judge<'a> {
    pub fn parse(write: &Write<'a>, budget: &'a Budget) -> Result<Resource<'a>, Fault> {
        let too_large = |problem| Err(Fault { field: "request".into(), problem });
        if write.request.len() > LARGEST_REQUEST {
            too_large("is over 8 MiB, too large to inspect; split the object")
        } else if json::has_too_many_values(write.request) {
            too_large("has over 250,000 values, too many to inspect; split the object")
        } else {
            Resource::parse(write.kind, write.object, write.namespace, budget)
        }
    }

    pub fn case(&self, resource: &'a Resource<'a>) -> Case<'a> {
        let Self { contract, now, cluster, .. } = *self;
        Case {
            contract,
            resource,
            labels: &resource.meta.labels,
            previous: None,
            user: "",
            now,
            cluster,
            recheck_signer: false,
        }
    }

    /// `parsed` is what `parse` gave for the write.
    pub fn verdict(&self, write: &Write<'a>, parsed: &Result<Resource<'a>, Fault>) -> Verdict<'a> {
        let mut verdict = Verdict::default();
        let wanted = RuleSet::matching(|rule| {
            self.phase != Phase::Mutate && self.contract.action(rule) != Action::Off
        });
        let resource = match parsed {
            Ok(resource) => resource,
            Err(fault) => {
                let mut findings = Findings::new(wanted);
                findings.malformed(fault);
                self.dispose(findings.into_list(), (write.namespace, write.name), |_| false, &mut verdict);
                return verdict;
            }
        };
        let previous = OldObject { write, budget: resource.budget, parsed: OnceCell::new() };
        let case = Case { previous: Some(&previous), user: write.user, ..self.case(resource) };
        if self.phase != Phase::Validate {
            let mut labels = resource.meta.labels.clone();
            verdict.warnings = labels::update(self.contract, &case, &mut labels);
            verdict.labels = Some(labels).filter(|labels| *labels != resource.meta.labels);
        }
        if self.phase != Phase::Mutate {
            let labels = verdict.labels.take();
            let case = Case { labels: labels.as_ref().unwrap_or(case.labels), ..case };
            let (subject, leniency) = (case.subject(), Leniency::new(&case));
            self.dispose(
                rules::check(&case, wanted),
                (subject.namespace, subject.name),
                |rule| leniency.softens(rule),
                &mut verdict,
            );
            verdict.labels = labels;
        }
        verdict
    }

    /// A quarantine that could act has done so by now, so what is left of it denies.
    fn dispose(
        &self,
        findings: Vec<Finding>,
        (namespace, name): (&str, &str),
        softens: impl Fn(Rule) -> bool,
        verdict: &mut Verdict<'a>,
    ) {
        for finding in findings {
            if let Some(exception) = self.contract.exception(finding.rule, namespace, name, self.now) {
                if !verdict.excuses.contains(&&*exception.reason) {
                    verdict.excuses.push(&exception.reason);
                }
            } else if self.contract.action(finding.rule) == Action::Warn || softens(finding.rule) {
                verdict.warnings.push(finding);
            } else {
                verdict.denials.push(finding);
            }
        }
    }
}
