//! Kubewarden's request and response. The SDK's types are not used for them: its request puts the
//! whole payload into errors, and its response would parse and rebuild the whole object.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Judge, Verdict, Write};
use crate::contract::Contract;
use crate::contract::schema::{Phase, Rule};
use crate::material::Budget;
use crate::resource::json::Members;
use crate::resource::{Cluster, Kind, Nullable, Pairs, Str, views};
use crate::rules::Finding;

const MOST_LINES: usize = 10;
const LONGEST_WARNING: usize = 256;
const LONGEST_DENIAL: usize = 400;

#[derive(Deserialize)]
struct Payload<'a, R> {
    request: R,
    #[serde(borrow)]
    settings: Option<&'a RawValue>,
}

views! {
    struct Request<'a> {
        kind: Nullable<GroupKind<'a>>,
        operation: Str<'a>,
        sub_resource: Str<'a>,
        name: Str<'a>,
        namespace: Str<'a>,
        user_info: Nullable<User<'a>>,
        object: Option<&'a RawValue>,
        old_object: Option<&'a RawValue>,
    }
    struct GroupKind<'a> {
        group: Str<'a>,
        kind: Str<'a>,
    }
    struct User<'a> { username: Str<'a> }
}

#[derive(Default, Serialize)]
struct Response<'a> {
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audit_annotations: Option<Audit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutated_object: Option<Relabelled<'a>>,
}

#[derive(Serialize)]
struct Audit {
    exception: String,
}

const ACCEPTED: &[u8] = br#"{"accepted":true}"#;

/// Answers Kubewarden's `validate` call. The cluster is read only if the settings allow look-ups.
pub fn validate(payload: &[u8], now: i64, cluster: Option<&dyn Cluster>) -> Vec<u8> {
    let text = simdutf8::basic::from_utf8(payload).unwrap_or_default();
    let Ok(Payload::<Request> { request, settings }) = serde_json::from_str(text) else {
        return unreadable(text, "request: is not an admission request; send one as the API server would");
    };
    let contract = match Contract::from_json(settings.map_or("null", RawValue::get)) {
        Ok(contract) => contract,
        Err(error) => return unreadable(text, &format!("settings: are not valid; {}", error.escape_debug())),
    };
    let kind = Kind::find(&request.kind.group, &request.kind.kind)
        .filter(|kind| contract.knows(*kind, &request.namespace));
    let is_write = !matches!(&*request.operation, "DELETE" | "CONNECT") && request.sub_resource.is_empty();
    let Some(kind) = kind.filter(|_| is_write) else { return ACCEPTED.to_vec() };
    let write = Write {
        kind,
        namespace: &request.namespace,
        name: &request.name,
        object: request.object.map_or("", RawValue::get),
        old: request.old_object.filter(|_| &*request.operation == "UPDATE").map(RawValue::get),
        user: &request.user_info.username,
        request: text,
    };
    let cluster = cluster.filter(|_| contract.settings.lookups == Some(true));
    let judge = Judge { contract: &contract, phase: contract.phase(), now, cluster };
    let budget = Budget::default();
    let verdict = judge.verdict(&write, &Judge::parse(&write, &budget));
    respond(&verdict, write.object)
}

/// The labeller must not deny, even when all that can be read is that it is the labeller.
fn unreadable(payload: &str, problem: &str) -> Vec<u8> {
    #[derive(Deserialize)]
    struct OnlyPhase {
        phase: Phase,
    }

    let settings =
        serde_json::from_str::<Payload<Option<&RawValue>>>(payload).ok().and_then(|payload| payload.settings);
    if settings
        .and_then(|raw| serde_json::from_str(raw.get()).ok())
        .is_some_and(|only: OnlyPhase| only.phase == Phase::Mutate)
    {
        return ACCEPTED.to_vec();
    }
    let message = cut(format!("[{}] {problem}", Rule::Malformed), LONGEST_DENIAL);
    encode(&Response { message: Some(message), code: Some(400), ..Response::default() }, 0)
}

fn respond(verdict: &Verdict, object: &str) -> Vec<u8> {
    let accepted = verdict.denials.is_empty();
    if accepted && verdict.warnings.is_empty() && verdict.excuses.is_empty() && verdict.labels.is_none() {
        return ACCEPTED.to_vec();
    }
    let is_malformed = verdict.denials.iter().any(|finding| finding.rule == Rule::Malformed);
    let mutated_object =
        verdict.labels.as_ref().filter(|_| accepted).and_then(|labels| Relabelled::new(object, labels));
    let size = if mutated_object.is_some() { object.len() } else { 0 };
    let response = Response {
        accepted,
        message: (!accepted).then(|| lines(&verdict.denials, LONGEST_DENIAL).join("\n")),
        code: (!accepted).then_some(if is_malformed { 400 } else { 403 }),
        warnings: lines(&verdict.warnings, LONGEST_WARNING),
        audit_annotations: (!verdict.excuses.is_empty())
            .then(|| Audit { exception: verdict.excuses.join("; ") }),
        mutated_object,
    };
    encode(&response, size)
}

fn encode(response: &Response, size: usize) -> Vec<u8> {
    let mut json = Vec::with_capacity(size + 1024);
    // Writing strings into memory cannot fail.
    let _ = serde_json::to_writer(&mut json, response);
    json
}

/// At most ten findings in their order, chosen so that a rule with many does not hide another.
fn lines(findings: &[Finding], longest: usize) -> Vec<String> {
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
        line.truncate(line.floor_char_boundary(longest - 3));
        line += "...";
    }
    line
}

/// The object with other labels. Every other member is copied as it came, since the host turns any
/// difference into a patch.
struct Relabelled<'a> {
    object: Members<'a, &'a RawValue>,
    metadata: Box<RawValue>,
}

impl<'a> Relabelled<'a> {
    fn new(object: &'a str, labels: &Pairs) -> Option<Self> {
        let object: Members<&RawValue> = serde_json::from_str(object).ok()?;
        let raw =
            object.0.iter().find(|(name, _)| &**name == "metadata").map_or("null", |(_, raw)| raw.get());
        let members = serde_json::from_str::<Option<Members<&RawValue>>>(raw)
            .ok()?
            .map(|members| members.0)
            .unwrap_or_default();
        let labels = serde_json::value::to_raw_value(labels).ok()?;
        let metadata = serde_json::value::to_raw_value(&Replaced(&members, "labels", &labels)).ok()?;
        Some(Self { object, metadata })
    }
}

impl Serialize for Relabelled<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Replaced(&self.object.0, "metadata", &self.metadata).serialize(serializer)
    }
}

/// Members, with one of them replaced or added.
struct Replaced<'a>(&'a [(Str<'a>, &'a RawValue)], &'a str, &'a RawValue);

impl Serialize for Replaced<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(members, name, value) = *self;
        serializer.collect_map(
            members
                .iter()
                .map(|(key, raw)| (&**key, *raw))
                .filter(|(key, _)| *key != name)
                .chain([(name, value)]),
        )
    }
}
