//! Objects that were listed from a cluster, each cut down to what the rules read.

use std::sync::Arc;
use std::{fmt, io, mem};

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::material::Budget;
use pki_contract::internals::material::scan::{Contents, scan_one};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::reader::{self, InputFile, Parsed};
use super::text::Part;
use super::yaml::AliasBudget;
use super::{Manifests, helm_release};

/// A page can have hundreds of MiB, so its items are cut down whenever they add up to this.
const BATCH: usize = 4 << 20;
/// Stands for a value that no rule needs, such as a password. It is base64 itself.
const WITHHELD: &str = "d2l0aGhlbGQ=";
const LAST_APPLIED: &str = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

/// A request for all objects of one kind.
pub struct Listing<'a> {
    /// Stands where a file's name would.
    pub source: &'a Arc<str>,
    pub api_version: &'a str,
    pub kind: &'a str,
}

/// One answer to it.
pub struct Page {
    /// The token for the next page.
    pub next: Option<String>,
    items: Vec<Parsed>,
}

impl Manifests {
    pub fn add_page(&mut self, page: Page) {
        page.items.into_iter().for_each(|item| self.add(item));
    }
}

impl Listing<'_> {
    pub fn read_page(&self, answer: impl io::Read) -> serde_json::Result<Page> {
        let mut deserializer = serde_json::Deserializer::from_reader(answer);
        let page = de::Deserializer::deserialize_map(&mut deserializer, self)?;
        deserializer.end().map(|()| page)
    }

    fn read_items(&self, batch: Vec<Box<RawValue>>) -> Vec<Parsed> {
        let read = |item: Box<RawValue>| {
            let part = Part { first_line: 0, text: &essentials(self, &item) };
            reader::read(InputFile { file: self.source, namespace: "" }, &part, &mut AliasBudget::default())
        };
        batch.into_par_iter().map(read).collect()
    }
}

#[derive(Deserialize)]
struct ListMeta {
    #[serde(rename = "continue")]
    next: Option<String>,
}

impl<'de> Visitor<'de> for &Listing<'_> {
    type Value = Page;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a List")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Page, A::Error> {
        let (mut next, mut items) = (None, None);
        while let Some(name) = members.next_key::<String>()? {
            match &*name {
                "metadata" => next = members.next_value::<ListMeta>()?.next.filter(|token| !token.is_empty()),
                "items" => items = Some(members.next_value_seed(Items(self))?),
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(Page { next, items: items.ok_or_else(|| de::Error::missing_field("items"))? })
    }
}

struct Items<'a>(&'a Listing<'a>);

impl<'de> DeserializeSeed<'de> for Items<'_> {
    type Value = Vec<Parsed>;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Parsed>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Items<'_> {
    type Value = Vec<Parsed>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    /// Go may print an empty list as null.
    fn visit_unit<E>(self) -> Result<Vec<Parsed>, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Parsed>, A::Error> {
        let (mut parsed, mut batch, mut size) = (Vec::new(), Vec::new(), 0);
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            size += item.get().len();
            batch.push(item);
            if size >= BATCH {
                parsed.extend(self.0.read_items(mem::take(&mut batch)));
                size = 0;
            }
        }
        parsed.extend(self.0.read_items(batch));
        Ok(parsed)
    }
}

/// The item as an object of its own, on one line.
fn essentials(listing: &Listing, item: &RawValue) -> String {
    // Only an object that nests too deeply to be a `Value` fails here. It stays whole.
    let Ok(mut members) = serde_json::from_str::<serde_json::Map<String, Value>>(item.get()) else {
        return item.get().to_owned();
    };
    members.insert("apiVersion".into(), listing.api_version.into());
    members.insert("kind".into(), listing.kind.into());
    let mut object = Value::Object(members);
    remove(&mut object, "/metadata", "managedFields");
    match listing.kind {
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
    let is_release = secret.get("type").is_some_and(|kind| kind == helm_release::SECRET_TYPE);
    for (key, value) in secret.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
        // The rules say what is wrong with these even when they hold nothing that can be parsed.
        let is_named_as_pki = [".crt", ".key", ".pem"].iter().any(|ending| key.ends_with(ending));
        let bytes =
            value.as_str().filter(|_| !is_named_as_pki).and_then(|text| BASE64_STANDARD.decode(text).ok());
        let Some(bytes) = bytes else { continue };
        let found = scan_one(&bytes, &Budget::offline());
        if !is_needed(&bytes, &found) {
            *value = WITHHELD.into();
        } else if is_release && let Some(excerpt) = helm_release::excerpt(&bytes, &found) {
            *value = BASE64_STANDARD.encode(excerpt).into();
        }
    }
    if let Some(copy) = secret.pointer_mut(LAST_APPLIED)
        && let Some(text) = copy.as_str().map(str::as_bytes)
        && !is_needed(text, &scan_one(text, &Budget::offline()))
    {
        *copy = WITHHELD.into();
    }
}

fn is_needed(value: &[u8], found: &Contents) -> bool {
    let is_broken = value.trim_ascii().is_empty() || memchr::memmem::find(value, b"-----BEGIN").is_some();
    is_broken || !(found.keys.is_empty() && found.certificates.is_empty() && found.unopened.is_empty())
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
        let page = Listing { source: &"c".into(), api_version: "v1", kind: "Secret" }
            .read_page(json.as_bytes())
            .unwrap();
        assert_eq!(page.next.as_deref(), Some("next"));
        manifests.add_page(page);
        assert_eq!(
            serde_json::from_str::<Value>(&manifests.documents[0].json).unwrap(),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "b"},
                "data": {"password": WITHHELD, "empty": "", "age": key}})
        );
    }
}
