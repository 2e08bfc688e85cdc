//! The Secrets that reach is asked about.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pki_contract::internals::access::Power;
use pki_contract::internals::contract::custody::CustodyTerms;
use pki_contract::internals::contract::schema::Custody;
use pki_contract::internals::resource::{Step, is_subdomain};
use pki_contract::internals::rules::custody::key_reach::describe_key;

use super::bindings::{Bindings, CLUSTER};
use crate::Object;
use crate::index::{Index, Secret};

pub struct KeySecret<'k> {
    /// These two are a `custody` item's globs where the input has none of its Secrets.
    pub namespace: &'k str,
    pub name: &'k str,
    /// A `custody` item names it, or it is a shared CA's.
    pub is_guarded: bool,
    /// Only a `custody` item says that it exists.
    pub(super) is_absent: bool,
    pub(super) custody: CustodyTerms<'k>,
    /// More than one if the input has it twice.
    pub(super) objects: Vec<&'k Object>,
    /// `kubectl apply` has left the key in an annotation.
    pub(super) is_in_metadata: bool,
    pub is_helm_release: bool,
}

impl<'k> KeySecret<'k> {
    pub(super) fn named(index: &'k Index, namespace: &'k str, name: &'k str) -> Self {
        let secret = index.secret(namespace, name);
        let custody =
            index.contract.custody_of(namespace, secret.and_then(|secret| secret.copy_of).unwrap_or(name));
        let holders = || secret.into_iter().flat_map(|secret| &secret.holders).map(|id| index.holder(*id));
        let mut objects: Vec<_> = holders().map(|holder| holder.object).collect();
        if objects.is_empty() {
            objects.extend(secret.and_then(|secret| secret.object));
        }
        let mut first_steps =
            holders().flat_map(|holder| &holder.keys).map(|held| held.field.steps().first());
        Self {
            namespace,
            name,
            is_guarded: custody.is_some() || secret.is_some_and(Secret::is_guarded),
            is_absent: secret.is_none(),
            custody: custody.unwrap_or_else(|| CustodyTerms::by_default(namespace)),
            objects,
            is_in_metadata: first_steps.any(|step| matches!(step, Some(Step::Key(key)) if key == "metadata")),
            is_helm_release: holders().any(|holder| holder.marks.is_helm_release),
        }
    }

    /// `NAMESPACE/NAME`.
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    /// Whether to take these fields is to take the key. No fields means all.
    pub(super) fn is_in(&self, fields: &[String]) -> bool {
        fields.is_empty() || fields.iter().any(|field| !self.custody.is_public(field))
    }
}

impl fmt::Display for KeySecret<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&describe_key(self.namespace, self.name, &self.custody))
    }
}

/// The guarded Secrets of the input. A repository seldom holds the Secrets, so after them come those that
/// `custody` items say there are, as at admission.
pub fn guarded<'k>(index: &'k Index, bindings: &'k Bindings) -> Vec<KeySecret<'k>> {
    let present: Vec<_> = index.secrets().filter(|secret| secret.is_guarded()).collect();
    let mut absent = BTreeSet::new();
    if !index.manifests.has_all("", "Secret") {
        let mut by_namespace = BTreeMap::<&str, Vec<&str>>::new();
        for binding in bindings.iter().filter(|binding| binding.scope != CLUSTER) {
            by_namespace.entry(binding.scope).or_default();
        }
        for secret in &present {
            by_namespace.entry(&secret.namespace).or_default().push(&secret.name);
        }
        for item in index.contract.all("", |terms| &terms.custody) {
            // A preset names what an add-on may have. A namespace that shows its keys shows whether it does.
            let is_own = index.contract.settings.custody.contains(item);
            let is_unseen =
                |(namespace, _): &(&str, &str)| by_namespace.get(namespace).is_none_or(Vec::is_empty);
            absent.extend(
                absent_secrets(item, &by_namespace, bindings)
                    .into_iter()
                    .filter(|place| is_own || is_unseen(place)),
            );
        }
    }
    let absent = absent.into_iter().filter(|(namespace, name)| index.secret(namespace, name).is_none());
    let places = present.iter().map(|secret| (&*secret.namespace, &*secret.name)).chain(absent);
    places
        .map(|(namespace, name)| KeySecret::named(index, namespace, name))
        .filter(|key| key.is_guarded)
        .collect()
}

/// `present` has the guarded Secrets of each namespace that has any, or that has a binding.
fn absent_secrets<'k>(
    item: &'k Custody,
    present: &BTreeMap<&'k str, Vec<&str>>,
    bindings: &'k Bindings,
) -> Vec<(&'k str, &'k str)> {
    let homes = present.iter().filter(|(namespace, _)| item.namespaces.admits(namespace));
    let (filled, empty): (Vec<_>, Vec<_>) =
        homes.partition(|(_, names)| names.iter().any(|name| item.names.admits(name)));
    let mut namespaces: Vec<&str> = empty.into_iter().map(|(namespace, _)| *namespace).collect();
    if filled.is_empty() {
        namespaces.extend(item.namespaces.included());
    }
    let mut absent = Vec::new();
    for namespace in namespaces {
        let granted = bindings.names(Power::ReadSecrets, namespace, "").into_iter();
        let granted = granted.filter(|name| is_subdomain(name) && item.names.admits(name));
        absent.extend(item.names.included().chain(granted).map(|name| (namespace, name)));
    }
    absent
}
