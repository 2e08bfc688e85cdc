//! Kubewarden's request. The SDK's type is not used for it, since that parses the whole object and
//! puts the whole payload into its errors.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::decision::Verdict;
use super::response::Response;
use super::write::Write;
use crate::contract::schema::Phase;
use crate::material::Budget;
use crate::resource::{Cluster, Kind, Nullable, Str, views};
use crate::rules::{Context, registry, settings};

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

/// `respond`, in JSON.
pub fn validate(payload: &[u8], now: i64, cluster: Option<&dyn Cluster>) -> Vec<u8> {
    // Writing strings into memory cannot fail.
    serde_json::to_vec(&respond(payload, now, cluster)).unwrap_or_default()
}

/// Answers Kubewarden's `validate` call. The cluster is read only if the settings allow look-ups.
pub fn respond(payload: &[u8], now: i64, cluster: Option<&dyn Cluster>) -> Response {
    let text = simdutf8::basic::from_utf8(payload).unwrap_or_default();
    let Ok(Payload::<Request> { request, settings }) = serde_json::from_str(text) else {
        return unreadable(text, "request: is not an admission request; send one as the API server would");
    };
    let contract = match settings::load(settings.map_or("null", RawValue::get)) {
        Ok(contract) => contract,
        Err(error) => return unreadable(text, &format!("settings: are not valid; {}", error.escape_debug())),
    };
    let changes_content = |kind: &Kind| {
        !matches!(&*request.operation, "DELETE" | "CONNECT")
            && (request.sub_resource.is_empty() || kind.subresources().contains(&&*request.sub_resource))
    };
    let kind = Kind::find(&request.kind.group, &request.kind.kind).filter(changes_content);
    let Some(kind) = kind.filter(|kind| registry::judges(&contract, *kind, &request.namespace)) else {
        return Response::accepted();
    };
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
    let budget = Budget::default();
    // The parsed object is dropped here, before the response copies it.
    let verdict = Verdict::of(
        Context { contract: &contract, now, cluster },
        contract.phase(),
        &write,
        &write.parse(&budget),
    );
    Response::of(&verdict, write.object)
}

/// The labeller must not deny, even when all that can be read is that it is the labeller.
fn unreadable(payload: &str, problem: &str) -> Response {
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
        return Response::accepted();
    }
    Response::unreadable(problem)
}
