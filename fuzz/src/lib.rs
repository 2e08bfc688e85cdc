//! What every target checks, beside the absence of a panic.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const NOW: i64 = 1_800_000_000;
/// Shorter matches happen by chance, with the words of a message.
const QUOTE: usize = 24;

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

fn has(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window == part)
}

/// Validates the payload. The answer must be JSON, and quote nothing that only the data holds.
pub fn validate(payload: &[u8]) -> Value {
    let mut answer: Value =
        serde_json::from_slice(&pki_contract::validate(payload, NOW)).expect("the answer is JSON");
    answer.as_object_mut().expect("the answer is a map").remove("mutated_object");
    let Ok(mut rest) = serde_json::from_slice::<Value>(payload) else { return answer };
    let mut values = Vec::new();
    for pointer in ["/request/object/data", "/request/object/stringData", "/request/oldObject/data"] {
        for value in rest
            .pointer_mut(pointer)
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|data| data.values_mut())
        {
            let text = value.take().as_str().unwrap_or_default().to_owned();
            values.extend([BASE64_STANDARD.decode(&text).unwrap_or_default(), text.into()]);
        }
    }
    let (said, public) = (format!("{} {}", answer["message"], answer["warnings"]), rest.to_string());
    for value in &values {
        let mut quotes = said.as_bytes().windows(QUOTE).filter(|quote| has(value, quote));
        assert!(quotes.all(|quote| has(public.as_bytes(), quote)), "the answer quotes a value");
    }
    answer
}

pub fn validate_secret(name: &str, data: Value) -> Value {
    let object = json!({"metadata": {"name": name, "namespace": "tenant-a"}, "data": data});
    validate(
        json!({"request": {"kind": {"kind": "Secret"}, "operation": "CREATE", "object": object}})
            .to_string()
            .as_bytes(),
    )
}
