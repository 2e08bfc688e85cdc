//! The waPC exports, the clock and the cluster reader: the only code that calls Kubewarden.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use kubewarden_policy_sdk::error::Error;
use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    GetResourceRequest, ListAllResourcesRequest, get_resource,
};
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde::Deserialize;
use serde_json::value::RawValue;
use wapc_guest::{CallResult, host_call, register_function};

use crate::resource::{Cluster, Freshness, Lookup, Miss};
use crate::rules::Clock;
use crate::verdict::wire;

#[allow(unsafe_code, reason = "the host finds the entry point by this name")]
#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let response = wire::respond(payload, Clock::OnDemand(&LazyCell::new(unix_time)), Some(&Host));
    if let Some(message) = &response.log {
        // The call that the SDK's logger makes, without `slog` in the module. A log that fails must not deny.
        let entry = serde_json::json!({"level": "warning", "message": message});
        drop(host_call("kubewarden", "tracing", "log", &serde_json::to_vec(&entry)?));
    }
    Ok(serde_json::to_vec(&response)?)
}

fn validate_settings(payload: &[u8]) -> CallResult {
    let message = crate::validate_settings(&String::from_utf8_lossy(payload)).err();
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}

fn unix_time() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().cast_signed())
}

struct Host;

#[derive(Deserialize)]
struct List<'a> {
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

impl Cluster for Host {
    fn is_live(&self) -> bool {
        true
    }

    fn get(
        &self,
        lookup: &Lookup,
        namespace: &str,
        name: &str,
        freshness: Freshness,
    ) -> Result<String, Miss> {
        let request = GetResourceRequest {
            api_version: lookup.kind.api_version(),
            kind: lookup.kind.name().into(),
            name: name.into(),
            namespace: lookup.kind.is_namespaced().then(|| namespace.into()),
            disable_cache: freshness == Freshness::Fresh,
            field_masks: field_masks(lookup),
        };
        get_resource::<Box<RawValue>>(&request)
            .map(|object| object.get().into())
            .map_err(|error| masked(&error, lookup))
    }

    /// Each distinct list opens a watch that never closes, so the query holds nothing from the request.
    fn list(&self, lookup: &Lookup, _field: &'static str, _value: &str) -> Result<Vec<String>, Miss> {
        // A list that RBAC forbids would wait for ever, while a get returns the refusal. The host joins
        // the name to the kind's URL, so this get is authorized as a list. A host that escaped the
        // name would answer "not found" where it may read, and still refuse where it may not.
        if self.get(lookup, "", "?limit=1", Freshness::Cached) == Err(Miss::Failed) {
            return Err(Miss::Failed);
        }
        let request = ListAllResourcesRequest {
            api_version: lookup.kind.api_version(),
            kind: lookup.kind.name().into(),
            label_selector: None,
            field_selector: None,
            field_masks: field_masks(lookup),
        };
        // The SDK's own call for a list needs a Rust type for each kind.
        let request = serde_json::to_vec(&request).map_err(|_| Miss::Failed)?;
        let answer = host_call("kubewarden", "kubernetes", "list_resources_all", &request)
            .map_err(|_| Miss::Failed)?;
        let List { items } = serde_json::from_slice(&answer).map_err(|_| Miss::Failed)?;
        Ok(items.iter().map(|object| object.get().into()).collect())
    }
}

fn field_masks(lookup: &Lookup) -> Option<BTreeSet<String>> {
    let mut masks = BTreeSet::new();
    masks.extend(lookup.fields.iter().map(|field| (*field).to_owned()));
    (!masks.is_empty()).then_some(masks)
}

/// The SDK's errors may quote the answer, so none of their text leaves here.
fn masked(error: &Error, lookup: &Lookup) -> Miss {
    // The host reports a missing object only in words. An unknown kind is "Cannot find resource".
    let missing = format!("Cannot find {}/{} named", lookup.kind.api_version(), lookup.kind.name());
    match error {
        Error::HostCall { source, .. } if source.to_string().contains(&missing) => Miss::NotFound,
        _ => Miss::Failed,
    }
}
