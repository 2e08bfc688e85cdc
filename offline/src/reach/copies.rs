//! The way `copy`: to get another object that holds the same key.

use std::collections::{BTreeSet, HashMap, HashSet};

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::resource::Kind;

use super::bindings::{Bindings, CLUSTER};
use super::edge::{Edge, scopes_of, through};
use super::other_powers::{OtherPowers, Resource, resource_of};
use super::{KeySecret, Reach, ways};
use crate::Object;
use crate::index::{HolderId, Index};

/// The power to read each kind, other than Secrets, of which some object holds a private key.
pub struct Copies(HashMap<Resource, Power>);

impl Copies {
    pub fn new(index: &Index, others: &mut OtherPowers) -> Self {
        let holders = index.holders().filter(|(_, holder)| !holder.is_secret() && !holder.keys.is_empty());
        let resources: BTreeSet<_> = holders.map(|(_, holder)| resource_of(holder.object)).collect();
        Self(resources.into_iter().map(|resource| (resource.clone(), others.reading(resource))).collect())
    }
}

impl<'a> Reach<'_, 'a> {
    /// The Secret that has the original, if this one holds only copies of other Secrets' keys.
    pub fn original_of(&self, key: &KeySecret) -> Option<&'a Object> {
        let keys = self.index.keys_in(self.index.secret(key.namespace, key.name)?);
        let mut originals =
            keys.iter().filter_map(|id| Some(self.index.holder(self.index.key(*id).original?)));
        let is_copy =
            originals.clone().all(|holder| (holder.namespace(), holder.name()) != (key.namespace, key.name));
        originals.next().filter(|_| is_copy).map(|holder| holder.object)
    }

    pub(super) fn copy_edges(&self, bindings: &Bindings<'a>, key: &KeySecret) -> Vec<Edge<'a>> {
        let keys = self.index.secret(key.namespace, key.name).map(|secret| self.index.keys_in(secret));
        let holders: BTreeSet<&HolderId> =
            keys.iter().flatten().flat_map(|id| &self.index.key(*id).holders).collect();
        // Whoever gets every Secret of the key's own namespace needs no copy.
        let mut served = HashSet::from([(Power::ReadSecrets, key.namespace), (Power::ReadSecrets, CLUSTER)]);
        let mut direct = Vec::new();
        for holder in holders.into_iter().map(|id| self.index.holder(*id)) {
            let (namespace, name, mut edges) = (holder.namespace(), holder.name(), Vec::new());
            if holder.is_secret() {
                if (namespace, name) != (key.namespace, key.name) {
                    edges = self.by_name(bindings, &self.key(namespace, name));
                }
                if served.insert((Power::ReadSecrets, namespace)) {
                    edges.extend(ways::to_every_secret(self.graph(bindings), namespace));
                }
            } else if let Some(power) = self.copies.0.get(&resource_of(holder.object)).copied() {
                edges = bindings.on_named(Way::Copy, power, namespace, name);
                for scope in scopes_of(namespace).filter(|scope| served.insert((power, *scope))) {
                    edges.extend(bindings.on_all(Way::Copy, power, scope));
                }
                if holder.object.kind == Some(Kind::ConfigMap) && served.insert((Power::RunPods, namespace)) {
                    edges.extend(bindings.on_all(Way::Copy, Power::RunPods, namespace));
                }
            }
            direct.extend(through(edges, holder.object).map(|edge| Edge { way: Way::Copy, ..edge }));
        }
        self.followed_alike(bindings, direct)
    }
}
