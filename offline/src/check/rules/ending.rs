//! The bundles and the certificates that end before some day, for `expired` and `expiring`.

use std::collections::{HashMap, HashSet};

use crate::check::prelude::*;
use crate::index::{CertificateId, Chain, Holder, Pool, TrustStore, last_key};

/// An object with more fields of certificates than this is a folder of roots, which ends with its last.
const MOST_SEPARATE: usize = 10;

/// A bundle in which every certificate ends in time.
pub struct EndingBundle<'i, 'a> {
    pub store: &'i TrustStore<'a>,
    pub holder: &'i Holder<'a>,
    pub field: &'i FieldPath,
    /// The one that lasts longest.
    pub last: CertificateId,
}

impl EndingBundle<'_, '_> {
    pub fn fix(&self) -> String {
        match (&self.store.upstream, self.store.copies.len()) {
            (Some(upstream), 0 | 1) => format!("this is a copy, so renew {upstream}"),
            (Some(upstream), copies) => format!("this is one of {copies} copies, so renew {upstream}"),
            (None, _) if self.store.is_bundle() => {
                format!("add the current CA here, from where {} copies it", self.store.object.place.words())
            }
            (None, _) => "add the current CA".into(),
        }
    }
}

/// Copies are left out where their source has the same end.
pub fn bundles<'i, 'a>(index: &'i Index<'a>, deadline: i64) -> Vec<EndingBundle<'i, 'a>> {
    let end = |id: &CertificateId| index.x509(*id).not_after;
    let mut all = Vec::new();
    for store in index.trust_stores.iter().filter(|store| store.is_complete && !store.has_public_roots) {
        let is_one = store.is_bundle() || store.pools.len() > MOST_SEPARATE;
        let mut latest = HashMap::new();
        for own in store.certificates().map(|id| index.x509(id)) {
            let known = latest.entry(own.subject()).or_insert(own.not_after);
            *known = own.not_after.max(*known);
        }
        let is_superseded = |pool: &Pool, last: CertificateId| {
            let says_so =
                last_key(&pool.field).split(['-', '.', '_']).any(|word| matches!(word, "old" | "previous"));
            says_so && store.pools.len() > 1
                || latest.get(index.x509(last).subject()).is_some_and(|end| *end >= deadline)
        };
        for pools in store.pools.chunks(if is_one { usize::MAX } else { 1 }) {
            let held = pools
                .iter()
                .flat_map(|(holder, pool)| pool.certificates.iter().map(move |id| (*holder, pool, *id)));
            let Some((holder, pool, last)) = held.max_by_key(|(.., id)| end(id)) else { continue };
            let is_own = index.key(index.certificate(last).key).holders.contains(&holder);
            if end(&last) < deadline && !is_own && !is_superseded(pool, last) {
                all.push(EndingBundle { store, holder: index.holder(holder), field: &pool.field, last });
            }
        }
    }
    let at_source: HashSet<_> =
        all.iter().filter(|each| each.store.upstream.is_none()).map(|each| each.last).collect();
    all.retain(|each| {
        each.store.upstream.is_none() || !at_source.contains(&each.last) && index.home_of(each.last).is_none()
    });
    let mut listed = HashSet::new();
    all.retain(|each| listed.insert((&each.holder.object.place, each.last)));
    all
}

/// The chains in which a certificate may end in time, CAs first. Each comes with the CAs above it.
pub fn chains<'i, 'a>(index: &'i Index<'a>, deadline: i64) -> Vec<(Chain<'i, 'a>, Vec<CertificateId>)> {
    let ending =
        index.certificates().map(|(_, known)| &known.certificate).filter(|own| own.not_after < deadline);
    let names: HashSet<_> = ending.filter(|own| own.is_ca()).map(|own| own.subject()).collect();
    let mut all = Vec::new();
    for (_, holder) in index.holders().filter(|(_, holder)| !holder.is_history() && !holder.marks.is_next_key)
    {
        // Names rule out most, which spares their signatures.
        let is_suspect =
            holder.certificates.iter().any(|held| names.contains(index.x509(held.certificate).issuer()));
        for chain in index.chains(holder) {
            let path = if is_suspect { index.path(&chain) } else { Vec::new() };
            all.push((chain, path));
        }
    }
    all.sort_by_key(|(chain, _)| (chain.holder.marks.is_copy, !index.x509(chain.certificate).is_ca()));
    all
}
