//! The copies that objects of external-secrets ask for, and who may use its stores. Both are the way `deputy`.

mod spec;
mod store;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::contract::glob;
use pki_contract::internals::resource::{Fault, Kind, LabelSelector, Quoted};
use pki_contract::internals::rules::custody::key_reach::first_of;

use super::KeySecret;
use super::bindings::{Bindings, CLUSTER, accounts_of};
use super::edge::{Cause, Edge, through};
use super::metadata::{ANY_NAMESPACE, Namespaces, metadata_of};
use crate::{Manifests, Object};
use spec::{Direction, Transfer, Wanted, transfers_of};
use store::{Backend, Store};

#[derive(Default)]
pub struct Transfers<'a> {
    pub all: Vec<Transfer<'a>>,
    stores: Vec<Store<'a>>,
    /// By the namespace whose Secrets they read: positions in `all`, and in `stores`.
    reading: HashMap<String, Vec<usize>>,
    stores_reading: HashMap<String, Vec<usize>>,
}

impl<'a> Transfers<'a> {
    pub fn read(
        manifests: &'a Manifests,
        namespaces: &Namespaces,
        faults: &mut Vec<(&'a Object, Fault)>,
    ) -> Self {
        let objects =
            || manifests.objects.iter().filter(|object| object.group() == Kind::SecretStore.group());
        let (mut own, mut by_name) = (Self::default(), BTreeMap::<&str, BTreeMap<&str, Vec<usize>>>::new());
        for object in objects()
            .filter(|object| matches!(object.kind, Some(Kind::SecretStore | Kind::ClusterSecretStore)))
        {
            match Store::parse(object) {
                Ok(store) => {
                    let (place, at) = (&object.place, own.stores.len());
                    by_name.entry(&place.namespace).or_default().entry(&place.name).or_default().push(at);
                    if let Some(namespace) = store.local_namespace() {
                        own.stores_reading.entry(namespace.into()).or_default().push(at);
                    }
                    own.stores.push(store);
                }
                Err(fault) => faults.push((object, fault)),
            }
        }
        let find_stores = |namespace: &str, name: &str, selector: Option<&LabelSelector>| {
            let Some(stores) = by_name.get(namespace) else { return Vec::new() };
            let Some(selector) = selector else { return stores.get(name).cloned().unwrap_or_default() };
            let is_selected =
                |at: &usize| own.stores.get(*at).is_some_and(|store| selector.selects(&store.labels));
            stores.values().flatten().copied().filter(is_selected).collect()
        };
        for object in objects() {
            match transfers_of(object, namespaces, &find_stores) {
                Ok(transfers) => own.all.extend(transfers),
                Err(fault) => faults.push((object, fault)),
            }
        }
        for (at, transfer) in own.all.iter().enumerate() {
            let stores = transfer.stores.iter().filter_map(|at| own.stores.get(*at));
            let sources: BTreeSet<&str> = match transfer.direction {
                Direction::Pull => stores.filter_map(Store::local_namespace).collect(),
                Direction::Template | Direction::Push { .. } => [&*transfer.namespace].into(),
            };
            for source in sources {
                own.reading.entry(source.into()).or_default().push(at);
            }
        }
        own
    }

    fn stores_of<'s>(&'s self, positions: &'s [usize]) -> impl Iterator<Item = &'s Store<'a>> {
        positions.iter().filter_map(|at| self.stores.get(*at))
    }

    /// The transfers that take the key, each with its position and whether that is certain.
    fn taking(&self, key: &KeySecret) -> Vec<(usize, &Transfer<'a>, bool)> {
        let takes = |transfer: &Transfer| match &transfer.wanted {
            Wanted::Named(name, fields) => Some(glob::fits(key.name, name) && key.is_in(fields)),
            Wanted::Metadata(name) => Some(key.name == name && key.is_in_metadata),
            Wanted::Matching(pattern) => pattern.fits(key.name),
            Wanted::Labelled(_, fields) if !key.is_in(fields) => Some(false),
            Wanted::Labelled(selector, _) if key.objects.is_empty() => selector.is_empty().then_some(true),
            Wanted::Labelled(selector, _) => {
                Some(key.objects.iter().any(|secret| selector.selects(&metadata_of(secret).labels)))
            }
        };
        let positions =
            [key.namespace, ANY_NAMESPACE].into_iter().filter_map(|source| self.reading.get(source));
        let transfers = positions.flatten().filter_map(|at| Some((*at, self.all.get(*at)?)));
        let taking = transfers.map(|(at, transfer)| (at, transfer, takes(transfer)));
        taking
            .filter(|(.., takes)| *takes != Some(false))
            .map(|(at, each, takes)| (at, each, takes.is_some()))
            .collect()
    }

    /// Those that send the key to a store, where no binding need say who can get it.
    pub fn pushing(&self, key: &KeySecret) -> impl Iterator<Item = (usize, &Transfer<'a>)> {
        let pushes = self
            .taking(key)
            .into_iter()
            .filter(|(_, each, _)| matches!(each.direction, Direction::Push { .. }));
        pushes.map(|(at, transfer, _)| (at, transfer))
    }

    pub fn edges(&self, bindings: &Bindings, namespaces: &Namespaces, key: &KeySecret) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for (at, transfer, is_taken) in self.taking(key) {
            let of_transfer =
                |edge: Edge<'a>| Edge { cause: Cause::Transfer(at), ..edge.certain_if(is_taken) };
            if transfer.direction == Direction::Template {
                // Whoever gets all of the namespace has the key without it.
                let readers =
                    bindings.on_named(Way::Deputy, Power::ReadSecrets, key.namespace, &transfer.target);
                edges.extend(through(readers, transfer.object).map(of_transfer));
            }
            for store in self.stores_of(&transfer.stores) {
                let Some((namespace, is_certain)) = destination(bindings, namespaces, transfer, store, key)
                else {
                    continue;
                };
                let receivers =
                    through(receivers(bindings, at, namespace, &transfer.target), transfer.object);
                edges.extend(
                    receivers.map(|edge| of_transfer(edge.through(store.object).certain_if(is_certain))),
                );
            }
        }
        for store in self.stores_of(self.stores_reading.get(key.namespace).map_or(&[], Vec::as_slice)) {
            // Whoever may write an ExternalSecret in every namespace has every key already.
            let scopes = match store.is_cluster_wide() {
                true => bindings.scopes(Power::WriteExternalSecrets),
                false => [store.object.place.namespace.as_str()].into(),
            };
            for scope in scopes.into_iter().filter(|scope| *scope != CLUSTER) {
                let Some(is_certain) = can_pull(bindings, namespaces, store, scope, key) else { continue };
                let writers = bindings.on_all(Way::Deputy, Power::WriteExternalSecrets, scope);
                edges.extend(through(writers, store.object).map(|edge| edge.certain_if(is_certain)));
            }
        }
        edges
    }

    /// For a message about a PushSecret.
    pub fn stores_in_words(&self, transfer: &Transfer) -> String {
        let names =
            self.stores_of(&transfer.stores).map(|store| format!("\"{}\"", Quoted(&store.object.place.name)));
        match names.collect::<BTreeSet<_>>() {
            names if names.is_empty() => "its store".into(),
            names => format!("the store {}", first_of(&names, names.len(), 2)),
        }
    }

    /// The stores that name a server, which is taken to be another cluster's.
    pub fn remote_stores(&self) -> impl Iterator<Item = &'a Object> {
        self.stores.iter().filter(|store| store.backend == Backend::OtherCluster).map(|store| store.object)
    }

    pub fn select_by_label(&self) -> bool {
        self.stores.iter().any(|store| store.local_namespace().is_some() && store.selects_by_label())
    }
}

/// The namespace of this cluster where the transfer puts the key through this store, and whether that is certain.
fn destination<'t>(
    bindings: &Bindings,
    namespaces: &Namespaces,
    transfer: &'t Transfer,
    store: &'t Store,
    key: &KeySecret,
) -> Option<(&'t str, bool)> {
    let Direction::Push { remote_namespace } = &transfer.direction else {
        return Some((&transfer.namespace, can_pull(bindings, namespaces, store, &transfer.namespace, key)?));
    };
    let (own, is_certain) = (store.local_namespace()?, store.serves(key.namespace, namespaces)?);
    Some((
        if store.is_cluster_wide() && !remote_namespace.is_empty() { remote_namespace } else { own },
        is_certain,
    ))
}

/// Present if the store gives the key to an ExternalSecret of the namespace, and then says whether that is
/// certain. Where the input cannot tell, the store is taken to work, as its author meant it to.
fn can_pull(
    bindings: &Bindings,
    namespaces: &Namespaces,
    store: &Store,
    namespace: &str,
    key: &KeySecret,
) -> Option<bool> {
    let is_served =
        store.serves(namespace, namespaces).filter(|_| store.local_namespace() == Some(key.namespace))?;
    match store.identity(namespace).filter(|_| !bindings.is_empty()) {
        Some(identity) => {
            bindings.allows(&identity, Power::ReadSecrets, key.namespace, key.name).then_some(is_served)
        }
        None => Some(false),
    }
}

/// Those who can get the Secret that the transfer at this position fills.
fn receivers<'a>(bindings: &Bindings, at: usize, namespace: &str, name: &str) -> Vec<Edge<'a>> {
    let mut edges = bindings.on_all(Way::Deputy, Power::ReadSecrets, namespace);
    edges.extend(bindings.on_named(Way::Deputy, Power::ReadSecrets, namespace, name));
    edges.extend(bindings.on_all(Way::Deputy, Power::RunPods, namespace));
    // Any Pod there can mount the copy.
    edges.push(Edge::new(Way::Deputy, [accounts_of(namespace)].into(), Cause::Transfer(at)));
    edges
}
