//! Findings in Prometheus's text format.

use std::collections::HashMap;
use std::io::{self, Write};

use pki_contract_offline::check::Severity;
use pki_contract_offline::check::registry::rules;
use pki_contract_offline::commands::check::Answer;

/// `time` is the Unix time of the run. Every series is always there, so that a mended finding shows as 0.
pub fn write(out: &mut impl Write, answer: &Answer, time: i64) -> io::Result<()> {
    let mut counts = HashMap::<_, usize>::new();
    for reported in &answer.findings {
        *counts.entry((reported.finding.rule, reported.action.word())).or_default() += 1;
    }
    gauge(out, "findings", "Findings that neither an exception nor the baseline silences.")?;
    for rule in rules() {
        for action in [Severity::Deny, Severity::Warn].map(Severity::word) {
            let count = counts.get(&(rule.name, action)).unwrap_or(&0);
            writeln!(out, "pki_contract_findings{{rule=\"{}\",action=\"{action}\"}} {count}", rule.name)?;
        }
    }
    gauge(out, "check_errors", "Parts of the input that could not be read.")?;
    writeln!(out, "pki_contract_check_errors {}", answer.unreadable.len())?;
    gauge(out, "check_timestamp_seconds", "When the check ran.")?;
    writeln!(out, "pki_contract_check_timestamp_seconds {time}")
}

fn gauge(out: &mut impl Write, name: &str, help: &str) -> io::Result<()> {
    writeln!(out, "# HELP pki_contract_{name} {help}\n# TYPE pki_contract_{name} gauge")
}
