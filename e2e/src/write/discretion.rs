//! The check that an answer quotes no value of the new object or of the old one.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::objects::Edit;
use crate::pki::b64;

/// No message has a word this long in common with a value by chance.
const LONG_WORD: usize = 14;
/// No message has this at all.
const MARKER: &str = "zq7xj";

/// `ask` answers another request under the same settings.
pub fn check(request: &Value, response: &Value, ask: impl Fn(&Value) -> Value) {
    let said = spoken(response);
    let mut public = request.clone();
    let mut values = Vec::new();
    for object in ["object", "oldObject"] {
        for section in ["data", "stringData", "binaryData"] {
            let is_base64 =
                section == "binaryData" || section == "data" && request["kind"]["kind"] != "ConfigMap";
            let fields = public.pointer_mut(&format!("/{object}/{section}")).and_then(Value::as_object_mut);
            for (name, value) in fields.into_iter().flatten() {
                if let Value::String(text) = value.take() {
                    values.push(([object, section], name.clone(), is_base64, text));
                }
            }
        }
    }
    let public = public.to_string();
    // A pin is public, and a certificate may hold the same digest as its key identifier.
    let unpinned =
        said.split("sha256:").enumerate().map(|(at, part)| part.get(at.min(1) * 44..).unwrap_or_default());
    let words = unpinned.flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()));
    let long_words: Vec<_> = words.filter(|word| word.len() >= LONG_WORD && !public.contains(word)).collect();
    for ([object, section], name, is_base64, written) in values {
        let decoded = BASE64_STANDARD.decode(&written).unwrap_or_default();
        for text in [written.trim(), String::from_utf8_lossy(&decoded).trim()] {
            let mut is_quoted = long_words.iter().any(|word| text.contains(word));
            // A short value may be a word of the message. It is quoted if the message follows a change of it.
            if !text.is_empty() && said.contains(text) {
                let marker = if is_base64 { b64(MARKER) } else { MARKER.into() };
                let again = spoken(&ask(&request.clone().set(&[object, section, &name], &*marker)));
                is_quoted |= again.contains(MARKER) || again.contains(&marker);
            }
            assert!(!is_quoted, "{object}.{section}.{name} is quoted: {said}");
        }
    }
}

/// All of an answer but the object that it returns.
fn spoken(response: &Value) -> String {
    response.clone().with("/mutated_object", Value::Null).to_string()
}
