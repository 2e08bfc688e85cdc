//! The built module under `wapc` and `wasmtime-provider`, with a fresh instance for each call.

use std::sync::LazyLock;

use serde_json::Value;
use wasmtime_provider::wasmtime::{Cache, CacheConfig, Config, Engine, Module};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

use crate::host::{Cluster, payload};

/// Compiles the module, or takes it from a cache under `target/`.
pub fn compile(mut config: Config) -> Module {
    let mut cache = CacheConfig::new();
    cache.with_directory(crate::project("target/wasmtime-cache"));
    config.cache(Cache::new(cache).ok());
    let engine = Engine::new(&config).expect("Wasmtime supports this machine");
    Module::from_file(&engine, crate::module_path()).expect("the module compiles")
}

static POLICY: LazyLock<WasmtimeEngineProviderPre> = LazyLock::new(|| {
    let module = compile(Config::new());
    let builder = WasmtimeEngineProviderBuilder::new().engine(module.engine().clone()).module(module);
    builder.build_pre().expect("the module imports only waPC and WASI")
});

/// Panics where policy-server would answer 500.
pub fn call(operation: &str, payload: &[u8], cluster: &Cluster) -> Value {
    let cluster = cluster.clone();
    let callback = move |_: u64, _: &str, _: &str, operation: &str, query: &[u8]| {
        Ok(cluster.answer(operation, serde_json::from_slice(query)?)?.to_string().into_bytes())
    };
    let instance = POLICY.rehydrate(None).expect("an instance");
    let host = wapc::WapcHost::new(Box::new(instance), Some(Box::new(callback))).expect("the module starts");
    serde_json::from_slice(&host.call(operation, payload).expect("the module neither traps nor fails"))
        .expect("the answer is JSON")
}

pub fn validate(request: &Value, settings: &Value, cluster: &Cluster) -> Value {
    call("validate", &payload(request, settings), cluster)
}

pub fn validate_settings(settings: &Value) -> Result<(), String> {
    let answer = call("validate_settings", settings.to_string().as_bytes(), &Cluster::default());
    if answer["valid"] == true { Ok(()) } else { Err(answer["message"].as_str().unwrap_or_default().into()) }
}
