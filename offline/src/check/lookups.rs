//! The input, as the cluster in which the rules look things up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use pki_contract::internals::resource::{Cluster, Freshness, KeyHolders, Kind, Lookup, Miss};
use serde_json::Value;

use crate::Document;

/// The objects of one kind, by their text at one field.
type ByValue = HashMap<String, Vec<String>>;

pub struct InputCluster<'a> {
    documents: &'a [Document],
    objects: HashMap<(Kind, &'a str, &'a str), &'a str>,
    lists: Mutex<HashMap<(Kind, &'static str), Arc<ByValue>>>,
    /// What an absent object means.
    absent: Miss,
}

impl<'a> InputCluster<'a> {
    pub fn new(documents: &'a [Document], absent: Miss) -> Self {
        let objects = documents
            .iter()
            .map(|each| ((each.kind, &*each.place.namespace, &*each.place.name), &*each.json));
        Self { documents, objects: objects.collect(), lists: Mutex::default(), absent }
    }

    fn index(&self, lookup: &Lookup, field: &str) -> ByValue {
        let mut by_value = ByValue::new();
        for document in self.documents.iter().filter(|document| document.kind == lookup.kind) {
            let object: Value = serde_json::from_str(&document.json).unwrap_or_default();
            let value =
                field.split('.').try_fold(&object, |value, key| value.get(key)).and_then(Value::as_str);
            by_value
                .entry(value.unwrap_or_default().into())
                .or_default()
                .push(masked(object, lookup.fields).to_string());
        }
        by_value
    }
}

/// Only the fields that the module would ask the host for.
fn masked(mut value: Value, fields: &[&str]) -> Value {
    if let Value::Object(members) = &mut value
        && !fields.is_empty()
    {
        members.retain(|key, member| {
            let below: Vec<_> = fields
                .iter()
                .filter_map(|field| field.strip_prefix(key.as_str())?.strip_prefix('.'))
                .collect();
            *member = masked(member.take(), &below);
            !below.is_empty() || fields.contains(&key.as_str())
        });
    }
    value
}

impl Cluster for InputCluster<'_> {
    fn get(&self, lookup: &Lookup, namespace: &str, name: &str, _: Freshness) -> Result<String, Miss> {
        let namespace = if lookup.kind.is_namespaced() { namespace } else { "" };
        self.objects.get(&(lookup.kind, namespace, name)).map(|json| (*json).to_owned()).ok_or(self.absent)
    }

    fn list(&self, lookup: &Lookup, field: &'static str, value: &str) -> Result<Vec<String>, Miss> {
        let by_value = {
            let mut lists = self.lists.lock().map_err(|_| Miss::Failed)?;
            Arc::clone(
                lists.entry((lookup.kind, field)).or_insert_with(|| Arc::new(self.index(lookup, field))),
            )
        };
        by_value.get(value).cloned().ok_or(self.absent)
    }
}

/// Only the joins with grants, which need no look-up.
pub struct Joins(pub KeyHolders);

impl Cluster for Joins {
    fn get(&self, _: &Lookup, _: &str, _: &str, _: Freshness) -> Result<String, Miss> {
        Err(Miss::Unknown)
    }

    fn list(&self, _: &Lookup, _: &'static str, _: &str) -> Result<Vec<String>, Miss> {
        Err(Miss::Unknown)
    }

    fn key_holders(&self) -> Option<&KeyHolders> {
        Some(&self.0)
    }
}
