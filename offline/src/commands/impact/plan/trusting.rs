//! The clients' side of a rotation: who has to trust the new root, and where the old one is left.

use std::collections::{BTreeSet, HashSet};

use super::{Item, Rotation};
use crate::count;
use crate::index::{KeyId, TrustStore, Upstream, last_key};

impl<'i, 'a> Rotation<'i, 'a> {
    /// Those that trust either CA.
    fn stores(&self) -> impl Iterator<Item = &'i TrustStore<'a>> {
        let all = self.index.trust_stores.iter();
        all.filter(|store| store.trusts_any(&self.old_lineage) || store.trusts_any(&self.new_lineage))
    }

    /// Those that someone has to edit. Copies stand in for a Bundle whose sources are not in the input.
    fn sources(&self) -> impl Iterator<Item = &'i TrustStore<'a>> {
        let bundles: HashSet<_> =
            self.stores().filter(|store| store.is_bundle()).map(TrustStore::bundle_name).collect();
        self.stores().filter(move |store| match &store.upstream {
            None => true,
            Some(Upstream::Bundle(_)) => !bundles.contains(&store.bundle_name()),
            Some(_) => false,
        })
    }

    /// The object to edit so as to change what the store says of these keys.
    fn edit(&self, store: &TrustStore<'a>, keys: &BTreeSet<KeyId>, done: bool) -> Option<Item<'a>> {
        let (holder, pool) = self.index.pool_with(store, keys)?;
        let holder = self.index.holder(*holder);
        let is_source = !std::ptr::eq(holder.object, store.object);
        Some(match &store.upstream {
            Some(upstream) => {
                Item::new(store.object, format!("a copy: edit the sources of {upstream}"), Some(done))
            }
            None if is_source && !holder.keys.is_empty() => {
                let note = format!(
                    "reads the live {}, which the switch changes: give it a copy of each root as a source",
                    holder.object.place.words()
                );
                Item::new(store.object, note, Some(done))
            }
            None => Item::new(holder.object, pool.field.to_string(), Some(done))
                .via(is_source.then_some(store.object)),
        })
    }

    pub(super) fn trust(&self) -> Vec<Item<'a>> {
        let item = |store: &TrustStore<'a>| {
            let done = store.trusts_any(&self.new_lineage);
            let mut item = self
                .edit(store, &self.old_lineage, done)
                .or_else(|| self.edit(store, &self.new_lineage, done))?;
            if self.new_lineage.is_empty() && !store.trusts_any(&self.old_key()) {
                item.note += "; only if the new CA has another root";
            }
            Some(item)
        };
        self.sources().filter_map(item).collect()
    }

    /// Controllers bring the copies up to date, and then the workloads have to read them.
    pub(super) fn wait(&self) -> Vec<Item<'a>> {
        let (index, mut copies, mut workloads) = (self.index, Vec::new(), Vec::new());
        let mut bundles =
            self.stores().filter(|store| store.is_bundle()).map(|store| store.object).collect::<Vec<_>>();
        bundles.sort_by_key(|bundle| &bundle.place.name);
        for store in self.stores().filter(|store| !store.is_bundle()) {
            let done = store.trusts_any(&self.new_lineage);
            match &store.upstream {
                // The injector follows the webhook's own certificate, when that is issued again.
                Some(Upstream::Injection(_)) => continue,
                Some(upstream) => {
                    let at = store
                        .bundle_name()
                        .and_then(|name| bundles.binary_search_by_key(&name, |each| &each.place.name).ok());
                    let note = format!("{} copied from {upstream}", count(store.copies.len(), "object"));
                    copies.push(Item::new(
                        at.and_then(|at| bundles.get(at)).unwrap_or(&store.object),
                        note,
                        Some(done),
                    ));
                }
                None => {}
            }
            let holders = store.copies.iter().map(|id| index.holder(*id).object);
            for object in holders.chain(store.upstream.is_none().then_some(store.object)) {
                for (workload, mount) in index.consumers.mounts_of_object(object) {
                    let note = match mount.frozen.is_empty() {
                        true => format!("mounts {}: restart it, unless it reloads", mount.name),
                        false => format!("takes {} by subPath or environment: restart it", mount.name),
                    };
                    workloads.push(Item::new(workload.controller, note, (!done).then_some(false)));
                }
            }
        }
        copies.append(&mut workloads);
        copies
    }

    pub(super) fn remove(&self) -> Vec<Item<'a>> {
        let (index, old) = (self.index, self.old_key());
        let mut items: Vec<_> = self.sources().filter_map(|store| self.edit(store, &old, false)).collect();
        for holder in old.iter().flat_map(|key| &index.key(*key).holders).map(|id| index.holder(*id)) {
            let is_switched =
                index.secret(holder.namespace(), holder.name()).is_some_and(|own| !own.issuers.is_empty());
            items.extend(
                (!is_switched)
                    .then(|| Item::new(holder.object, "holds the old key: destroy it", Some(false))),
            );
        }
        items
    }

    fn old_key(&self) -> BTreeSet<KeyId> {
        self.old.authorities.first().copied().into_iter().collect()
    }

    pub(super) fn has_mounted_ca_crt(&self) -> bool {
        self.leaves(&self.old).any(|(holder, _)| {
            holder.certificates.iter().any(|held| last_key(&held.field) == "ca.crt")
                && self
                    .index
                    .consumers
                    .mounts_of_object(holder.object)
                    .iter()
                    .any(|(_, mount)| mount.takes("ca.crt"))
        })
    }
}
