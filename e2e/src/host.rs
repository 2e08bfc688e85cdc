//! Kubewarden's side of a call: the payload that it sends, and the look-ups that it answers.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub use crate::native::{validate, validate_settings};

/// A cluster in memory.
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
    /// Answers one of the host calls of the `kubernetes` capability, with the errors that Kubewarden words.
    pub fn answer(&self, operation: &str, query: Value) -> Result<Value, String> {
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

pub fn payload(request: &Value, settings: &Value) -> Vec<u8> {
    format!(r#"{{"request":{request},"settings":{settings}}}"#).into_bytes()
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
