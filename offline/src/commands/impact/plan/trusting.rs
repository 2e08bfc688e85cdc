//! The clients' side of a rotation: who has to trust the new root, and where the old one is left.

use std::collections::{BTreeSet, HashMap};

use super::{Item, Rotation};
use crate::index::{KeyId, TrustStore, Upstream, last_key};
use crate::{Object, count};

impl<'i, 'a> Rotation<'i, 'a> {
    /// Those that trust either CA, each with whether it trusts the new one.
    fn stores(&self) -> impl Iterator<Item = (&'i TrustStore<'a>, bool)> {
        let all = self.index.trust_stores.iter().map(|store| (store, store.trusts_any(&self.new_lineage)));
        all.filter(|(store, done)| *done || store.trusts_any(&self.old_lineage))
    }

    fn bundles(&self) -> HashMap<Option<&'i str>, &'a Object> {
        let bundles = self.stores().filter(|(store, _)| store.is_bundle());
        bundles.map(|(store, _)| (store.bundle_name(), store.object)).collect()
    }

    /// Those that someone has to edit. Copies stand in for a source that is not in the input.
    fn sources(&self) -> impl Iterator<Item = (&'i TrustStore<'a>, bool)> {
        let bundles = self.bundles();
        self.stores().filter(move |(store, _)| match &store.upstream {
            None | Some(Upstream::ControlPlane(_) | Upstream::Published(_)) => true,
            Some(Upstream::Bundle(_)) => !bundles.contains_key(&store.bundle_name()),
            Some(_) => false,
        })
    }

    /// The object to edit so as to change what the store says of these keys.
    fn edit(&self, store: &TrustStore<'a>, keys: &BTreeSet<KeyId>, done: bool) -> Option<Item<'a>> {
        let (holder, pool) = self.index.pool_with(store, keys)?;
        let holder = self.index.holder(*holder);
        let bundle = (!std::ptr::eq(holder.object, store.object)).then_some(store.object);
        let note = match &store.upstream {
            Some(upstream) => format!("a copy: make the change in {upstream}"),
            None if bundle.is_some() && !holder.keys.is_empty() => format!(
                "reads the live {}, which the switch changes: give it a copy of each root as a source",
                holder.object.place.words()
            ),
            None => return Some(Item::new(holder.object, pool.field.to_string(), Some(done)).via(bundle)),
        };
        Some(Item::new(store.object, note, Some(done)))
    }

    pub(super) fn trust(&self) -> Vec<Item<'a>> {
        let item = |(store, done): (&TrustStore<'a>, bool)| {
            let mut item = [&self.old_lineage, &self.new_lineage]
                .iter()
                .find_map(|keys| self.edit(store, keys, done))?;
            if self.new_lineage.is_empty() && !store.trusts_any(&self.old_key()) {
                item.note += "; only if the new CA has another root";
            }
            let is_unmounted = self.index.consumers.mounts_of_object(store.object).is_empty();
            if !done && is_unmounted && self.named.names(&store.object.place) {
                // It may only be where the old root is kept.
                item.note += "; only if a client reads it";
                item.done = None;
            }
            Some(item)
        };
        self.sources().filter_map(item).collect()
    }

    /// Controllers bring the copies up to date, and then the workloads have to read them.
    pub(super) fn wait(&self) -> Vec<Item<'a>> {
        let (index, bundles, mut copies, mut workloads) =
            (self.index, self.bundles(), Vec::new(), Vec::new());
        for (store, done) in self.stores().filter(|(store, _)| !store.is_bundle()) {
            let objects = store.copies.iter().map(|id| index.holder(*id).object);
            match &store.upstream {
                None | Some(Upstream::Injection(_)) => {}
                Some(Upstream::Template) => {
                    let note = "has the roots in its spec: restart it";
                    workloads.extend(objects.clone().map(|pod| Item::new(pod, note, Some(done))));
                }
                Some(upstream) => {
                    let number = count(store.copies.len(), "object");
                    copies.push(match bundles.get(&store.bundle_name()) {
                        Some(bundle) => Item::new(bundle, format!("copied to {number}"), Some(done)),
                        None => {
                            Item::new(store.object, format!("{number} copied from {upstream}"), Some(done))
                        }
                    });
                }
            }
            let objects = objects.chain(store.upstream.is_none().then_some(store.object));
            for (workload, mount) in objects.flat_map(|object| index.consumers.mounts_of_object(object)) {
                let note = match mount.frozen.is_empty() {
                    true => format!("mounts {}: restart it, unless it reloads", mount.name),
                    false => format!("takes {} by subPath or environment: restart it", mount.name),
                };
                workloads.push(Item::new(workload.controller, note, (!done).then_some(false)));
            }
        }
        copies.append(&mut workloads);
        copies
    }

    /// The injector copies one CA from the webhook's own Secret, so these change when that is issued again.
    pub(super) fn injected(&self) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        for (store, done) in self.stores() {
            if let Some(source @ Upstream::Injection(_)) = &store.upstream {
                let objects = store.copies.iter().map(|id| self.index.holder(*id).object);
                items.extend(
                    objects.map(|each| Item::new(each, format!("its caBundle follows {source}"), Some(done))),
                );
            }
        }
        items
    }

    pub(super) fn remove(&self) -> Vec<Item<'a>> {
        let (index, old) = (self.index, self.old_key());
        let mut items: Vec<_> =
            self.sources().filter_map(|(store, _)| self.edit(store, &old, false)).collect();
        let holders = old.iter().flat_map(|key| &index.key(*key).holders).map(|id| index.holder(*id));
        // The switch puts another key into an issuer's Secret.
        let left = holders.filter(|holder| self.issuers_with(holder).is_empty());
        items.extend(
            left.map(|holder| Item::new(holder.object, "holds the old key: destroy it", Some(false))),
        );
        items
    }

    fn old_key(&self) -> BTreeSet<KeyId> {
        self.old.authorities.first().copied().into_iter().collect()
    }

    pub(super) fn has_mounted_ca_crt(&self) -> bool {
        self.leaves(&self.old).any(|(holder, _)| {
            let mounts = self.index.consumers.mounts_of_object(holder.object);
            holder.certificates.iter().any(|held| last_key(&held.field) == "ca.crt")
                && mounts.iter().any(|(_, mount)| mount.takes("ca.crt"))
        })
    }
}
