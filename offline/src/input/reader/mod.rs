//! The objects in a document: alone, in Lists and Templates, in maps, in admission requests and in watch events.

mod object;

use std::sync::Arc;

use serde_json::value::RawValue;

use super::json::{self, Map};
use super::text::{LineCounter, Part, newlines};
use super::yaml::{self, AliasBudget};
use super::{Object, PassedOver, Reason, SyntaxError, Unreadable, origin, sops};

/// Lists within Lists are rare, and each level is read once more.
const DEEPEST_LIST: usize = 8;
const LIST_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];

/// Where the text comes from.
#[derive(Clone, Copy)]
pub struct InputFile<'a> {
    pub file: &'a Arc<str>,
    /// For objects that name none.
    pub namespace: &'a str,
}

#[derive(Default)]
pub struct Parsed {
    pub objects: Vec<Object>,
    pub unreadable: Vec<Unreadable>,
    pub passed_over: Vec<PassedOver>,
    /// It has something of Kubernetes, if only an empty List.
    pub is_kubernetes: bool,
}

/// Reads a stream of JSON as that, since YAML has no such streams, and all else as YAML.
pub fn read(input: InputFile, part: &Part, budget: &mut AliasBudget) -> Parsed {
    let mut parsed = read_objects(input, part, budget);
    if let Some(template) = origin::of_document(part.text) {
        for object in &mut parsed.objects {
            object.origin.get_or_insert_with(|| template.into());
        }
    }
    parsed
}

fn read_objects(input: InputFile, part: &Part, budget: &mut AliasBudget) -> Parsed {
    let starts_as_json = part.text.trim_start().starts_with(['{', '[']);
    let (values, errors) = if starts_as_json { json::values(part.text) } else { Default::default() };
    if starts_as_json && errors.is_empty() {
        return Reader::new(input, part.text, part.first_line).read(&values, &[]);
    }
    match yaml::to_json(part.text, budget) {
        Ok(json) => {
            let (values, errors) = json::values(&json);
            Reader::new(input, &json, part.first_line).read(&values, &errors)
        }
        Err(_) if starts_as_json && !budget.is_exceeded => {
            Reader::new(input, part.text, part.first_line).read(&values, &errors)
        }
        Err(error) => Reader::new(input, part.text, part.first_line).read(&[], &[error]),
    }
}

/// An `apiVersion` and a `kind`. The items of a `SecretList` have none of their own.
#[derive(Clone, Copy, Default)]
struct Type<'a> {
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
}

struct Reader<'a> {
    input: InputFile<'a>,
    parsed: Parsed,
    lines: LineCounter<'a>,
    first_line: usize,
    /// The line of the value that is being read.
    line: usize,
    /// The API server sends only what has been filled in.
    is_in_request: bool,
}

impl<'a> Reader<'a> {
    fn new(input: InputFile<'a>, json: &'a str, first_line: usize) -> Self {
        let lines = LineCounter::new(json, first_line);
        Self { input, parsed: Parsed::default(), lines, first_line, line: first_line, is_in_request: false }
    }

    fn read(mut self, values: &[&RawValue], errors: &[SyntaxError]) -> Parsed {
        for value in values {
            self.value(value, Type::default(), 0);
        }
        for error in errors {
            self.line = self.first_line + error.line.saturating_sub(1);
            self.unreadable(error.problem);
        }
        self.parsed
    }

    fn unreadable(&mut self, problem: &str) {
        let file = self.input.file.to_string();
        self.parsed.unreadable.push(Unreadable { file, line: self.line, problem: problem.into() });
    }

    fn pass_over(&mut self, reason: Reason) {
        self.parsed.passed_over.push(PassedOver { reason, file: self.input.file.clone(), line: self.line });
    }

    fn value(&mut self, value: &RawValue, inherited: Type, depth: usize) {
        let json = value.get();
        self.line = self.lines.of(json);
        if depth > DEEPEST_LIST {
            self.unreadable("has Lists nested too deeply");
        } else if let Some(map) = Map::parse(json) {
            self.map(json, &map, inherited, depth);
        } else if let Some(items) = json::items(json) {
            // `jq .items` prints this for an empty List.
            self.parsed.is_kubernetes |= items.is_empty();
            self.items(&items, Type::default(), depth);
        } else if json.contains("apiVersion") {
            self.unreadable("has an object inside plain text; remove any prompt or quotes around it");
        } else if json != "null" {
            self.pass_over(Reason::NotAnObject);
        }
    }

    fn items(&mut self, items: &[&RawValue], inherited: Type, depth: usize) {
        for item in items {
            self.value(item, inherited, depth + 1);
        }
    }

    fn map(&mut self, json: &str, map: &Map, inherited: Type, depth: usize) {
        if sops::is_sops(map) && sops::hides_identity(map) {
            self.parsed.is_kubernetes = true;
            return self.pass_over(Reason::Sops);
        }
        let (api_version, kind) = (map.text("apiVersion"), map.text("kind"));
        let api_version = api_version.as_deref().or(inherited.api_version);
        let kind = kind.as_deref().or(inherited.kind);
        let items = map.value("items").and_then(|items| json::items(items.get()));
        let request = map.map("request");
        match (kind, items) {
            (_, Some(items)) => self.list(json, map, Type { api_version, kind }, &items, depth),
            (Some(kind @ "Template"), None) if map.has("objects") => {
                let objects = map.value("objects").and_then(|objects| json::items(objects.get()));
                self.wrapper(json, map, api_version, kind, "objects");
                self.items(&objects.unwrap_or_default(), Type::default(), depth);
            }
            (Some("List" | "SecretList"), None) => {
                self.parsed.is_kubernetes = true;
                // Go prints an empty list as null.
                if map.member("items").is_none_or(|items| items.value.get() != "null") {
                    self.unreadable("has a List whose items are not a list; is `items:` or a `- ` missing?");
                }
            }
            (Some("AdmissionReview") | None, _) if request.has("object") || request.has("operation") => {
                self.review(&request);
            }
            (Some(kind), _) => {
                let object = self.object(json, map, api_version, kind, None);
                self.parsed.objects.extend(object);
            }
            (None, _) => self.map_without_kind(map, depth),
        }
    }

    /// kubectl takes whatever has `items` for a List.
    fn list(&mut self, json: &str, map: &Map, own: Type, items: &[&RawValue], depth: usize) {
        let mut inherited = Type::default();
        if let Some(kind) = own.kind {
            self.parsed.is_kubernetes |= own.api_version.is_some() || kind == "List";
            if let Some(item_kind) = kind.strip_suffix("List").filter(|item_kind| !item_kind.is_empty()) {
                inherited = Type { kind: Some(item_kind), ..own };
            }
            // Neither a stray `items` nor a kind that ends in `List` may hide the rest of an object.
            let has_content = map.0.iter().any(|member| !LIST_FIELDS.contains(&&*member.name()));
            if has_content || kind != "List" && map.map("metadata").text("name").is_some() {
                self.wrapper(json, map, own.api_version, kind, "items");
            }
        }
        self.items(items, inherited, depth);
    }

    /// An object with others in one field. Those are judged by themselves, and so are left out of it.
    fn wrapper(&mut self, json: &str, map: &Map, api_version: Option<&str>, kind: &str, field: &str) {
        let Some(mut object) = self.object(json, map, api_version, kind, None) else { return };
        let inner = Map::parse(&object.json).and_then(|map| map.value(field)).map(RawValue::get);
        if let Some(inner) = inner.filter(|inner| has_only_objects(inner, 0)) {
            object.json = object.json.replacen(inner, &format!("[{}]", "\n".repeat(newlines(inner))), 1);
        }
        self.parsed.objects.push(object);
    }

    fn map_without_kind(&mut self, map: &Map, depth: usize) {
        // One of these alone is common in other files, such as a chart's values.
        let signs = [map.has("apiVersion"), map.has("metadata"), map.has("data") || map.has("stringData")];
        match map.value("object") {
            // kwctl takes a request without its review.
            Some(_) if map.has("kind") || map.has("operation") => self.review(map),
            Some(watched) if map.has("type") => self.value(watched, Type::default(), depth + 1),
            // Jsonnet and Tanka print objects under names of their own.
            _ if !map.0.is_empty()
                && map.0.iter().all(|member| has_only_objects(member.value.get(), depth)) =>
            {
                let values: Vec<_> = map.0.iter().map(|member| member.value).collect();
                self.items(&values, Type::default(), depth);
            }
            // A file cut short loses `kind`, which kubectl prints after `data` and `items`.
            _ if signs.iter().filter(|sign| **sign).count() >= 2 => {
                self.unreadable("has an object with no kind; is the file cut short?");
            }
            _ => self.pass_over(Reason::NotAnObject),
        }
    }

    /// As in the module, the request says what kind its object is.
    fn review(&mut self, request: &Map) {
        self.parsed.is_kubernetes = true;
        let Some(json) = request.value("object").filter(|_| request.text("subResource").is_none()) else {
            return self.pass_over(Reason::NotAnObject);
        };
        let (map, stated) = (request.map("object"), request.map("kind"));
        let (api_version, kind) = match (stated.text("kind"), map.text("kind")) {
            (Some(kind), _) => {
                let [group, version] = ["group", "version"].map(|part| stated.text(part).unwrap_or_default());
                (Some(if group.is_empty() { version } else { format!("{group}/{version}") }), kind)
            }
            (None, Some(kind)) => (map.text("apiVersion"), kind),
            (None, None) => return self.unreadable("has a request with no kind; add it"),
        };
        let namespace = request.text("namespace");
        self.is_in_request = true;
        let object = self.object(json.get(), &map, api_version.as_deref(), &kind, namespace);
        self.is_in_request = false;
        if let Some(mut object) = object {
            object.old = request.value("oldObject").map(|old| old.get().to_owned());
            object.user = request.map("userInfo").text("username").unwrap_or_default();
            self.parsed.objects.push(object);
        }
    }
}

/// An object, or a map or a list that leads to objects and to nothing else.
fn has_only_objects(json: &str, depth: usize) -> bool {
    let inner = match Map::parse(json) {
        Some(map) if map.has("kind") => {
            return map.has("apiVersion") && (map.has("metadata") || map.has("items"));
        }
        Some(map) => map.0.iter().map(|member| member.value).collect(),
        None => json::items(json).unwrap_or_default(),
    };
    depth < DEEPEST_LIST
        && !inner.is_empty()
        && inner.iter().all(|value| has_only_objects(value.get(), depth + 1))
}
