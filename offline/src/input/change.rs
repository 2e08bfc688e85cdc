//! The input as a change to stored objects: what the cluster will hold once it is applied.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Manifests, Object};

const DATA: [&str; 3] = ["data", "stringData", "binaryData"];
/// kubectl's copy of the object as it was last applied.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn name_of(object: &Object) -> (&str, &str, &str, &str) {
    (object.group(), &object.place.kind, &object.place.namespace, &object.place.name)
}

impl Manifests {
    /// Makes each object an UPDATE of the stored one of its name, and adds the stored ones that it leaves alone.
    pub fn apply_to(&mut self, stored: &Self) {
        let by_name: HashMap<_, _> =
            stored.objects.iter().map(|object| (name_of(object), &**object)).collect();
        let mut replaced = HashSet::new();
        self.retain_objects(|object| {
            if let Some(old) = by_name.get(&name_of(object)).copied() {
                replaced.insert(name_of(old));
                object.update(old);
            }
            true
        });
        for object in stored.objects.iter().filter(|object| !replaced.contains(&name_of(object))) {
            self.add_object(object.clone());
        }
        for (group, kind) in stored.kinds() {
            self.add_kind(group, kind);
        }
        self.is_whole |= stored.is_whole;
        self.is_whole_cluster = stored.is_whole_cluster;
        self.unlisted.clone_from(&stored.unlisted);
        self.sort();
    }
}

impl Object {
    fn update(&mut self, old: &Self) {
        self.old = Some(old.json.clone());
        let (Ok(mut new), Ok(stored)) = (serde_json::from_str(&self.json), serde_json::from_str(&old.json))
        else {
            return;
        };
        if keep_what_others_wrote(&mut new, &stored, &self.encrypted_keys).is_some() {
            let written = Arc::new(self.clone());
            self.trace_to(written.place.file.clone(), written.place.line, Some(written));
            self.json = Value::Object(new).to_string();
        }
    }
}

/// `kubectl apply` and Helm leave alone what a manifest never named: the label by which a webhook has exposed
/// a Secret, say, or the data that a controller has put into a Secret that its chart makes empty.
fn keep_what_others_wrote(new: &mut Map<String, Value>, stored: &Value, encrypted: &[String]) -> Option<()> {
    let applied = stored.get("metadata")?.get("annotations").and_then(|all| all.get(LAST_APPLIED)?.as_str());
    let applied: Value = applied.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let names_data =
        |object: &Map<String, Value>| DATA.iter().any(|name| object.get(*name).is_some_and(Value::is_object));
    let keeps_data = !names_data(new) && !applied.as_object().is_some_and(names_data);
    // An encrypted value is taken to be the stored one, or every key would seem to go.
    for section in DATA {
        if let Some(Value::Object(fields)) = new.get_mut(section) {
            fields.retain(|name, _| {
                !encrypted.contains(name)
                    || DATA.iter().all(|at| stored.get(at).and_then(|all| all.get(name)).is_none())
            });
        }
        keep(new, section, stored, |name| keeps_data || encrypted.iter().any(|known| known == name));
    }
    let (metadata, old) = (new.get_mut("metadata")?.as_object_mut()?, stored.get("metadata")?);
    for section in ["labels", "annotations"] {
        let ours = applied.get("metadata").and_then(|metadata| metadata.get(section));
        keep(metadata, section, old, |name| {
            name != LAST_APPLIED && ours.is_none_or(|ours| ours.get(name).is_none())
        });
    }
    for name in ["uid", "creationTimestamp", "ownerReferences"] {
        if let Some(value) = old.get(name) {
            metadata.entry(name).or_insert_with(|| value.clone());
        }
    }
    Some(())
}

/// Copies the wanted members of the stored map of this name, where the new one lacks them.
fn keep(new: &mut Map<String, Value>, section: &str, stored: &Value, is_wanted: impl Fn(&str) -> bool) {
    for (name, value) in stored.get(section).and_then(Value::as_object).into_iter().flatten() {
        if is_wanted(name) {
            let members = new.entry(section).or_insert(Value::Null);
            if members.is_null() {
                *members = Map::new().into();
            }
            if let Some(members) = members.as_object_mut() {
                members.entry(name).or_insert_with(|| value.clone());
            }
        }
    }
}
