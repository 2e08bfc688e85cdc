//! A verdict in the words that the writer reads.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value};

use super::decision::Verdict;
use crate::resource::Pairs;
use crate::rules::Finding;
use crate::rules::change::consent::RETIRE;
use crate::rules::core::malformed;

const MOST_LINES: usize = 10;
const LONGEST_WARNING: usize = 256;
const LONGEST_DENIAL: usize = 400;

/// Kubewarden's validation response. The SDK's type for it links only under a waPC host, so the command
/// line and the page cannot use that.
#[derive(Default, Serialize)]
pub struct Response {
    pub accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit_annotations: Option<HashMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutated_object: Option<Value>,
    /// One line for policy-server's log, if there are warnings.
    #[serde(skip)]
    pub log: Option<String>,
}

impl Response {
    pub(super) fn accepted() -> Self {
        Self { accepted: true, ..Self::default() }
    }

    pub(super) fn unreadable(problem: &str) -> Self {
        let message = cut(format!("[{}] {problem}", malformed::RULE.name), LONGEST_DENIAL);
        Self { message: Some(message), code: Some(400), ..Self::default() }
    }

    /// `object` is the JSON that was judged.
    pub(super) fn of(verdict: &Verdict, object: &str) -> Self {
        let accepted = verdict.denials.is_empty();
        let is_malformed = verdict.denials.iter().any(|finding| finding.rule == malformed::RULE.name);
        let mut reasons = Vec::new();
        for (_, exception) in &verdict.excepted {
            if !reasons.contains(&&*exception.reason) {
                reasons.push(&*exception.reason);
            }
        }
        let warnings = lines(&verdict.warnings, LONGEST_WARNING);
        let annotations: HashMap<_, _> =
            [("exception", reasons.join("; ")), ("warning", warnings.join(" | "))]
                .into_iter()
                .filter_map(|(key, text)| (!text.is_empty()).then(|| (key.to_owned(), text)))
                .collect();
        Self {
            accepted,
            message: (!accepted).then(|| lines(&verdict.denials, LONGEST_DENIAL).join("\n")),
            code: (!accepted).then_some(if is_malformed { 400 } else { 403 }),
            warnings: (!warnings.is_empty()).then_some(warnings),
            audit_annotations: (!annotations.is_empty()).then_some(annotations),
            log: None,
            mutated_object: verdict
                .labels
                .as_ref()
                .filter(|_| accepted)
                .and_then(|labels| relabelled(object, labels)),
        }
    }
}

/// The host turns any difference into a patch, so the object goes through no typed view, which could lose a field.
fn relabelled(object: &str, labels: &Pairs) -> Option<Value> {
    let mut object: Map<String, Value> = serde_json::from_str(object).ok()?;
    let metadata = object.entry("metadata").or_insert(Value::Null);
    if metadata.is_null() {
        *metadata = Map::new().into();
    }
    metadata.as_object_mut()?.insert("labels".into(), serde_json::to_value(labels).ok()?);
    Some(object.into())
}

/// At most ten findings in their order, chosen so that a rule with many does not hide another.
fn lines(findings: &[Finding], longest: usize) -> Vec<String> {
    // Two keys in one field are two findings that read alike.
    let mut findings: Vec<_> = findings.iter().collect();
    findings.dedup_by(|a, b| {
        a.more == 0 && a.about != b.about && (a.rule, &a.field, &a.message) == (b.rule, &b.field, &b.message)
    });
    let by_rule = findings.chunk_by(|a, b| a.rule == b.rule);
    let mut spare = MOST_LINES.saturating_sub(by_rule.clone().count());
    let shown = by_rule.take(MOST_LINES).flat_map(|same| {
        let extra = spare.min(same.len() - 1);
        spare -= extra;
        same.iter().take(1 + extra)
    });
    let mut lines: Vec<_> = shown.map(|finding| cut(finding.to_string(), longest)).collect();
    let hidden = findings.iter().map(|finding| 1 + finding.more).sum::<usize>() - lines.len();
    if hidden > 0 {
        lines.push(format!("and {hidden} more"));
    }
    lines
}

fn cut(mut line: String, longest: usize) -> String {
    // Names from the settings are not escaped on the way here.
    line.retain(|character| !character.is_control());
    if line.len() > longest {
        // The consent that ends a message must stay whole, to be pasted.
        let consent = line.rfind(RETIRE).filter(|at| line.len() - at < longest / 2);
        let end = consent.map(|at| format!(" {}", line.split_off(at))).unwrap_or_default();
        line.truncate(line.floor_char_boundary(longest - 3 - end.len()));
        line = line + "..." + &end;
    }
    line
}
