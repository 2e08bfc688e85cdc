//! A bundle or a kubeconfig that has not kept up with a CA.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{RULE, Reported};
use crate::check::prelude::*;
use crate::index::{Chain, Holder, KeyId, Signer, TrustStore, Upstream};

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
                        Quoted(&stale.issuance.issuer),
                        stale.chain.holder.object.place.words(),
                        stale.authority.holder.object.place.words()
                    );
                    let related = [stale.authority.holder.object, stale.chain.holder.object];
                    self.report(store, &old, (&problem, &stale.authority, &related), out, reported);
                }
            }
        }
    }

    /// It trusts a name that CAs of its own namespace have or were signed by, and the key of none of them.
    fn behind_a_neighbour(&mut self, out: &mut Findings<'a>, reported: &mut Reported<'a>) {
        let (index, neighbours) = (self.index, neighbours(self.index));
        // Every cluster calls its CA `kubernetes`, so a name may well mean a CA that lives elsewhere.
        let of_cluster = |store: &&TrustStore| matches!(store.upstream, Some(Upstream::ControlPlane(_)));
        let cluster: HashSet<_> =
            index.trust_stores.iter().filter(of_cluster).flat_map(|store| &store.keys).collect();
        let is_elsewhere = |key: &KeyId| index.key(*key).original.is_some() || cluster.contains(key);
        // Other copies are judged at their source.
        let is_judged = |store: &&TrustStore| matches!(store.upstream, None | Some(Upstream::Published(_)));
        for store in index.trust_stores.iter().filter(is_judged) {
            let mut by_name = BTreeMap::<_, BTreeSet<KeyId>>::new();
            for (first, pool) in &store.pools {
                let namespaces = store.copies.iter().chain([first]).map(|id| index.holder(*id).namespace());
                for known in pool
                    .certificates
                    .iter()
                    .map(|id| index.certificate(*id))
                    .filter(|known| known.certificate.is_ca())
                {
                    let names = namespaces.clone().map(|namespace| (namespace, known.certificate.subject()));
                    for name in names.filter(|name| neighbours.contains_key(name)) {
                        by_name.entry(name).or_default().insert(known.key);
                    }
                }
            }
            for (name, keys) in by_name.into_iter().filter(|(_, keys)| !keys.iter().any(is_elsewhere)) {
                let Some(all @ [authority, ..]) = neighbours.get(&name).map(Vec::as_slice) else { continue };
                let is_known = all.iter().all(|chain| index.signer(chain.certificate) != Signer::Unverified);
                let current =
                    all.iter().flat_map(|chain| index.lineage(index.certificate(chain.certificate).key));
                if !is_known || !self.lacks(store, &current.collect()) {
                    continue;
                }
                let (own, home) = (index.x509(authority.certificate), authority.holder.object);
                let (label, which) = match own.subject() == name.1 {
                    true => (own.subject_label(), "that this CA has"),
                    false => (own.issuer_label(), "that signed the CA"),
                };
                let problem = format!(
                    "trusts a CA called \"{}\", but not the key {which} in {}",
                    Quoted(&label),
                    home.place.words()
                );
                self.report(store, &keys, (&problem, authority, &[home]), out, reported);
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
        let name = index.x509(root).issuer_label();
        let place = match &store.upstream {
            Some(upstream) => format!("to {upstream}, of which this is a copy, and check that it is copied"),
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

/// The CAs whose keys lie in each namespace, under their own name and under their signer's.
fn neighbours<'i, 'a>(index: &'i Index<'a>) -> HashMap<(&'i str, &'i [u8]), Vec<Chain<'i, 'a>>> {
    let mut neighbours = HashMap::<_, Vec<_>>::new();
    let has_ca_key =
        |holder: &Holder| holder.keys.iter().filter_map(|held| held.key).any(|key| index.key(key).is_ca);
    for (_, holder) in index.holders().filter(|(_, holder)| has_ca_key(holder) && !holder.is_history()) {
        for chain in index.chains(holder) {
            let own = index.x509(chain.certificate);
            if own.is_ca() && !own.has_empty_issuer() && index.knows_namespace(holder.object) {
                for name in BTreeSet::from([own.subject(), own.issuer()]) {
                    neighbours.entry((holder.namespace(), name)).or_default().push(chain);
                }
            }
        }
    }
    neighbours
}
