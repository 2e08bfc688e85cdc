//! Kubewarden's request. The SDK's type is not used for it, since that parses the whole object and
//! puts the whole payload into its errors.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::decision::Verdict;
use super::response::Response;
use super::write::Write;
use crate::contract::Contract;
use crate::contract::schema::{Phase, Settings};
use crate::material::Budget;
use crate::resource::{Cluster, Kind, Nullable, Quoted, Str, views};
use crate::rules::{Clock, Context, registry, settings};

#[derive(Deserialize)]
struct Payload<R, S> {
    request: R,
    settings: Option<S>,
}

views! {
    struct Request<'a> {
        kind: Nullable<GroupKind<'a>>,
        resource: Nullable<ResourceName<'a>>,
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
    struct ResourceName<'a> { resource: Str<'a> }
    struct User<'a> { username: Str<'a> }
}

impl Request<'_> {
    /// Kubewarden's audit scanner names no user, and puts the kind where the API server puts a lower-case
    /// plural. No writer can choose that field.
    fn is_audit(&self) -> bool {
        &*self.operation == "CREATE"
            && self.user_info.username.is_empty()
            && self.resource.resource == self.kind.kind
    }

    fn log_line(&self, warnings: &[String]) -> String {
        let [operation, kind, namespace, name, user] =
            [&self.operation, &self.kind.kind, &self.namespace, &self.name, &self.user_info.username]
                .map(|text| Quoted(text));
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        format!("{operation} of {kind} {namespace}{slash}{name} by \"{user}\": {}", warnings.join(" | "))
    }
}

/// `respond`, in JSON.
pub fn validate(payload: &[u8], now: i64, cluster: Option<&dyn Cluster>) -> Vec<u8> {
    // Writing strings into memory cannot fail.
    serde_json::to_vec(&respond(payload, Clock::At(now), cluster)).unwrap_or_default()
}

/// Answers Kubewarden's `validate` call. The cluster is read only if the settings allow look-ups.
pub fn respond(payload: &[u8], clock: Clock, cluster: Option<&dyn Cluster>) -> Response {
    let text = simdutf8::basic::from_utf8(payload).unwrap_or_default();
    match read(text) {
        Some((request, contract)) => judge(&request, text, Context { contract: &contract, clock, cluster }),
        None => unreadable(text),
    }
}

fn read(payload: &str) -> Option<(Request<'_>, Contract)> {
    let Payload::<Request, Settings> { request, settings } = serde_json::from_str(payload).ok()?;
    Some((request, Contract::new(settings, settings::check_names).ok()?))
}

fn judge(request: &Request, payload: &str, context: Context) -> Response {
    let (contract, is_deletion) = (context.contract, &*request.operation == "DELETE");
    let changes_content = |kind: &Kind| {
        &*request.operation != "CONNECT"
            && (!is_deletion || registry::checks().any(|check| check.on_delete && check.kinds.contains(kind)))
            && (request.sub_resource.is_empty() || kind.subresources().contains(&&*request.sub_resource))
    };
    let kind = Kind::find(&request.kind.group, &request.kind.kind).filter(changes_content);
    let Some(kind) = kind.filter(|kind| registry::judges(contract, *kind, &request.namespace)) else {
        return Response::accepted();
    };
    let write = Write {
        kind,
        namespace: &request.namespace,
        name: &request.name,
        object: if is_deletion { request.old_object } else { request.object }.map_or("", RawValue::get),
        old: request.old_object.filter(|_| &*request.operation == "UPDATE").map(RawValue::get),
        user: &request.user_info.username,
        request: payload,
    };
    let cluster = context.cluster.filter(|_| contract.may_look_up_for(kind));
    let budget = Budget::default();
    // The parsed object is dropped here, before the response copies it.
    let verdict = match write.parse(&budget) {
        Ok(stored) if is_deletion && contract.phase() != Phase::Mutate => {
            Verdict::of_deletion(context, write.user, &stored)
        }
        _ if is_deletion => Verdict::default(),
        parsed => Verdict::of(Context { cluster, ..context }, contract.phase(), &write, &parsed),
    };
    let is_audit = request.is_audit() && contract.phase() != Phase::Mutate;
    let response = Response::of(&if is_audit { verdict.for_audit() } else { verdict }, write.object);
    Response { log: response.warnings.as_deref().map(|warnings| request.log_line(warnings)), ..response }
}

/// Reads the settings again by themselves, to say what is wrong with them.
fn unreadable(payload: &str) -> Response {
    #[derive(Deserialize)]
    struct OnlyPhase {
        phase: Phase,
    }

    let payload = serde_json::from_str::<Payload<Option<IgnoredAny>, &RawValue>>(payload).ok();
    let settings = payload.and_then(|payload| payload.settings).map_or("null", RawValue::get);
    // The labeller must not deny, even when all that can be read is that it is the labeller.
    if serde_json::from_str(settings).is_ok_and(|only: OnlyPhase| only.phase == Phase::Mutate) {
        return Response::accepted();
    }
    match settings::load(settings) {
        Ok(_) => {
            Response::unreadable("request: is not an admission request; send one as the API server would")
        }
        Err(error) => Response::unreadable(&format!("settings: are not valid; {}", error.escape_debug())),
    }
}
