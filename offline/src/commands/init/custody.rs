//! The `custody` items that `init` writes.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::contract::schema::{Custody, Text};
use pki_contract::internals::resource::{Step, is_subdomain};
use serde::Serialize;

use crate::index::{Index, Secret};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CustodyItem {
    pub name: String,
    pub namespace: String,
    pub names: BTreeSet<String>,
    pub readers: Option<Vec<String>>,
    pub public_fields: Option<Vec<String>>,
    pub public_keys: BTreeSet<String>,
    /// Why the key is guarded, and what is amiss with it.
    pub remarks: Vec<String>,
}

fn texts(list: &[Text]) -> Vec<String> {
    list.iter().map(ToString::to_string).collect()
}

impl CustodyItem {
    /// A preset's item, for an add-on that is installed in another namespace. Its accounts move with it.
    pub(super) fn moved(preset: &str, item: &Custody, namespace: &str) -> Self {
        let move_reader = |reader: &Text| match reader
            .strip_prefix("ServiceAccount/")
            .and_then(|account| account.split_once('/'))
        {
            Some((usual, name)) if item.namespaces.admits(usual) => {
                format!("ServiceAccount/{namespace}/{name}")
            }
            _ => reader.to_string(),
        };
        let readers = item.readers.as_ref().map(|all| all.iter().map(move_reader).collect::<BTreeSet<_>>());
        Self {
            name: format!("{} in {namespace}", item.name),
            namespace: namespace.into(),
            names: texts(&item.names.0).into_iter().collect(),
            readers: readers.map(Vec::from_iter),
            public_fields: item.public_fields.as_deref().map(texts),
            remarks: vec![format!("The preset {preset} guards it only in the add-on's usual namespace.")],
            ..Self::default()
        }
    }
}

/// One item for each shared CA, named after its Secret. It lists every Secret in the CA's home that holds
/// the key, and none outside.
pub(super) fn of_shared(index: &Index) -> Vec<CustodyItem> {
    let mut items = BTreeMap::<(&str, &str), CustodyItem>::new();
    for secret in index.secrets().filter(|secret| secret.is_shared) {
        let marks = secret.holders.first().map(|id| &index.holder(*id).marks);
        if marks.is_some_and(|marks| marks.is_next_key)
            || ![&secret.namespace, &secret.name].iter().all(|name| is_subdomain(name))
        {
            continue;
        }
        let keys = index.keys_in(secret).into_iter().map(|id| index.key(id));
        let keys: Vec<_> = keys.filter(|key| key.is_shared && key.home == Some(&secret.namespace)).collect();
        let originals = keys.iter().filter_map(|key| key.original).map(|id| index.holder(id).name());
        let original = originals.min_by_key(|name| (*name != secret.name, *name)).unwrap_or(&secret.name);
        let item = items.entry((&secret.namespace, original)).or_default();
        item.public_keys.extend(keys.iter().map(|key| key.pin.to_string()));
        // Helm makes a Secret for each revision of a release.
        item.names.insert(match secret.name.rsplit_once(".v") {
            Some((release, _)) if marks.is_some_and(|marks| marks.is_helm_release) => format!("{release}.v*"),
            _ => secret.name.clone(),
        });
        if secret.name == original {
            describe(index, secret, item);
        }
    }
    let named = items.into_iter().map(|((namespace, name), item)| CustodyItem {
        name: name.into(),
        namespace: namespace.into(),
        ..item
    });
    named.collect()
}

fn describe(index: &Index, secret: &Secret, item: &mut CustodyItem) {
    item.public_fields = public_fields(index, secret);
    let issuers =
        secret.issuers.iter().map(|issuer| &issuer.place).filter(|place| place.namespace.is_empty());
    item.remarks.push(match issuers.map(|place| &place.name).min() {
        Some(issuer) => format!("ClusterIssuer {issuer} signs with it."),
        None => "Other namespaces, or the API server, rely on it.".into(),
    });
    if item.public_keys.is_empty() {
        item.remarks
            .push("Its key could not be read from the input, so a copy of it would go unnoticed.".into());
    }
    let keys = index.keys_in(secret).into_iter().map(|id| index.key(id)).filter(|key| key.is_shared);
    let holders = keys.flat_map(|key| &key.holders).map(|id| index.holder(*id));
    let copies = holders.filter(|holder| holder.namespace() != secret.namespace);
    if let Some(copy) = copies.map(|holder| holder.object.place.reference()).min() {
        item.remarks.push(format!("Its key also lies in {copy}, which `check` reports."));
    }
}

/// The default, `*.crt`, would let anyone mount a key that lies in such a field.
fn public_fields(index: &Index, secret: &Secret) -> Option<Vec<String>> {
    let mut held = secret.holders.iter().flat_map(|id| &index.holder(*id).keys);
    held.any(|held| matches!(held.field.steps(), [_, Step::Key(name)] if name.ends_with(".crt")))
        .then(Vec::new)
}
