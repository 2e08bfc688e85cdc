//! Findings as text, JSON and SARIF.

use std::io::{self, Write};

use anstyle::AnsiColor;
use pki_contract_offline::{self as offline, Checked, Place, Reported, Unreadable, printable};
use serde_json::{Value, json};

use crate::output::{count, full_name, heading};

pub fn nothing_to_check(skipped: usize) -> String {
    format!(
        "Nothing to check: no Secret, Certificate or other kind that the contract knows ({} skipped).",
        count(skipped, "object")
    )
}

fn findings(checked: &[Checked]) -> impl Iterator<Item = (&Place, &Reported)> {
    checked.iter().flat_map(|object| object.findings.iter().map(|finding| (&object.place, finding)))
}

pub fn text(out: &mut impl Write, checked: &[Checked], skipped: usize) -> io::Result<()> {
    if checked.is_empty() {
        return writeln!(out, "{}", nothing_to_check(skipped));
    }
    for object in checked.iter().filter(|object| !object.findings.is_empty()) {
        heading(out, &object.place)?;
        for Reported { rule, action, field, message, .. } in &object.findings {
            let colour = if *action == "deny" { AnsiColor::Red } else { AnsiColor::Yellow }.on_default();
            writeln!(
                out,
                "  {colour}{action}{colour:#} [{rule}] {}: {}",
                printable(field),
                printable(message)
            )?;
        }
        writeln!(out)?;
    }
    let total = |action| findings(checked).filter(|(_, finding)| finding.action == action).count();
    writeln!(
        out,
        "{} checked: {}, {}",
        count(checked.len(), "object"),
        count(total("deny"), "denial"),
        count(total("warn"), "warning")
    )
}

pub fn json(checked: &[Checked]) -> Value {
    let rows = findings(checked).map(|(place, Reported { rule, action, field, message, .. })| {
        json!({
            "rule": rule, "action": action, "kind": place.kind, "namespace": place.namespace, "name": place.name,
            "field": field, "message": message, "file": *place.file, "line": place.line,
        })
    });
    json!({"findings": rows.collect::<Vec<_>>()})
}

fn location(file: &str, line: usize) -> Value {
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let uri: String =
        file.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/").bytes().map(escape).collect();
    json!([{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}}])
}

pub fn sarif(checked: &[Checked], unreadable: &[Unreadable]) -> Value {
    let rules: Vec<_> = offline::rules()
        .map(|(id, meaning)| json!({"id": id, "shortDescription": {"text": meaning}}))
        .collect();
    let results = findings(checked).map(|(place, finding)| {
        json!({
            "ruleId": finding.rule,
            "level": if finding.action == "deny" { "error" } else { "warning" },
            "message": {"text": format!("{} {}, {}: {}", place.kind, printable(&full_name(place)), finding.field, finding.message)},
            "locations": location(&place.file, place.line),
        })
    });
    let notify = |broken: &Unreadable| json!({"level": "error", "message": {"text": broken.problem}, "locations": location(&broken.file, broken.line)});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "pki-contract", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": unreadable.is_empty(),
                "toolExecutionNotifications": unreadable.iter().map(notify).collect::<Vec<_>>(),
            }],
            "results": results.collect::<Vec<_>>(),
        }],
    })
}
