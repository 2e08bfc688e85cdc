//! Searches one object, of any kind, for keys and certificates.

use pki_contract::internals::material::scan::{Contents, scan, scan_one};
use pki_contract::internals::material::{Budget, Certificate, Pin};
use pki_contract::internals::resource::{Data, FieldPath, Kind, Resource};
use serde_json::Value;

use super::Marks;
use crate::Object;
use crate::input::LAST_APPLIED;
use crate::input::json::Map;

/// The search finds nothing in a shorter text.
const SHORTEST_KEY: usize = 16;
/// The base64 of the shortest whole key, an Ed25519 one. It spares names and dates a search each.
const SHORTEST_STRAY: usize = 64;

/// Whether this field of a Secret is one that the API server keeps, and so one that admission searches.
pub fn is_searched_at_admission(field: &FieldPath) -> bool {
    ["data", "stringData", "metadata.annotations"]
        .iter()
        .any(|known| field.steps().starts_with(FieldPath::new(known).steps()))
}

/// What one object holds, before it is joined with the others.
pub struct Found<'a> {
    pub object: &'a Object,
    pub keys: Vec<(FieldPath, Option<Pin>)>,
    pub certificates: Vec<(FieldPath, Certificate)>,
    pub unopened: Vec<(FieldPath, &'static str)>,
    pub marks: Marks,
}

impl<'a> Found<'a> {
    fn nothing(object: &'a Object) -> Self {
        let marks = Marks::default();
        Self { object, keys: Vec::new(), certificates: Vec::new(), unopened: Vec::new(), marks }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.certificates.is_empty() && self.unopened.is_empty()
    }

    /// A Secret or a ConfigMap. What the rules have searched already is not searched again.
    pub fn in_data(object: &'a Object, resource: &Resource, data: &Data) -> Self {
        let mut found = Self::nothing(object);
        found.add(data.contents(), |at| data.fields.get(at).map(FieldPath::from));
        let annotations = &resource.meta.annotations;
        let names: Vec<&str> = annotations.iter().map(|(name, _)| name).collect();
        found.add(data.annotation_contents(annotations), |at| Some(FieldPath::annotation(names.get(at)?)));
        found.add_strays();
        found
    }

    /// Kubernetes drops a field that is misspelt or wrongly indented, but the file still has its keys.
    fn add_strays(&mut self) {
        let top = Map::parse(&self.object.json).unwrap_or_default();
        let data: &[&str] = match self.object.kind {
            Some(Kind::Secret) => &["data", "stringData", "metadata"],
            _ => &["data", "binaryData", "metadata"],
        };
        let levels = [
            (FieldPath::default(), &top, data),
            (FieldPath::new("metadata"), &top.map("metadata"), &["annotations", "managedFields"]),
        ];
        for (parent, map, read) in levels {
            for member in map.0.iter().filter(|member| member.value.get().len() >= SHORTEST_STRAY) {
                let name = member.name();
                if !read.contains(&name.as_str()) {
                    let mut contents = scan_one(member.value.get().as_bytes(), &Budget::offline());
                    contents.certificates.clear();
                    self.add(&contents, |_| Some(parent.clone().key(&name)));
                }
            }
        }
    }

    /// Any other object, text by text, so that each find has the path of its field.
    pub fn in_any(object: &'a Object) -> Self {
        let mut found = Self::nothing(object);
        let parsed = serde_json::from_str::<Value>(&object.json);
        let mut texts = Vec::new();
        if let Ok(value) = &parsed {
            collect_texts(value, &mut Vec::new(), &mut texts);
        }
        let contents = scan(texts.iter().map(|(_, text)| text.as_bytes()).enumerate(), &Budget::offline());
        found.add(&contents, |at| texts.get(at).map(|(steps, _)| path(steps)));
        // A key may span several texts: a JWK written as a map, or PEM as a list of lines.
        let may_span_texts = !contents.keys.is_empty() || object.json.contains("\"kty\"");
        if parsed.is_err() || found.keys.is_empty() && may_span_texts {
            let mut whole = scan_one(object.json.as_bytes(), &Budget::offline());
            whole.certificates.retain(|_| parsed.is_err());
            found.add(&whole, |_| Some("object".into()));
        }
        found
    }

    fn add(&mut self, contents: &Contents, field: impl Fn(usize) -> Option<FieldPath>) {
        let field = |at| field(at).unwrap_or_default();
        for key in contents.keys.iter().filter(|key| !key.is_bare_header()) {
            // A request's budget covers only a few keys. Here each has its own, since all must be known.
            let pin = key.parsed.as_ref().and_then(|key| key.pin(&Budget::offline()));
            self.keys.push((field(key.value), pin));
        }
        let last_applied = FieldPath::annotation(LAST_APPLIED);
        for found in &contents.certificates {
            // That copy may be from before the last renewal, and nothing uses it.
            let field = field(found.value);
            if field != last_applied {
                self.certificates.push((field, found.certificate.clone()));
            }
        }
        self.unopened.extend(contents.unopened.iter().map(|(at, why)| (field(*at), *why)));
    }
}

#[derive(Clone, Copy)]
enum Step<'v> {
    Key(&'v str),
    Index(usize),
}

/// serde_json reads at most 128 levels, which bounds the recursion.
fn collect_texts<'v>(value: &'v Value, steps: &mut Vec<Step<'v>>, texts: &mut Vec<(Vec<Step<'v>>, &'v str)>) {
    let mut descend = |step, inner| {
        steps.push(step);
        collect_texts(inner, steps, texts);
        steps.pop();
    };
    match value {
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                descend(Step::Index(at), item);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                descend(Step::Key(key), member);
            }
        }
        Value::String(text) if text.len() >= SHORTEST_KEY => texts.push((steps.clone(), text)),
        _ => {}
    }
}

fn path(steps: &[Step]) -> FieldPath {
    steps.iter().fold(FieldPath::default(), |path, step| match *step {
        Step::Key(key) => path.key(key),
        Step::Index(at) => path.index(at),
    })
}
