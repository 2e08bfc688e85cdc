//! The core compiled for this machine, behind the same JSON entry point as the module.

use pki_contract::internals::resource::{self, Freshness, Kind, Lookup, Miss};
use pki_contract::internals::verdict::wire;
use serde_json::{Value, json};

use crate::host::{Cluster, payload};

pub fn validate(request: &Value, settings: &Value, cluster: &Cluster) -> Value {
    answer(&payload(request, settings), cluster)
}

/// For a payload that may not be JSON at all.
pub fn answer(payload: &[u8], cluster: &Cluster) -> Value {
    let response = wire::validate(payload, crate::pki::now(), Some(cluster));
    serde_json::from_slice(&response).expect("the answer is JSON")
}

pub fn validate_settings(settings: &Value) -> Result<(), String> {
    pki_contract::validate_settings(&settings.to_string())
}

/// Sends the queries that the module sends, so that a test sees the same ones either way.
impl resource::Cluster for Cluster {
    fn is_live(&self) -> bool {
        true
    }

    fn get(
        &self,
        Lookup { kind, .. }: &Lookup,
        namespace: &str,
        name: &str,
        freshness: Freshness,
    ) -> Result<String, Miss> {
        let mut query = query(*kind);
        query["name"] = name.into();
        query["disable_cache"] = (freshness == Freshness::Fresh).into();
        if kind.is_namespaced() {
            query["namespace"] = namespace.into();
        }
        self.answer("get_resource", query).map(|object| object.to_string()).map_err(|error| miss(&error))
    }

    fn list(&self, lookup: &Lookup, _: &'static str, _: &str) -> Result<Vec<String>, Miss> {
        let query = query(lookup.kind);
        let list = self.answer("list_resources_all", query).map_err(|error| miss(&error))?;
        Ok(list["items"].as_array().expect("a list").iter().map(Value::to_string).collect())
    }
}

fn query(kind: Kind) -> Value {
    json!({"api_version": kind.api_version(), "kind": kind.name(), "disable_cache": false})
}

fn miss(error: &str) -> Miss {
    if error.starts_with("Cannot find") { Miss::NotFound } else { Miss::Failed }
}
