//! Asks the core, and checks what must hold of every answer.

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::resource::{Cluster, Freshness, Lookup, Miss};
use pki_contract::internals::verdict::wire;
use serde_json::Value;

const NOW: i64 = 1_800_000_000;
/// Shorter matches happen by chance, with the words of a message.
const QUOTE: usize = 24;
/// The length of a SHA-256 digest in base64.
const PIN: usize = 44;

/// Answers every look-up with the payload's member `lookedUp`, which the fuzzer so changes too.
struct OneObject(Option<String>);

impl Cluster for OneObject {
    fn get(&self, _: &Lookup, _: &str, _: &str, _: Freshness) -> Result<String, Miss> {
        self.0.clone().ok_or(Miss::NotFound)
    }

    fn list(&self, _: &Lookup, _: &'static str, _: &str) -> Result<Vec<String>, Miss> {
        Ok(self.0.iter().cloned().collect())
    }
}

/// The answer must be JSON, and quote nothing that only an object's data holds.
pub fn answer(payload: &[u8]) -> Value {
    let mut parsed: Value = serde_json::from_slice(payload).unwrap_or_default();
    let cluster = OneObject(parsed.get("lookedUp").map(Value::to_string));
    let answer: Value =
        serde_json::from_slice(&wire::validate(payload, NOW, Some(&cluster))).expect("the answer is JSON");

    let values = take_data(&mut parsed);
    let public = parsed.to_string();
    let said = format!("{} {}", answer["message"], answer["warnings"]);
    // A pin is public, and a certificate may hold the same digest as its key identifier.
    let words = said.split("sha256:").enumerate().filter_map(|(at, part)| part.get(PIN * at.min(1)..));
    for quote in words.flat_map(|words| words.as_bytes().windows(QUOTE)) {
        let is_from_data = values.iter().any(|value| contains(value, quote));
        assert!(!is_from_data || contains(public.as_bytes(), quote), "the answer quotes a value");
    }
    answer
}

/// Takes the data values out of the payload, and returns each both as written and decoded.
fn take_data(payload: &mut Value) -> Vec<Vec<u8>> {
    let mut values = Vec::new();
    let sections = |object| ["data", "stringData", "binaryData"].map(|section| format!("{object}/{section}"));
    for pointer in ["/request/object", "/request/oldObject", "/lookedUp"].map(sections).as_flattened() {
        let Some(Value::Object(data)) = payload.pointer_mut(pointer) else { continue };
        for value in data.values_mut() {
            if let Value::String(text) = value.take() {
                values.push(BASE64_STANDARD.decode(&text).unwrap_or_default());
                values.push(text.into_bytes());
            }
        }
    }
    values
}

fn contains(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window == part)
}
