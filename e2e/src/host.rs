//! The module under `wapc` and `wasmtime-provider`, a fresh instance for each call, over a cluster in memory.

use std::sync::{Arc, LazyLock, Mutex};

use serde_json::{Value, json};
use wasmtime_provider::wasmtime::{Cache, CacheConfig, Config, Engine, Module};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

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

#[derive(Clone, Default)]
pub struct Cluster {
    pub objects: Vec<Value>,
    /// What the host's cache still holds, where that differs.
    pub cached: Option<Vec<Value>>,
    pub forbidden: bool,
    /// Every query so far.
    pub queries: Arc<Mutex<Vec<Value>>>,
}

impl Cluster {
    fn answer(&self, operation: &str, query: Value) -> Result<Value, String> {
        self.queries.lock().expect("no test panics here").push(query.clone());
        if self.forbidden {
            return Err("ApiError: forbidden".into());
        }
        let objects =
            self.cached.as_ref().filter(|_| query["disable_cache"] != true).unwrap_or(&self.objects);
        let mut of_kind = objects
            .iter()
            .filter(|item| item["apiVersion"] == query["api_version"] && item["kind"] == query["kind"]);
        let text = |key: &str| query[key].as_str().unwrap_or_default();
        match operation {
            "list_resources_all" => Ok(json!({"items": of_kind.collect::<Vec<_>>()})),
            "get_resource" => of_kind
                .find(|item| {
                    item["metadata"]["name"] == query["name"]
                        && item["metadata"]["namespace"] == query["namespace"]
                })
                .cloned()
                .ok_or(format!(
                    "Cannot find {}/{} named '{}' inside of namespace",
                    text("api_version"),
                    text("kind"),
                    text("name")
                )),
            other => Err(format!("the metadata does not declare {other}")),
        }
    }
}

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

pub fn payload(request: &Value, settings: &Value) -> Vec<u8> {
    format!(r#"{{"request":{request},"settings":{settings}}}"#).into_bytes()
}

pub fn validate(request: &Value, settings: &Value, cluster: &Cluster) -> Value {
    call("validate", &payload(request, settings), cluster)
}

pub fn validate_settings(settings: &Value) -> Result<(), String> {
    let answer = call("validate_settings", settings.to_string().as_bytes(), &Cluster::default());
    if answer["valid"] == true { Ok(()) } else { Err(answer["message"].as_str().unwrap_or_default().into()) }
}

/// The rules that a response names, as `deny a b; warn c`, or `admit`.
pub fn outcome(response: &Value) -> String {
    let rules = |word: &str, lines: Vec<&str>| {
        let mut rules: Vec<_> =
            lines.iter().filter_map(|line| Some(line.strip_prefix('[')?.split_once(']')?.0)).collect();
        rules.dedup();
        (!rules.is_empty()).then(|| format!("{word} {}", rules.join(" ")))
    };
    let denials = rules("deny", response["message"].as_str().unwrap_or_default().lines().collect());
    assert_eq!(response["accepted"], denials.is_none(), "a denial names its rules: {response}");
    let warnings = rules(
        "warn",
        response["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
    );
    [denials, warnings].into_iter().flatten().reduce(|a, b| format!("{a}; {b}")).unwrap_or("admit".into())
}
