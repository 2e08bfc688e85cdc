//! Findings as SARIF 2.1.0, with what GitHub's code scanning asks for.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use pki_contract_offline::check::Reported;
use pki_contract_offline::check::registry::rules;
use pki_contract_offline::commands::check::Answer;
use pki_contract_offline::report::Identity;
use pki_contract_offline::{Rule, printable};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::output::write_json;
use crate::{files, remarks};

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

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
struct Results<'a>(&'a Answer<'a>);

pub fn write(out: &mut impl Write, answer: &Answer) -> io::Result<()> {
    let rules: Vec<_> = rules().map(descriptor).collect();
    let run = Run {
        tool: json!({"driver": {"name": "pki-contract", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        invocations: [invocation(answer)],
        results: Results(answer),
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

fn invocation(answer: &Answer) -> Value {
    let (mut notifications, mut uris) = (Vec::new(), Uris::new(answer));
    for broken in answer.unreadable {
        let locations = [uris.location(&broken.file, broken.line)];
        notifications
            .push(json!({"level": "error", "message": message(&broken.problem), "locations": locations}));
    }
    for line in remarks::passed_over(answer.passed_over) {
        notifications.push(json!({"level": "note", "message": message(&format!("Passed over {line}"))}));
    }
    json!({
        "executionSuccessful": answer.unreadable.is_empty(),
        "toolExecutionNotifications": notifications,
    })
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (answer, mut uris, mut occurrences) = (self.0, Uris::new(self.0), HashMap::new());
        let open = answer.findings.iter().map(|finding| (finding, None));
        let excepted = answer.excepted.iter().map(|(reported, reason)| (reported, Some(reason)));
        serializer.collect_seq(open.chain(excepted).map(|(reported, reason)| {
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
            if let Some(reason) = reason {
                // A viewer that knows no suppressions must still not fail the check.
                result["level"] = "note".into();
                result["suppressions"] =
                    json!([{"kind": "external", "status": "accepted", "justification": reason}]);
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
    are_files: bool,
}

impl<'a> Uris<'a> {
    fn new(answer: &Answer) -> Self {
        Self { known: HashMap::new(), are_files: !answer.index.manifests.is_whole_cluster }
    }

    fn location(&mut self, file: &'a str, line: usize) -> Value {
        let is_file = self.are_files && file != "-";
        let uri = self.known.entry(file).or_insert_with(|| {
            let path = if is_file { files::from_root(Path::new(file)) } else { None };
            let path = path.map_or(file.into(), |path| path.display().to_string());
            let path = path.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/");
            utf8_percent_encode(&path, ESCAPED_IN_A_PATH).to_string()
        });
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}})
    }
}
