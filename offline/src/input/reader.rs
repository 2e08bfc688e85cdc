//! The objects in a file: alone, in Lists, in admission requests and in watch events.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::value::RawValue;

use super::text::{newlines, split, values};
use super::{Object, Place, Unreadable, yaml};
use pki_contract::internals::resource::Kind;
use pki_contract::internals::resource::json::Members;

/// Lists within Lists are rare, and each level is read once more.
const DEEPEST_LIST: usize = 8;

#[derive(Default)]
pub struct Found {
    pub objects: Vec<Object>,
    pub unreadable: Vec<Unreadable>,
}

pub fn read(file: &Arc<str>, text: &str, namespace: &str) -> Vec<Found> {
    let read = |(line, part)| Reader { found: Found::default(), namespace, file, line, rest: "" }.read(part);
    split(text).into_par_iter().map(read).collect()
}

/// A JSON object's members. Other kinds may have anything under any name, so nothing is demanded.
#[derive(Default)]
struct Lenient<'a>(Vec<(pki_contract::internals::resource::Str<'a>, &'a RawValue)>);

impl<'a> Lenient<'a> {
    fn new(raw: Option<&'a RawValue>) -> Self {
        raw.and_then(|raw| serde_json::from_str::<Members<_>>(raw.get()).ok())
            .map(|members| Self(members.0))
            .unwrap_or_default()
    }

    fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.0
            .iter()
            .rfind(|(known, _)| &**known == name)
            .map(|(_, raw)| *raw)
            .filter(|raw| raw.get() != "null")
    }

    fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.raw(name)?.get()).ok().filter(|text: &String| !text.is_empty())
    }

    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.raw(name).is_some())
    }

    /// One of these parts alone is common in other files, such as a chart's values.
    fn resembles_a_manifest(&self) -> bool {
        let parts: [&[&str]; 3] = [&["apiVersion"], &["metadata"], &["data", "stringData"]];
        parts.into_iter().filter(|names| self.has_any(names)).count() >= 2
    }
}

struct Reader<'a> {
    found: Found,
    namespace: &'a str,
    file: &'a Arc<str>,
    /// The line on which `rest` starts.
    line: usize,
    rest: &'a str,
}

impl Reader<'_> {
    fn read(self, part: &str) -> Found {
        let looks_like_json = part.trim_start().starts_with(['{', '[']);
        let (mut json, (mut found, mut broken)) =
            (part, if looks_like_json { values(part) } else { Default::default() });
        let converted = (!looks_like_json || !broken.is_empty()).then(|| yaml::to_json(part));
        match &converted {
            Some(Ok(converted)) => (json, (found, broken)) = (converted, values(converted)),
            Some(Err(error)) if broken.is_empty() => broken.push(*error),
            _ => {}
        }
        let first_line = self.line;
        let mut reader = Reader { rest: json, ..self };
        found.into_iter().for_each(|value| reader.value(value, (None, None), 0));
        for (line, problem) in broken {
            reader.unreadable(first_line + line.saturating_sub(1), problem);
        }
        reader.found
    }

    fn unreadable(&mut self, line: usize, problem: &'static str) {
        self.found.unreadable.push(Unreadable { file: self.file.to_string(), line, problem: problem.into() });
    }

    fn advance_to(&mut self, value: &RawValue) {
        let offset = value.get().as_ptr().addr().wrapping_sub(self.rest.as_ptr().addr());
        if let Some((passed, rest)) = self.rest.split_at_checked(offset) {
            (self.line, self.rest) = (self.line + newlines(passed), rest);
        }
    }

    /// The items of a `SecretList` inherit its version and kind.
    fn value(&mut self, value: &RawValue, inherited: (Option<&str>, Option<&str>), depth: usize) {
        self.advance_to(value);
        let object = Lenient::new(Some(value));
        let (version, kind) = (object.text("apiVersion"), object.text("kind"));
        let (version, kind) = (version.as_deref().or(inherited.0), kind.as_deref().or(inherited.1));
        let items = if value.get().starts_with('[') {
            Some(value)
        } else {
            object.raw("items").filter(|_| kind.is_none_or(|kind| kind.ends_with("List")))
        };
        if depth > DEEPEST_LIST {
            return self.unreadable(self.line, "has Lists nested too deeply");
        }
        if let Some(items) = items.and_then(|items| serde_json::from_str::<Vec<&RawValue>>(items.get()).ok())
        {
            let kind = kind.and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
            return items
                .into_iter()
                .for_each(|item| self.value(item, (version.filter(|_| kind.is_some()), kind), depth + 1));
        }
        let request = Lenient::new(object.raw("request"));
        match (kind, object.raw("object")) {
            (Some("AdmissionReview") | None, _) if request.raw("object").is_some() => self.review(&request),
            (Some("List" | "SecretList"), _) if items.is_some() => {
                self.unreadable(self.line, "has a List whose items are not a list; is a `- ` missing?");
            }
            (Some(kind), _) => drop(self.object(value, &object, version, kind, None)),
            // kwctl takes a request without its review.
            (None, Some(_)) if object.has_any(&["kind", "operation"]) => self.review(&object),
            (None, Some(watched)) if object.has_any(&["type"]) => {
                self.value(watched, (None, None), depth + 1)
            }
            // A file cut short loses `kind`, which kubectl prints after `data` and `items`.
            (None, _) if object.resembles_a_manifest() => {
                self.unreadable(self.line, "has an object with no kind; is the file cut short?");
            }
            (None, _) => {}
        }
    }

    /// As in the module, the request says what kind its object is.
    fn review(&mut self, request: &Lenient) {
        let Some(raw) = request.raw("object").filter(|_| request.text("subResource").is_none()) else {
            return;
        };
        let (object, stated) = (Lenient::new(Some(raw)), Lenient::new(request.raw("kind")));
        let (version, kind) = match (stated.text("kind"), object.text("kind")) {
            (Some(kind), _) => (Some(stated.text("group").unwrap_or_default() + "/"), kind),
            (None, Some(kind)) => (object.text("apiVersion"), kind),
            (None, None) => return self.unreadable(self.line, "has a request with no kind; add it"),
        };
        if let Some(document) =
            self.object(raw, &object, version.as_deref(), &kind, request.text("namespace"))
        {
            document.old = request.raw("oldObject").map(|old| old.get().to_owned());
            document.user = Lenient::new(request.raw("userInfo")).text("username").unwrap_or_default();
        }
    }

    fn object(
        &mut self,
        raw: &RawValue,
        object: &Lenient,
        version: Option<&str>,
        kind: &str,
        namespace: Option<String>,
    ) -> Option<&mut Object> {
        let group = version.and_then(|version| version.split_once('/')).map_or("", |(group, _)| group);
        let row = Kind::find(group, kind);
        if row.is_none() {
            // The API server would refuse these, and passing over one would look like a clean result.
            let known =
                Kind::NAMES.iter().chain(&["AdmissionReview"]).find(|known| known.eq_ignore_ascii_case(kind));
            let is_word = kind.bytes().all(|byte| byte.is_ascii_alphanumeric());
            match (version, known) {
                (None, Some(_)) => self.unreadable(self.line, "has an object with no apiVersion; add it"),
                (Some(_), _) if !is_word || known.is_some_and(|known| *known != kind) => {
                    self.unreadable(
                        self.line,
                        "has an object with a misspelt kind; mind its case and any stray character",
                    );
                }
                // Another project's kind of the same name has a dot in its group.
                (Some(_), Some(_)) if !group.contains('.') => {
                    self.unreadable(self.line, "has an object whose apiVersion is not its kind's; mend it");
                }
                _ => {}
            }
        }
        let meta = Lenient::new(object.raw("metadata"));
        let namespace = meta.text("namespace").or(namespace);
        let names_namespace = namespace.is_some();
        let namespace = if row.map_or(names_namespace, Kind::is_namespaced) {
            namespace.unwrap_or_else(|| self.namespace.into())
        } else {
            String::new()
        };
        let name = meta.text("name").or_else(|| meta.text("generateName")).unwrap_or_default();
        let place = Place { kind: kind.into(), namespace, name, file: self.file.clone(), line: self.line };
        self.found.objects.push(Object {
            place,
            api_version: version.unwrap_or_default().into(),
            kind: row,
            json: raw.get().into(),
            names_namespace,
            old: None,
            user: String::new(),
        });
        self.found.objects.last_mut()
    }
}
