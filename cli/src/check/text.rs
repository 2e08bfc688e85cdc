//! Findings for people: grouped by rule, the worst first, and cut to a few screens.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use pki_contract_offline::check::Reported;
use pki_contract_offline::check::registry::{find, rules};
use pki_contract_offline::commands::check::{Answer, Note};
use pki_contract_offline::{Place, printable};

use crate::output::{BOLD, count, heading};
use crate::remarks;

/// Up to this many findings, all are printed.
const A_FEW_SCREENS: usize = 40;
/// Past that, each rule gets an equal share of the space, and at least this.
const LEAST_OF_A_RULE: usize = 3;

pub fn write(out: &mut impl Write, answer: &Answer, all: bool) -> io::Result<()> {
    let findings = &answer.findings;
    let groups = groups(findings);
    let share = if all { findings.len() } else { share(&groups) };
    for group in groups {
        write_group(out, group, share)?;
    }
    write_summary(out, answer)
}

/// Denials before warnings, and then in the registry's order, which starts with the rules about keys.
fn groups(findings: &[Reported]) -> Vec<Vec<&Reported>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for reported in findings {
        let position = rules().position(|rule| rule.name == reported.finding.rule);
        groups.entry((reported.action, position)).or_default().push(reported);
    }
    groups.into_values().collect()
}

/// The most of one group that can be printed if all are to fit.
fn share(groups: &[Vec<&Reported>]) -> usize {
    let fits =
        |share: &usize| groups.iter().map(|group| group.len().min(*share)).sum::<usize>() <= A_FEW_SCREENS;
    (LEAST_OF_A_RULE..=A_FEW_SCREENS).rev().find(fits).unwrap_or(LEAST_OF_A_RULE)
}

fn colour(finding: &Reported) -> Style {
    if finding.is_denial() { AnsiColor::Red } else { AnsiColor::Yellow }.on_default()
}

fn write_group(out: &mut impl Write, mut group: Vec<&Reported>, share: usize) -> io::Result<()> {
    let Some(&first) = group.first() else { return Ok(()) };
    let (rule, colour, title) = (first.finding.rule, colour(first), colour(first).bold());
    let total = count(group.len(), if first.is_denial() { "denial" } else { "warning" });
    let meaning = find(rule).map_or("", |known| known.docs.meaning);
    writeln!(out, "{title}{rule}, {total}.{title:#} {meaning}")?;

    let hidden = group.len().saturating_sub(share);
    if hidden > 0 {
        put_unlike_ones_first(&mut group);
    }
    let mut previous = None;
    for Reported { finding, action, place, field_line, .. } in group.into_iter().take(share) {
        if previous.replace((place, field_line)) != Some((place, field_line)) {
            heading(out, &Place { line: *field_line, ..place.clone() })?;
        }
        writeln!(out, "  {colour}{}{colour:#} {}", action.word(), printable(&finding.to_string()))?;
    }
    if hidden > 0 {
        writeln!(out, "... and {hidden} more of this rule; pass --all to see them")?;
    }
    writeln!(out)
}

/// One mistake that 500 teams share must not hide another: first comes one of each wording, the rarest first.
fn put_unlike_ones_first(group: &mut Vec<&Reported>) {
    let mut alike = HashMap::<String, Vec<usize>>::new();
    for (at, Reported { finding, place, .. }) in group.iter().enumerate() {
        let mut wording = format!("{} {}", place.kind, finding.message);
        if !place.namespace.is_empty() {
            wording = wording.replace(&place.namespace, "");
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

fn write_summary(out: &mut impl Write, answer: &Answer) -> io::Result<()> {
    let (summary, is_empty) = (&answer.summary, answer.notes.contains(&Note::NothingToCheck));
    let others = count(summary.other_kinds, "object");
    if is_empty {
        writeln!(out, "{} ({others} skipped).", Note::NothingToCheck)?;
    } else if summary.other_kinds > 0 {
        writeln!(out, "{others} of other kinds searched only for private keys")?;
    }
    for line in remarks::passed_over(answer.passed_over) {
        writeln!(out, "Passed over {}", printable(&line))?;
    }
    for part in &summary.not_checked {
        writeln!(out, "{}", printable(&part.message))?;
    }
    if summary.excepted > 0 {
        writeln!(out, "Exceptions silence {}", count(summary.excepted, "finding"))?;
    }
    if summary.in_baseline > 0 {
        writeln!(out, "The baseline silences {}", count(summary.in_baseline, "finding"))?;
    }
    if let Some(known @ 1..) = summary.already_stored {
        writeln!(
            out,
            "Left out {} that the stored objects have without this change",
            count(known, "finding")
        )?;
    }
    if !answer.unreadable.is_empty() {
        let errors = count(answer.unreadable.len(), "error");
        writeln!(out, "{BOLD}Not all of the input could be read: {errors}{BOLD:#}")?;
    }
    if is_empty {
        return Ok(());
    }
    if let Some(files) = summary.files_searched {
        writeln!(out, "{} searched for private keys", count(files, "file"))?;
    }
    let (denials, warnings) = (count(summary.denials, "denial"), count(summary.warnings, "warning"));
    writeln!(out, "{} checked: {denials}, {warnings}", count(summary.checked, "object"))
}
