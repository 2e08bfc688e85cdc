//! The way `deputy`: external-secrets fetches a Secret for someone who may not read it.

mod errand;
mod store;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use pki_contract::internals::contract::glob;
use pki_contract::internals::resource::rbac::Way;
use pki_contract::internals::resource::{Fault, Kind, Pairs, json};

use super::bindings::{Bindings, CLUSTER, accounts_of};
use super::key::Key;
use super::opening::{Link, Opener, Opening, naming, unlimited};
use super::power::Power;
use super::roles::Labelled;
use crate::{Manifests, Object};
use errand::{Errand, Wanted, errands_of};
use store::{NAME_LABEL, Namespaces, Store};

#[derive(Default)]
pub struct Deputies<'a> {
    pub errands: Vec<Errand<'a>>,
    namespaces: Namespaces<'a>,
    /// By namespace and name.
    stores: BTreeMap<(String, String), Store<'a>>,
    /// By the namespace whose Secrets they read: positions in `errands`, and keys of `stores`.
    errands_reading: HashMap<String, Vec<usize>>,
    stores_reading: HashMap<String, Vec<(String, String)>>,
}

impl<'a> Deputies<'a> {
    pub fn read(manifests: &'a Manifests, faults: &mut Vec<(&'a Object, Fault)>) -> Self {
        let mut deputies = Self::default();
        for object in &manifests.objects {
            if let Err(fault) = deputies.add_store_or_namespace(object) {
                faults.push((object, fault));
            }
        }
        for (position, object) in manifests.objects.iter().enumerate() {
            match errands_of((position, object), &deputies.namespaces) {
                Ok(errands) => deputies.errands.extend(errands),
                Err(fault) => faults.push((object, fault)),
            }
        }
        for (at, errand) in deputies.errands.iter().enumerate() {
            let store = deputies.local_stores(errand).next();
            let source = match store {
                _ if errand.is_push() => errand.namespace.clone(),
                Some(store) => store.remote_namespace.clone(),
                None => continue,
            };
            deputies.errands_reading.entry(source).or_default().push(at);
        }
        deputies
    }

    fn add_store_or_namespace(&mut self, object: &'a Object) -> Result<(), Fault> {
        let place = &object.place;
        if object.kind == Some(Kind::Namespace) {
            let mut labels = labels_of(object);
            labels.set(NAME_LABEL, &place.name);
            self.namespaces.insert(&place.name, labels);
        } else if matches!(object.kind, Some(Kind::SecretStore | Kind::ClusterSecretStore))
            && let Some(store) = Store::parse(object)?
        {
            let name = (place.namespace.clone(), place.name.clone());
            if store.is_local {
                self.stores_reading.entry(store.remote_namespace.clone()).or_default().push(name.clone());
            }
            self.stores.insert(name, store);
        }
        Ok(())
    }

    /// The stores of this cluster that the errand names and may use.
    fn local_stores(&self, errand: &Errand) -> impl Iterator<Item = &Store<'a>> {
        let named = errand.stores.iter().filter_map(|name| self.stores.get(name));
        named.filter(|store| store.is_local && store.serves(&errand.namespace, &self.namespaces))
    }

    /// The errands that take the key, each with its position.
    fn taking(&self, key: &Key) -> impl Iterator<Item = (usize, &Errand<'a>)> {
        let positions = self.errands_reading.get(key.namespace).into_iter().flatten();
        positions.filter_map(|at| Some((*at, self.errands.get(*at)?))).filter(|(_, errand)| {
            key.is_in(&errand.fields)
                && match &errand.wanted {
                    Wanted::Named(name) => glob::fits(key.name, name),
                    Wanted::Matching(pattern, labels) => {
                        pattern.as_ref().is_none_or(|pattern| pattern.is_match(key.name))
                            && key.object.is_none_or(|secret| labels.selects(&labels_of(secret)))
                    }
                }
        })
    }

    /// The PushSecrets that send the key to a store, where no binding says who can get it.
    pub fn pushing(&self, key: &Key) -> impl Iterator<Item = (usize, &Errand<'a>)> {
        self.taking(key).filter(|(_, errand)| errand.is_push())
    }

    pub fn openings(&self, bindings: &Bindings, key: &Key) -> Vec<Opening<'a>> {
        let mut openings = Vec::new();
        for (at, errand) in self.taking(key) {
            for store in self.local_stores(errand) {
                if errand.is_push() || can_read(bindings, store, &errand.namespace, key) {
                    openings.extend(receivers(bindings, at, errand, store));
                }
            }
        }
        openings.extend(unlimited(bindings, Way::Deputy, Power::WritePushSecrets, key.namespace));
        for store in self
            .stores_reading
            .get(key.namespace)
            .into_iter()
            .flatten()
            .filter_map(|name| self.stores.get(name))
        {
            openings.extend(self.users(bindings, store, key));
        }
        openings
    }

    /// Those who may write an ExternalSecret that would get the key from the store.
    fn users(&self, bindings: &Bindings, store: &Store<'a>, key: &Key) -> Vec<Opening<'a>> {
        let candidates: BTreeSet<&str> = if store.is_cluster_wide() {
            let bound = bindings.iter().map(|(_, binding)| binding.scope).filter(|scope| *scope != CLUSTER);
            bound.chain(self.namespaces.keys().copied()).chain([key.namespace]).collect()
        } else {
            [store.object.place.namespace.as_str()].into()
        };
        let mut scopes: Vec<_> = candidates.into_iter().collect();
        scopes.retain(|namespace| {
            store.serves(namespace, &self.namespaces) && can_read(bindings, store, namespace, key)
        });
        if !scopes.is_empty() {
            scopes.push(CLUSTER);
        }
        let writers = scopes
            .into_iter()
            .flat_map(|scope| unlimited(bindings, Way::Deputy, Power::WriteExternalSecrets, scope));
        writers.map(|opening| opening.through(store.object)).collect()
    }

    /// The stores that name a server, which is taken to be another cluster's.
    pub fn remote_stores(&self) -> impl Iterator<Item = &'a Object> {
        self.stores.values().filter(|store| !store.is_local).map(|store| store.object)
    }

    pub fn lack_namespaces(&self) -> bool {
        self.namespaces.is_empty()
            && self.stores.values().any(|store| store.is_local && store.selects_by_label())
    }
}

/// The ways to every Secret of the cluster. A ClusterSecretStore may read as any ServiceAccount, so
/// whoever can write one, and an ExternalSecret anywhere, needs no store of another's.
pub fn to_every_secret<'a>(bindings: &Bindings) -> Vec<Opening<'a>> {
    let mut stores = unlimited(bindings, Way::Deputy, Power::WriteClusterStores, CLUSTER);
    for opening in &mut stores {
        let askers = opening
            .subjects
            .iter()
            .filter(|subject| bindings.has_anywhere(subject, Power::WriteExternalSecrets));
        opening.subjects = askers.cloned().collect();
    }
    stores.extend(unlimited(bindings, Way::Deputy, Power::WritePushSecrets, CLUSTER));
    stores
}

fn labels_of(object: &Object) -> Pairs<'_> {
    json::parse::<Labelled>(&object.json).unwrap_or_default().metadata.0.labels
}

/// Where the input cannot tell, the store is taken to work, as its author meant it to.
fn can_read(bindings: &Bindings, store: &Store, namespace: &str, key: &Key) -> bool {
    let Some(identity) = store.identity(namespace).filter(|_| !bindings.is_empty()) else { return true };
    let held = bindings.of_subject(&identity, key.namespace);
    held.into_iter().any(|id| bindings.powers(id).get(Power::ReadSecrets).contains(key.name))
}

/// Those who can get the copy where the errand puts it.
fn receivers<'a>(bindings: &Bindings, at: usize, errand: &Errand<'a>, store: &Store<'a>) -> Vec<Opening<'a>> {
    let (way, opener) = (Way::Deputy, Opener::Errand(at));
    let namespace = if errand.is_push() { &store.remote_namespace } else { &errand.namespace };
    let mut openings = unlimited(bindings, way, Power::ReadSecrets, namespace);
    openings.extend(naming(bindings, way, Power::ReadSecrets, namespace, &errand.target));
    openings.extend(unlimited(bindings, way, Power::RunPods, namespace));
    // Any Pod there can mount the copy.
    openings.push(Opening {
        way,
        subjects: [accounts_of(namespace)].into(),
        opener,
        links: Vec::new(),
        next: None,
    });
    for opening in &mut openings {
        opening.opener = opener;
        opening.links.extend([Link::Object(errand.object), Link::Object(store.object)]);
    }
    openings
}
