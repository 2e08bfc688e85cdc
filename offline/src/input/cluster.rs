//! Objects that were listed from a cluster, each cut down to what the rules read.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::material::{Budget, scan};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Manifests;
use super::reader::{self, Source};
use super::text::Part;
use super::yaml::Allowance;

/// Stands for a value that no rule needs, such as a password. It is base64 itself.
const WITHHELD: &str = "d2l0aGhlbGQ=";
const LAST_APPLIED: &str = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

/// One answer to a list request.
pub struct Page<'a> {
    /// Stands where a file's name would.
    pub source: &'a str,
    pub api_version: &'a str,
    pub kind: &'a str,
    pub json: &'a str,
}

#[derive(Deserialize)]
struct List<'a> {
    metadata: ListMeta,
    /// It must be there, though Go may print an empty one as null.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct ListMeta {
    #[serde(rename = "continue")]
    next_page: Option<String>,
}

impl Manifests {
    /// Adds the page's objects, and gives the token for the next page if there is one.
    pub fn read_page(&mut self, page: &Page) -> serde_json::Result<Option<String>> {
        let list: List = serde_json::from_str(page.json)?;
        let file = Arc::from(page.source);
        let source = Source { file: &file, namespace: "" };
        let read = |item: &RawValue| {
            let json = essentials(page, item);
            reader::read(source, &Part { first_line: 0, text: &json }, &mut Allowance::default())
        };
        let items: Vec<_> = list.items.unwrap_or_default().into_par_iter().map(read).collect();
        for found in items {
            self.add(found);
        }
        Ok(list.metadata.next_page.filter(|token| !token.is_empty()))
    }
}

/// The item as an object of its own, on one line.
fn essentials(page: &Page, item: &RawValue) -> String {
    // Only an object that nests too deeply to be a `Value` fails here. It stays whole.
    let Ok(mut members) = serde_json::from_str::<serde_json::Map<String, Value>>(item.get()) else {
        return item.get().to_owned();
    };
    members.insert("apiVersion".into(), page.api_version.into());
    members.insert("kind".into(), page.kind.into());
    let mut object = Value::Object(members);
    remove(&mut object, "/metadata", "managedFields");
    match page.kind {
        "Secret" => withhold_other_values(&mut object),
        "CustomResourceDefinition" => remove(&mut object, "/spec", "versions"),
        _ => {}
    }
    object.to_string()
}

fn remove(object: &mut Value, parent: &str, name: &str) {
    if let Some(Value::Object(members)) = object.pointer_mut(parent) {
        members.remove(name);
    }
}

/// Passwords, tokens and Helm's releases do not outlive their page.
fn withhold_other_values(secret: &mut Value) {
    if let Some(Value::Object(data)) = secret.get_mut("data") {
        for (key, value) in data {
            // The rules say what is wrong with these even when they hold nothing that can be parsed.
            let is_named_as_pki = [".crt", ".key", ".pem"].iter().any(|ending| key.ends_with(ending));
            let bytes = value.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
            if !is_named_as_pki && bytes.is_some_and(|bytes| !is_needed(&bytes)) {
                *value = WITHHELD.into();
            }
        }
    }
    if let Some(copy) = secret.pointer_mut(LAST_APPLIED)
        && copy.as_str().is_some_and(|text| !is_needed(text.as_bytes()))
    {
        *copy = WITHHELD.into();
    }
}

fn is_needed(value: &[u8]) -> bool {
    if value.trim_ascii().is_empty() || memchr::memmem::find(value, b"-----BEGIN").is_some() {
        return true;
    }
    let found = scan::scan_one(value, &Budget::default());
    !(found.keys.is_empty() && found.certificates.is_empty() && found.unopened.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_password_is_not_kept_and_a_key_is() {
        let key = BASE64_STANDARD.encode(format!("AGE-SECRET-KEY-1{}", "Q".repeat(58)));
        let data = json!({"password": BASE64_STANDARD.encode("hunter2"), "empty": "", "age": key});
        let secret = json!({"metadata": {"name": "a", "namespace": "b", "managedFields": []}, "data": data});
        let json = json!({"metadata": {"continue": "next"}, "items": [secret]}).to_string();
        let mut manifests = Manifests::default();
        let next = manifests.read_page(&Page { source: "c", api_version: "v1", kind: "Secret", json: &json });
        assert_eq!(next.unwrap().as_deref(), Some("next"));
        assert_eq!(
            serde_json::from_str::<Value>(&manifests.documents[0].json).unwrap(),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "b"},
                "data": {"password": WITHHELD, "empty": "", "age": key}})
        );
    }
}
