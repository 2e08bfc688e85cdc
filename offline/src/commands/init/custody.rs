//! The `custody` items that `init` writes.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::contract::schema::{Custody, Text};
use pki_contract::internals::resource::{Step, is_subdomain};

use super::yaml::{Yaml, list, scalar};
use crate::index::{Index, Secret};

#[derive(Default)]
pub struct Item {
    name: String,
    namespace: String,
    names: BTreeSet<String>,
    public_fields: Option<Vec<String>>,
    pins: BTreeSet<String>,
    remarks: Vec<String>,
}

fn texts(list: &[Text]) -> Vec<String> {
    list.iter().map(ToString::to_string).collect()
}

impl Item {
    /// A preset's item, for an add-on that is installed in another namespace.
    pub fn moved(item: &Custody, namespace: &str) -> Self {
        Self {
            name: format!("{} in {namespace}", item.name),
            namespace: namespace.into(),
            names: texts(&item.names.0).into_iter().collect(),
            public_fields: item.public_fields.as_deref().map(texts),
            remarks: vec!["Its preset guards it only in the add-on's usual namespace.".into()],
            ..Self::default()
        }
    }

    pub fn write(&self, yaml: &mut Yaml) {
        for remark in &self.remarks {
            yaml.commented("  ", remark);
        }
        yaml.line(&format!("  - name: {}", scalar(&self.name)));
        yaml.line(&format!("    namespaces: {}", list([&self.namespace])));
        yaml.line(&format!("    names: {}", list(&self.names)));
        if let Some(fields) = &self.public_fields {
            yaml.line(&format!("    publicFields: {}", list(fields)));
        }
        if !self.pins.is_empty() {
            yaml.line(&format!("    publicKeys: {}", list(&self.pins)));
        }
    }
}

/// One item for each shared CA. It names every Secret in the CA's home that holds the key, and none outside.
pub fn of_shared(index: &Index) -> Vec<Item> {
    let mut items = BTreeMap::<(&str, &str), Item>::new();
    for secret in index.secrets().filter(|secret| secret.is_shared) {
        let marks = secret.holders.first().map(|id| &index.holder(*id).marks);
        if marks.is_some_and(|marks| marks.is_next_key)
            || ![&secret.namespace, &secret.name].iter().all(|name| is_subdomain(name))
        {
            continue;
        }
        let keys = index.keys_in(secret).into_iter().map(|id| index.key(id));
        let keys: Vec<_> = keys.filter(|key| key.is_shared && key.home == Some(&secret.namespace)).collect();
        let original =
            keys.first().and_then(|key| key.original).map_or(&*secret.name, |id| index.holder(id).name());
        let item = items.entry((&secret.namespace, original)).or_default();
        item.pins.extend(keys.iter().map(|key| key.pin.to_string()));
        // Helm makes a Secret for each revision of a release.
        item.names.insert(match secret.name.rsplit_once(".v") {
            Some((release, _)) if marks.is_some_and(|marks| marks.is_helm_release) => format!("{release}.v*"),
            _ => secret.name.clone(),
        });
        if secret.name == original {
            describe(index, secret, item);
        }
    }
    let named = items.into_iter().map(|((namespace, name), item)| Item {
        name: name.into(),
        namespace: namespace.into(),
        ..item
    });
    named.collect()
}

fn describe(index: &Index, secret: &Secret, item: &mut Item) {
    item.public_fields = public_fields(index, secret);
    let mut issuers = secret.issuers.iter().filter(|issuer| issuer.place.namespace.is_empty());
    item.remarks.push(match issuers.next() {
        Some(issuer) => format!("ClusterIssuer {} signs with it.", issuer.place.name),
        None => "Other namespaces rely on what it signed.".into(),
    });
    if item.pins.is_empty() {
        item.remarks
            .push("Its key could not be read from the input, so a copy of it would go unnoticed.".into());
    }
    let keys = index.keys_in(secret).into_iter().map(|id| index.key(id)).filter(|key| key.is_shared);
    let mut holders = keys.flat_map(|key| &key.holders).map(|id| index.holder(*id));
    if let Some(copy) = holders.find(|holder| holder.namespace() != secret.namespace) {
        let place = &copy.object.place;
        item.remarks.push(format!(
            "Its key also lies in {} {}/{}, which `check` reports.",
            place.kind, place.namespace, place.name
        ));
    }
}

/// The default, `*.crt`, would let anyone mount a key that lies in such a field.
fn public_fields(index: &Index, secret: &Secret) -> Option<Vec<String>> {
    let mut held = secret.holders.iter().flat_map(|id| &index.holder(*id).keys);
    held.any(|held| matches!(held.field.steps(), [_, Step::Key(name)] if name.ends_with(".crt")))
        .then(Vec::new)
}
