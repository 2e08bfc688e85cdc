//! Findings for people: grouped by rule, the worst first, and cut to a few screens.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use pki_contract_offline::report::Finding;
use pki_contract_offline::{Place, printable, rules};

use super::Outcome;
use crate::output::{BOLD, count, heading};
use crate::remarks;

/// Up to this many findings, all are printed.
const A_FEW_SCREENS: usize = 40;
/// Past that, each rule gets an equal share of the space, and at least this.
const LEAST_OF_A_RULE: usize = 3;

pub fn write(out: &mut impl Write, outcome: &Outcome, all: bool) -> io::Result<()> {
    let findings = &outcome.report.findings;
    let groups = groups(findings);
    let share = if all { findings.len() } else { share(&groups) };
    for group in groups {
        write_group(out, group, share)?;
    }
    write_summary(out, outcome)
}

/// Denials before warnings, and then in the registry's order, which starts with the rules about keys.
fn groups(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        let position = rules().position(|rule| rule.name == finding.rule);
        groups.entry((!finding.is_denial(), position)).or_default().push(finding);
    }
    groups.into_values().collect()
}

/// The most of one group that can be printed if all are to fit.
fn share(groups: &[Vec<&Finding>]) -> usize {
    let fits =
        |share: &usize| groups.iter().map(|group| group.len().min(*share)).sum::<usize>() <= A_FEW_SCREENS;
    (LEAST_OF_A_RULE..=A_FEW_SCREENS).rev().find(fits).unwrap_or(LEAST_OF_A_RULE)
}

fn colour(finding: &Finding) -> Style {
    if finding.is_denial() { AnsiColor::Red } else { AnsiColor::Yellow }.on_default()
}

fn write_group(out: &mut impl Write, mut group: Vec<&Finding>, share: usize) -> io::Result<()> {
    let Some(&first) = group.first() else { return Ok(()) };
    let (rule, colour, title) = (first.rule, colour(first), colour(first).bold());
    let total = count(group.len(), if first.is_denial() { "denial" } else { "warning" });
    let meaning = rules().find(|known| known.name == rule).map_or("", |known| known.docs.meaning);
    writeln!(out, "{title}{rule}, {total}.{title:#} {meaning}")?;

    let hidden = group.len().saturating_sub(share);
    if hidden > 0 {
        put_unlike_ones_first(&mut group);
    }
    let mut previous = None;
    for Finding { action, place, field, message, field_line, .. } in group.into_iter().take(share) {
        if previous.replace((place, field_line)) != Some((place, field_line)) {
            heading(out, &Place { line: *field_line, ..place.clone() })?;
        }
        writeln!(out, "  {colour}{action}{colour:#} [{rule}] {}: {}", printable(field), printable(message))?;
    }
    if hidden > 0 {
        writeln!(out, "... and {hidden} more of this rule; pass --all to see them")?;
    }
    writeln!(out)
}

/// One mistake that 500 teams share must not hide another: first comes one of each wording, the rarest first.
fn put_unlike_ones_first(group: &mut Vec<&Finding>) {
    let mut alike = HashMap::<String, Vec<usize>>::new();
    for (at, finding) in group.iter().enumerate() {
        let mut wording = format!("{} {}", finding.place.kind, finding.message);
        if !finding.place.namespace.is_empty() {
            wording = wording.replace(&finding.place.namespace, "");
        }
        wording.retain(|letter| !letter.is_ascii_digit());
        alike.entry(wording).or_default().push(at);
    }
    let mut order = Vec::new();
    for positions in alike.values() {
        order.extend(positions.iter().enumerate().map(|(nth, at)| (nth, positions.len(), *at)));
    }
    order.sort_unstable();
    *group = order.into_iter().map(|(_, _, at)| group[at]).collect();
}

fn write_summary(out: &mut impl Write, outcome: &Outcome) -> io::Result<()> {
    let Outcome { manifests, report, .. } = outcome;
    let nothing_to_check = outcome.nothing_to_check();
    if let Some(sentence) = &nothing_to_check {
        writeln!(out, "{sentence}")?;
    } else if outcome.objects_of_other_kinds() > 0 {
        let objects = count(outcome.objects_of_other_kinds(), "object");
        writeln!(out, "{objects} of other kinds searched only for private keys")?;
    }
    for line in remarks::passed_over(&manifests.passed_over) {
        writeln!(out, "Passed over {}", printable(&line))?;
    }
    if !report.excepted.is_empty() {
        writeln!(out, "Exceptions silence {}", count(report.excepted.len(), "finding"))?;
    }
    if outcome.in_baseline > 0 {
        writeln!(out, "The baseline silences {}", count(outcome.in_baseline, "finding"))?;
    }
    if !manifests.unreadable.is_empty() {
        let errors = count(manifests.unreadable.len(), "error");
        writeln!(out, "{BOLD}Not all of the input could be read: {errors}{BOLD:#}")?;
    }
    if nothing_to_check.is_some() {
        return Ok(());
    }
    if let Some(files) = outcome.files_searched {
        writeln!(out, "{} searched for private keys", count(files, "file"))?;
    }
    let denials = report.findings.iter().filter(|finding| finding.is_denial()).count();
    let (objects, warnings) = (count(outcome.objects_checked, "object"), report.findings.len() - denials);
    writeln!(out, "{objects} checked: {}, {}", count(denials, "denial"), count(warnings, "warning"))
}
