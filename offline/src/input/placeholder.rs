//! Values that a tool fills in before the cluster sees them: Flux's and envsubst's `${NAME}`, OpenShift's
//! `${{NAME}}`, Kustomize's `$(NAME)`, and argocd-vault-plugin's `<path:...>`.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::material::Budget;
use pki_contract::internals::material::scan::scan_one;
use pki_contract::internals::resource::{FieldPath, Step};
use regex::Regex;

use super::json::{self, Map};

static PLACEHOLDER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$\{\{?[A-Za-z_][^}]*\}|\$\([A-Z_][A-Z0-9_]*\)|<path:[^>]+>").ok());
static PLAIN_VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\$\{[A-Za-z0-9_]+\}").ok());

/// No rule reads deeper.
const DEEPEST: usize = 16;
/// A shell or the kubelet fills these in, so they reach the cluster as they are.
const FILLED_AT_RUN_TIME: [&str; 3] = ["args", "command", "value"];
/// A text here would make the whole object malformed, and so hide its other fields.
const NOT_FREE_TEXT: [&str; 14] = [
    "algorithm",
    "caBundle",
    "defaultMode",
    "duration",
    "encoding",
    "immutable",
    "isCA",
    "optional",
    "port",
    "renewBefore",
    "renewBeforePercentage",
    "revisionHistoryLimit",
    "rotationPolicy",
    "size",
];

fn is_in(text: &str) -> bool {
    PLACEHOLDER.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// A name as it may be once its variables have values.
pub fn filled(name: &str) -> String {
    PLAIN_VARIABLE.as_ref().map_or(name.into(), |pattern| pattern.replace_all(name, "x").into_owned())
}

/// The fields that hold a placeholder, and the object without those of them that could not be parsed.
pub fn take_out(object: &str, kind: &str) -> Option<(Vec<FieldPath>, String)> {
    if !is_in(object) {
        return None;
    }
    let meta = Map::parse(object)?.map("metadata");
    let is_disabled = |part| {
        meta.map(part).text("kustomize.toolkit.fluxcd.io/substitute").is_some_and(|text| text == "disabled")
    };
    // What a cluster has stored means what it says.
    if meta.has("uid") || is_disabled("labels") || is_disabled("annotations") {
        return None;
    }
    let mut texts = Vec::new();
    collect(object, &FieldPath::default(), &mut texts);
    let (mut fields, mut rewritten, mut copied) = (Vec::new(), String::new(), 0);
    for (field, json) in texts {
        let text: String = serde_json::from_str(json).unwrap_or_default();
        let replacement = match field.steps() {
            _ if !is_in(&text) || may_hold_a_key(&text) => continue,
            [Step::Key(section), _] if is_data(section) && kind == "Secret" => "\"\"",
            // A script or a configuration file has variables of its own.
            _ if text.trim_end().contains('\n') => continue,
            [Step::Key(section), _] if section == "binaryData" && BASE64_STANDARD.decode(&text).is_err() => {
                "\"\""
            }
            [Step::Key(section), _] if is_data(section) => json,
            [.., Step::Key(key)] if NOT_FREE_TEXT.contains(&&**key) => "null",
            _ => json,
        };
        let start = json.as_ptr().addr() - object.as_ptr().addr();
        rewritten.extend([object.get(copied..start)?, replacement]);
        copied = start + json.len();
        fields.push(field);
    }
    (!fields.is_empty()).then_some((fields, rewritten + object.get(copied..)?))
}

/// The texts that may have a placeholder, in their order, each as a slice of the JSON.
fn collect<'a>(json: &'a str, path: &FieldPath, texts: &mut Vec<(FieldPath, &'a str)>) {
    if path.steps().len() > DEEPEST || !is_in(json) {
        return;
    }
    if json.starts_with('"') {
        texts.push((path.clone(), json));
    } else if let Some(map) = Map::parse(json) {
        for member in map.0 {
            let name = member.name();
            if path.steps().len() < 2 || !FILLED_AT_RUN_TIME.contains(&&*name) {
                collect(member.value.get(), &path.clone().key(&name), texts);
            }
        }
    } else {
        for (at, item) in json::items(json).unwrap_or_default().into_iter().enumerate() {
            collect(item.get(), &path.clone().index(at), texts);
        }
    }
}

/// A placeholder beside a key must not hide it.
fn may_hold_a_key(text: &str) -> bool {
    let found = scan_one(text.as_bytes(), &Budget::offline());
    found.keys.iter().any(|key| !key.is_bare_header()) || !found.unopened.is_empty()
}

fn is_data(section: &str) -> bool {
    section == "data" || section == "stringData"
}

/// Whether a finding on `field` rests on the value at `placeholder`: it is that value, or the list or the
/// small map that holds it, such as `spec.issuerRef`.
pub fn decides(placeholder: &FieldPath, field: &FieldPath) -> bool {
    match (placeholder.steps(), field.steps()) {
        // The API server folds one section into the other.
        ([Step::Key(own), key], [Step::Key(other), rest @ ..]) if is_data(own) && is_data(other) => {
            rest.first().is_none_or(|other| other == key)
        }
        (own, other) => {
            other.starts_with(own)
                || other.len() > 1 && own.split_last().is_some_and(|(_, parent)| parent == other)
        }
    }
}
