//! What becomes of each finding: a denial, a warning, or nothing.

use super::labels;
use super::leniency::Leniency;
use super::outcome::Outcome;
use super::write::{OldObject, Write};
use crate::contract::schema::{Action, Exception, Phase};
use crate::resource::{Fault, Pairs, Resource};
use crate::rules::core::{lookup_failed, malformed};
use crate::rules::{Case, Context, Finding, Previous, Rule, registry};

#[derive(Default)]
pub struct Verdict<'a> {
    pub denials: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Findings that an exception silenced.
    pub excepted: Vec<(Finding, &'a Exception)>,
    /// All labels of the object, if they are to change.
    pub labels: Option<Pairs<'a>>,
}

impl<'a> Verdict<'a> {
    /// `parsed` is what `Write::parse` gave.
    pub fn of(
        context: Context<'a>,
        phase: Phase,
        write: &Write<'a>,
        parsed: &Result<Resource<'a>, Fault>,
    ) -> Self {
        let mut verdict = Self::default();
        let resource = match parsed {
            Ok(resource) => resource,
            Err(_) if phase == Phase::Mutate => return verdict,
            Err(fault) => {
                verdict.add(
                    context,
                    malformed::finding(fault.clone()),
                    (write.namespace, write.name),
                    || false,
                );
                return verdict;
            }
        };
        let old = OldObject::new(write, resource.budget);
        let previous = write.old.map(|_| &old as &dyn Previous);
        let case = Case { previous, user: write.user, ..Case::new(context, resource) };
        let mut labels = None;
        if phase != Phase::Validate {
            let mut updated = resource.meta.labels.clone();
            verdict.warnings = labels::update(context.contract, &case, &mut updated);
            labels = Some(updated).filter(|updated| *updated != resource.meta.labels);
        }
        if phase != Phase::Mutate {
            let relabelled = labels.as_ref().map(|labels| case.with_labels(labels));
            verdict.judge(context, relabelled.as_ref().unwrap_or(&case));
        }
        Self { labels, ..verdict }
    }

    /// `stored` is the object that a DELETE would take away. What is wrong with it never keeps it there.
    pub fn of_deletion(context: Context<'a>, user: &'a str, stored: &Resource<'a>) -> Self {
        let mut verdict = Self::default();
        if stored.faults.is_empty() {
            verdict.judge(context, &Case { is_deletion: true, user, ..Case::new(context, stored) });
        }
        verdict
    }

    /// The audit scanner drops warnings, and reports only what is denied.
    pub(super) fn for_audit(mut self) -> Self {
        self.denials.append(&mut self.warnings);
        self
    }

    fn judge(&mut self, context: Context<'a>, case: &Case) {
        let findings = registry::check(case, &|rule| rule.action(context.contract) != Action::Off);
        if findings.is_empty() {
            return;
        }
        let (target, leniency) = (case.target(), Leniency::new(case));
        for (finding, is_on_trial) in mark_trials(case, findings) {
            let rule = registry::find(finding.rule);
            // Whoever left `lookups` out never undertook to give the policy server RBAC for roles.
            let is_unasked =
                finding.rule == lookup_failed::RULE.name && case.contract.settings.lookups.is_none();
            let softens = || is_on_trial || is_unasked || rule.is_some_and(|rule| leniency.softens(rule));
            self.add(context, finding, (target.namespace, target.name), softens);
        }
    }

    /// Files a finding about the object of this namespace and name. `softens` is asked only before a denial.
    pub(super) fn add(
        &mut self,
        context: Context<'a>,
        finding: Finding,
        (namespace, name): (&str, &str),
        softens: impl Fn() -> bool,
    ) {
        match registry::find(finding.rule)
            .map_or(Outcome::Deny, |rule| Outcome::of(rule, context, namespace, name))
        {
            Outcome::Off => {}
            Outcome::Excepted(exception) => self.excepted.push((finding, exception)),
            Outcome::Deny if !finding.only_warns && !softens() => self.denials.push(finding),
            Outcome::Deny | Outcome::Warn => self.warnings.push(finding),
        }
    }
}

/// Says of each finding whether it follows only from items marked `warnOnly`. Rather than have every
/// rule track that, the rules that would deny are run again without those items.
fn mark_trials(case: &Case, findings: Vec<Finding>) -> Vec<(Finding, bool)> {
    let contract = case.contract;
    let is_at_stake = |rule: &Rule| {
        findings.iter().any(|finding| finding.rule == rule.name)
            && rule.action(contract) == Action::Deny
            && contract.named_action(rule.name).is_none()
            && rule.name != malformed::RULE.name
    };
    let at_stake: Vec<_> =
        registry::RULES.iter().filter(|rule| is_at_stake(rule)).map(|rule| rule.name).collect();
    let firm =
        at_stake.first().and_then(|_| contract.without_trials(case.namespace())).and_then(|firm_contract| {
            let wanted = |rule: &Rule| at_stake.contains(&rule.name) || rule.name == lookup_failed::RULE.name;
            let (firm, failures): (Vec<_>, Vec<_>) = registry::check(&case.under(&firm_contract), &wanted)
                .into_iter()
                .partition(|finding| at_stake.contains(&finding.rule));
            // A second run that could not read what the first could proves nothing.
            failures.iter().all(|failure| findings.contains(failure)).then_some(firm)
        });
    let Some(firm) = firm else { return findings.into_iter().map(|finding| (finding, false)).collect() };
    let is_firm = |finding: &Finding| {
        firm.iter().any(|known| (known.rule, &known.field) == (finding.rule, &finding.field))
    };
    let others: Vec<_> = findings.into_iter().filter(|finding| !is_firm(finding)).collect();
    let all = registry::in_order([&firm[..], &others].concat());
    all.into_iter()
        .map(|finding| {
            let is_on_trial = at_stake.contains(&finding.rule) && !is_firm(&finding);
            (finding, is_on_trial)
        })
        .collect()
}
