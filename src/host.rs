//! The waPC exports, the clock and the cluster reader: the only code that calls Kubewarden.

use std::time::{SystemTime, UNIX_EPOCH};

use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use wapc_guest::{CallResult, host_call, register_function};

use crate::resource::{Cluster, Freshness, Kind, Miss};
use crate::verdict::wire;

#[allow(unsafe_code, reason = "the host finds the entry point by this name")]
#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().cast_signed());
    Ok(wire::validate(payload, now, Some(&Host)))
}

fn validate_settings(payload: &[u8]) -> CallResult {
    let message = crate::validate_settings(&String::from_utf8_lossy(payload)).err();
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}

struct Host;

/// The SDK's typed calls need `k8s-openapi` and put the answer into their errors.
#[derive(Serialize)]
struct Query<'a> {
    api_version: &'a str,
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    disable_cache: bool,
    field_masks: Option<&'a [&'a str]>,
}

impl Query<'_> {
    fn of(kind: Kind) -> Self {
        // A definition carries its application's whole OpenAPI schema.
        let masks: &[&str] = &["metadata.name", "spec.application.kind", "spec.secrets"];
        let field_masks = (kind == Kind::ApplicationDefinition).then_some(masks);
        Self {
            api_version: kind.api_version(),
            kind: kind.name(),
            name: None,
            namespace: None,
            disable_cache: false,
            field_masks,
        }
    }

    fn send(&self, operation: &str) -> Result<String, Miss> {
        let query = serde_json::to_vec(self).map_err(|_| Miss::Failed)?;
        match host_call("kubewarden", "kubernetes", operation, &query) {
            Ok(answer) => String::from_utf8(answer).map_err(|_| Miss::Failed),
            // The host reports a missing object only in words. An unknown kind is "Cannot find resource".
            Err(error)
                if error
                    .to_string()
                    .contains(&format!("Cannot find {}/{} named", self.api_version, self.kind)) =>
            {
                Err(Miss::NotFound)
            }
            Err(_) => Err(Miss::Failed),
        }
    }
}

impl Cluster for Host {
    fn get(&self, kind: Kind, namespace: &str, name: &str, freshness: Freshness) -> Result<String, Miss> {
        let namespace = kind.is_namespaced().then_some(namespace);
        Query { name: Some(name), namespace, disable_cache: freshness == Freshness::Fresh, ..Query::of(kind) }
            .send("get_resource")
    }

    /// Each distinct list opens a watch that never closes, so the query holds nothing from the request.
    fn definitions(&self, _application_kind: &str) -> Result<Vec<String>, Miss> {
        #[derive(Deserialize)]
        struct List<'a> {
            #[serde(borrow)]
            items: Vec<&'a RawValue>,
        }

        let answer = Query::of(Kind::ApplicationDefinition).send("list_resources_all")?;
        let list: List = serde_json::from_str(&answer).map_err(|_| Miss::Failed)?;
        Ok(list.items.iter().map(|item| item.get().to_owned()).collect())
    }
}
