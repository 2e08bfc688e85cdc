//! Findings as SARIF 2.1.0, with what GitHub's code scanning asks for.

use std::collections::HashMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use pki_contract_offline::check::Reported;
use pki_contract_offline::check::registry::rules;
use pki_contract_offline::commands::check::Answer;
use pki_contract_offline::report::Identity;
use pki_contract_offline::{Rule, printable};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::files::Roots;
use crate::output::{count, write_json};
use crate::remarks;

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    tool: Value,
    invocations: [Value; 1],
    results: Results<'a>,
}

/// Each result is built as it is written, so that they are never all in memory.
struct Results<'a>(&'a Answer<'a>, &'a Roots);

pub fn write(out: &mut impl Write, answer: &Answer, roots: &Roots) -> io::Result<()> {
    let rules: Vec<_> = rules().map(descriptor).collect();
    let run = Run {
        tool: json!({"driver": {"name": "pki-contract", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        invocations: [invocation(answer, roots)],
        results: Results(answer, roots),
    };
    write_json(
        out,
        &Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] },
    )
}

fn descriptor(rule: &Rule) -> Value {
    let (meaning, why, fix) = (rule.docs.meaning, rule.docs.why, rule.docs.fix);
    json!({
        "id": rule.name,
        "name": rule.name,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": format!("{meaning} {why}")},
        "help": {
            "text": format!("{meaning} {why}\nFix: {fix}"),
            "markdown": format!("{meaning} {why}\n\n**Fix:** {fix}"),
        },
        "properties": {"tags": ["security"]},
    })
}

/// What to tell the user if not all findings fit.
pub fn overflow(answer: &Answer) -> Option<String> {
    let rest = answer.findings.len().checked_sub(MOST_RESULTS).filter(|rest| *rest > 0)?;
    Some(format!(
        "the SARIF leaves out the {} least severe, since GitHub takes {MOST_RESULTS}",
        count(rest, "finding")
    ))
}

fn invocation(answer: &Answer, roots: &Roots) -> Value {
    let (mut notifications, mut uris) = (Vec::new(), Uris::new(answer, roots));
    for broken in answer.unreadable {
        let locations = [uris.location(&broken.file, broken.line)];
        notifications
            .push(json!({"level": "error", "message": message(&broken.problem), "locations": locations}));
    }
    for line in remarks::passed_over(answer.passed_over) {
        notifications.push(json!({"level": "note", "message": message(&format!("Passed over {line}"))}));
    }
    notifications.extend(overflow(answer).map(|note| json!({"level": "warning", "message": message(&note)})));
    json!({
        // With `false`, GitHub would drop the results of the files that were read.
        "executionSuccessful": true,
        "toolExecutionNotifications": notifications,
    })
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut uris, mut occurrences) = (Uris::new(self.0, self.1), HashMap::new());
        // What an exception silences is left out: GitHub opens an alert whatever `suppressions` says.
        let mut findings: Vec<_> = self.0.findings.iter().collect();
        if findings.len() > MOST_RESULTS {
            let position = |reported: &Reported| rules().position(|rule| rule.name == reported.finding.rule);
            findings.sort_by_cached_key(|reported| (reported.action, position(reported)));
        }
        serializer.collect_seq(findings.into_iter().take(MOST_RESULTS).map(|reported| {
            let Reported { finding, place, field_line, related, .. } = reported;
            let hash = fingerprint(reported);
            let occurrence =
                occurrences.entry((&place.file, hash)).and_modify(|count| *count += 1).or_insert(1);
            let mut result = json!({
                "ruleId": finding.rule,
                "level": if reported.is_denial() { "error" } else { "warning" },
                "message": message(&format!("{} {}, {}: {}", place.kind, place.full_name(), finding.field, finding.message)),
                "locations": [uris.location(&place.file, *field_line)],
                // GitHub reads this fingerprint and no other.
                "partialFingerprints": {"primaryLocationLineHash": format!("{hash:016x}:{occurrence}")},
            });
            if !related.is_empty() {
                let places = related.iter().enumerate().map(|(id, place)| {
                    let mut location = uris.location(&place.file, place.line);
                    (location["id"], location["message"]) = (id.into(), message(&place.reference()));
                    location
                });
                result["relatedLocations"] = places.collect();
            }
            result
        }))
    }
}

/// Stays the same when lines move, and depends on no value of a Secret.
fn fingerprint(finding: &Reported) -> u64 {
    let digest = Sha256::digest(json!(Identity::of(finding)).to_string());
    u64::from_be_bytes(digest.first_chunk().copied().unwrap_or_default())
}

/// In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        match letter {
            '\\' | '[' | ']' => escaped.extend(['\\', letter]),
            '{' | '}' => escaped.extend([letter, letter]),
            _ => escaped.push(letter),
        }
    }
    json!({"text": escaped})
}

/// Files as URIs from the root of their repository, or else from the working folder.
struct Uris<'a> {
    known: HashMap<&'a str, String>,
    roots: &'a Roots,
    has_cluster: bool,
}

impl<'a> Uris<'a> {
    fn new(answer: &Answer, roots: &'a Roots) -> Self {
        Self { known: HashMap::new(), roots, has_cluster: answer.index.manifests.is_whole_cluster }
    }

    fn location(&mut self, file: &'a str, line: usize) -> Value {
        let uri = self.known.entry(file).or_insert_with(|| {
            // What comes from a cluster has no line.
            let is_file = file != "-" && (line > 0 || !self.has_cluster);
            let path = if is_file { self.roots.repository_path(file) } else { file.into() };
            utf8_percent_encode(&path, ESCAPED_IN_A_PATH).to_string()
        });
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}})
    }
}
