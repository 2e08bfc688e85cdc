//! The built module, with a fresh instance for each call.

use std::sync::LazyLock;

use pki_contract_runner::{Call, Module, module_path};
use serde_json::Value;

use crate::host::{Cluster, payload};

static MODULE: LazyLock<Module> = LazyLock::new(|| Module::load(&module_path()).expect("the module loads"));

/// Panics where policy-server would answer 500.
pub fn call(operation: &str, payload: &[u8], cluster: &Cluster) -> Call {
    let cluster = cluster.clone();
    let lookup = Box::new(move |operation: &str, query| cluster.answer(operation, query));
    MODULE.call(operation, payload, lookup).expect("the module neither traps nor fails")
}

pub fn validate(request: &Value, settings: &Value, cluster: &Cluster) -> Value {
    metered(request, settings, cluster).response
}

/// The response with what it cost, look-ups included.
pub fn metered(request: &Value, settings: &Value, cluster: &Cluster) -> Call {
    call("validate", &payload(request, settings), cluster)
}

pub fn validate_settings(settings: &Value) -> Result<(), String> {
    let answer = call("validate_settings", settings.to_string().as_bytes(), &Cluster::default()).response;
    if answer["valid"] == true { Ok(()) } else { Err(answer["message"].as_str().unwrap_or_default().into()) }
}
