//! A bundle or a kubeconfig that has not kept up with a CA.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{RULE, Reported};
use crate::check::prelude::*;
use crate::index::{Chain, KeyId, TrustStore, Upstream};

struct Stores<'i, 'a> {
    index: &'i Index<'a>,
    /// Positions in `Index::trust_stores`.
    by_key: HashMap<KeyId, Vec<usize>>,
    by_name: HashMap<(&'a str, &'a str), Vec<&'i TrustStore<'a>>>,
    /// The Bundles that have a finding, which their copies then need not have.
    bundles: HashSet<&'i str>,
}

pub fn check<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>, reported: &mut Reported<'a>) {
    let index = scene.index;
    let mut stores =
        Stores { index, by_key: HashMap::new(), by_name: HashMap::new(), bundles: HashSet::new() };
    for (at, store) in index.trust_stores.iter().enumerate() {
        for key in &store.keys {
            stores.by_key.entry(*key).or_default().push(at);
        }
        let place = &store.object.place;
        stores.by_name.entry((&place.namespace, &place.name)).or_default().push(store);
    }
    stores.behind_an_issuer(scene.now, out, reported);
    stores.behind_a_neighbour(out, reported);
}

impl<'i, 'a> Stores<'i, 'a> {
    /// It verifies certificates from an issuer's former CA, and not those from its current one.
    fn behind_an_issuer(&mut self, now: i64, out: &mut Findings<'a>, reported: &mut Reported<'a>) {
        let (index, mut asked) = (self.index, HashSet::new());
        for stale in index.stale_certificates(now) {
            let trusted = |keys: &BTreeSet<KeyId>| -> BTreeSet<KeyId> {
                keys.iter().copied().filter(|key| self.by_key.contains_key(key)).collect()
            };
            let (old, current) = (trusted(&stale.old), trusted(&stale.current));
            if !asked.insert((old.clone(), current.clone())) {
                continue;
            }
            let former = old.difference(&current).filter_map(|key| self.by_key.get(key));
            let positions: BTreeSet<_> = former.flatten().copied().collect();
            for store in positions.into_iter().filter_map(|at| index.trust_stores.get(at)) {
                // Other copies follow their source, which is a CA's or a leaf's own Secret.
                let is_kept = matches!(store.upstream, None | Some(Upstream::Bundle(_)));
                if is_kept && self.lacks(store, &current) {
                    let problem = format!(
                        "verifies certificates that {} once signed, such as {}, but not those from its current CA in {}",
                        Quoted(&stale.order.issuer),
                        stale.chain.holder.object.place.words(),
                        stale.authority.holder.object.place.words()
                    );
                    let related = [stale.authority.holder.object, stale.chain.holder.object];
                    self.report(store, &old, (&problem, &stale.authority, &related), out, reported);
                }
            }
        }
    }

    /// It trusts a name that CAs of its own namespace have, and the key of none of them.
    fn behind_a_neighbour(&mut self, out: &mut Findings<'a>, reported: &mut Reported<'a>) {
        let index = self.index;
        let mut neighbours = HashMap::<(&str, &[u8]), Vec<Chain>>::new();
        let with_ca_key = index.holders().map(|(_, holder)| holder).filter(|holder| {
            !holder.is_history()
                && holder.keys.iter().any(|held| held.key.is_some_and(|key| index.key(key).is_ca))
        });
        for chain in with_ca_key.flat_map(|holder| index.chains(holder)) {
            let own = index.x509(chain.certificate);
            if own.is_ca() && !own.has_empty_issuer() && index.knows_namespace(chain.holder.object) {
                neighbours.entry((chain.holder.namespace(), own.subject())).or_default().push(chain);
            }
        }
        // Every cluster calls its CA `kubernetes`, so a name may well mean a CA that lives elsewhere.
        let published =
            index.trust_stores.iter().filter(|each| matches!(each.upstream, Some(Upstream::Published(_))));
        let published: HashSet<_> = published.flat_map(|store| &store.keys).collect();
        for store in index.trust_stores.iter().filter(|store| store.upstream.is_none()) {
            let mut by_name = BTreeMap::<_, BTreeSet<KeyId>>::new();
            for (holder, pool) in &store.pools {
                for known in pool.certificates.iter().map(|id| index.certificate(*id)) {
                    let name = (index.holder(*holder).namespace(), known.certificate.subject());
                    if known.certificate.is_ca() && neighbours.contains_key(&name) {
                        by_name.entry(name).or_default().insert(known.key);
                    }
                }
            }
            for (name, keys) in by_name {
                if keys.iter().any(|key| index.key(*key).original.is_some() || published.contains(key)) {
                    continue;
                }
                let Some(all @ [authority, ..]) = neighbours.get(&name).map(Vec::as_slice) else { continue };
                let current =
                    all.iter().flat_map(|chain| index.lineage(index.certificate(chain.certificate).key));
                if self.lacks(store, &current.collect()) {
                    let problem = format!(
                        "trusts a CA called \"{}\", but not the key that this CA has in {}",
                        Quoted(&index.x509(authority.certificate).subject_label()),
                        authority.holder.object.place.words()
                    );
                    self.report(
                        store,
                        &keys,
                        (&problem, authority, &[authority.holder.object]),
                        out,
                        reported,
                    );
                }
            }
        }
    }

    /// It is also enough that each workload which mounts it mounts another that has one of the keys.
    fn lacks(&self, store: &TrustStore, keys: &BTreeSet<KeyId>) -> bool {
        if !store.is_complete || store.trusts_any(keys) {
            return false;
        }
        let mounts = self.index.consumers.mounts_of_object(store.object);
        let has_another = |(workload, _): &(&crate::index::consumers::Workload, _)| {
            let others = workload
                .mounts
                .iter()
                .filter_map(|mount| self.by_name.get(&(workload.namespace(), &mount.name)));
            others.flatten().any(|other| other.trusts_any(keys))
        };
        mounts.is_empty() || !mounts.iter().all(has_another)
    }

    fn report(
        &mut self,
        store: &'i TrustStore<'a>,
        old: &BTreeSet<KeyId>,
        (problem, authority, related): (&str, &Chain, &[&Object]),
        out: &mut Findings<'a>,
        reported: &mut Reported<'a>,
    ) {
        let index = self.index;
        let Some((holder, pool)) = index.pool_with(store, old) else { return };
        let object = index.holder(*holder).object;
        if store.bundle_name().is_some_and(|name| !self.bundles.insert(name))
            || !reported.insert(&object.place)
        {
            return;
        }
        let root = index.path(authority).pop().unwrap_or(authority.certificate);
        let name = index.x509(root).subject_label();
        let place = match &store.upstream {
            Some(upstream) => format!("to {upstream}, of which this is a copy"),
            None if store.is_bundle() => {
                format!("here or to another source of {}", store.object.place.words())
            }
            None => "here".into(),
        };
        let message = format_args!("{problem}; add the current \"{}\" {place}", Quoted(&name));
        let finding = RULE.finding(pool.field.clone(), message).about(About::pin(index.x509(root).pin()));
        out.add(object, finding)
            .related(related.iter().copied())
            .related(store.is_bundle().then_some(store.object));
    }
}
