//! One write, and what must hold of every answer to it.

mod discretion;

use serde_json::{Value, json};

use crate::host::{self, Cluster};
use crate::native;
use crate::objects::{Edit, request, yaml};

#[derive(Clone)]
pub struct Write {
    pub request: Value,
    pub settings: Value,
    pub cluster: Cluster,
    /// What answers: the core compiled for this machine, or the module.
    pub validate: fn(&Value, &Value, &Cluster) -> Value,
}

pub fn create(object: Value) -> Write {
    Write {
        request: request(&object, None),
        settings: json!({}),
        cluster: Cluster::default(),
        validate: native::validate,
    }
}

pub fn update(old: Value, object: Value) -> Write {
    Write { request: request(&object, Some(&old)), ..create(object) }
}

impl From<Value> for Write {
    fn from(object: Value) -> Self {
        create(object)
    }
}

impl Write {
    /// Adds settings, in YAML.
    pub fn under(mut self, settings: &str) -> Self {
        self.settings.as_object_mut().unwrap().extend(yaml(settings).as_object().unwrap().clone());
        assert_eq!(native::validate_settings(&self.settings), Ok(()));
        self
    }

    pub fn by(self, user: &str) -> Self {
        Self { request: self.request.with("/userInfo/username", user), ..self }
    }

    /// Turns look-ups on, over these objects.
    pub fn beside(mut self, objects: &[&Value]) -> Self {
        self.cluster.objects = objects.iter().copied().cloned().collect();
        self.under("lookups: true")
    }

    pub fn cached(mut self, objects: &[&Value]) -> Self {
        self.cluster.cached = Some(objects.iter().copied().cloned().collect());
        self
    }

    pub fn forbidden(mut self) -> Self {
        self.cluster.forbidden = true;
        self.under("lookups: true")
    }

    /// Asks the built module.
    pub fn in_wasm(self) -> Self {
        Self { validate: crate::wasm::validate, ..self }
    }

    pub fn ask(&self, phase: &str) -> Value {
        let settings = self.settings.clone().with("/phase", phase);
        let response = (self.validate)(&self.request, &settings, &self.cluster);
        // Tests count the look-ups of the first answer only.
        let uncounted = || Cluster { queries: Default::default(), ..self.cluster.clone() };
        discretion::check(&self.request, &response, |request| {
            (self.validate)(request, &settings, &uncounted())
        });
        response
    }

    /// The object as the labeller leaves it.
    pub fn labelled(&self) -> Value {
        let (response, object) = (self.ask("mutate"), &self.request["object"]);
        assert_eq!(response["accepted"], true, "the labeller denied");
        let Some(result) = response.get("mutated_object") else { return object.clone() };
        let unlabelled = |object: &Value| object.clone().with("/metadata/labels", Value::Null);
        assert_eq!(unlabelled(result), unlabelled(object), "more than labels changed");
        assert_ne!(result, object, "an empty patch");
        let again = Self { request: self.request.clone().with("/object", result.clone()), ..self.clone() };
        assert_eq!(again.ask("mutate").get("mutated_object"), None, "a second pass changed something");
        result.clone()
    }

    pub fn labels(&self) -> Value {
        self.labelled()["metadata"]["labels"].clone()
    }

    /// The denial and the warnings, as one text.
    pub fn says(&self) -> String {
        let response = self.ask("all");
        let warnings = response["warnings"].as_array().into_iter().flatten();
        [&response["message"]]
            .into_iter()
            .chain(warnings)
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// As `deny a b; warn c`, or `admit`. The labeller followed by the gate must come to the same.
    pub fn outcome(&self) -> String {
        let (response, labelled) = (self.ask("all"), self.labelled());
        let gate = Self { request: self.request.clone().with("/object", labelled.clone()), ..self.clone() }
            .ask("validate");
        assert_eq!(
            (&gate["message"], gate.get("mutated_object")),
            (&response["message"], None),
            "the phases disagree"
        );
        if response["accepted"] == true {
            assert_eq!(response.get("mutated_object").unwrap_or(&self.request["object"]), &labelled);
        }
        // With `lookups` left out, roles are looked up, and nothing else.
        let is_role = |query: &Value| query["kind"].as_str().is_some_and(|kind| kind.ends_with("Role"));
        let is_allowed = |query: &Value| self.settings["lookups"].as_bool().unwrap_or_else(|| is_role(query));
        assert!(self.cluster.queries.lock().unwrap().iter().all(is_allowed), "a look-up while they are off");
        host::outcome(&response)
    }
}

/// Rows of `"what is written": write => "outcome";`. All wrong rows are reported together.
#[macro_export]
macro_rules! table {
    ($($name:literal: $write:expr => $expected:expr;)+) => {{
        let rows = [$(($name, $crate::write::Write::from($write).outcome(), $expected)),+];
        let wrong: Vec<_> = rows.iter().filter(|(_, outcome, expected)| outcome != expected).collect();
        assert!(wrong.is_empty(), "(row, outcome, expected): {wrong:#?}");
    }};
}
pub use table;
