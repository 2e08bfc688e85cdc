//! What the page calls. Answers are JSON, and `core.d.ts` gives their shape.

use pki_contract_offline::{self as offline, Manifests, Policy};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

/// Checks the manifests at `now`, in Unix seconds.
#[wasm_bindgen]
pub fn audit(text: String, settings: &str, namespace: &str, now: f64) -> String {
    let policy = match Policy::new(settings.as_bytes()) {
        Ok(policy) => policy,
        Err(error) => {
            return json!({"settingsError": error, "unreadable": [], "checked": [], "inventory": []})
                .to_string();
        }
    };
    let mut manifests = Manifests::new(namespace);
    manifests.read("manifests", text.into_bytes());
    let (checked, inventory) = (policy.check(&manifests, now as i64, &|| {}), policy.inventory(&manifests).0);
    json!({"unreadable": manifests.unreadable, "checked": checked, "inventory": inventory}).to_string()
}

/// A file's text, in whichever encoding it was saved.
#[wasm_bindgen]
pub fn decode(bytes: &[u8]) -> Option<String> {
    offline::decode(bytes)
}
