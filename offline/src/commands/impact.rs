//! `impact`: what a rotation of one CA touches.

use std::collections::{BTreeSet, HashMap, HashSet};

use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::workload::Workload;
use pki_contract::internals::resource::{Kind, Resource};
use rayon::prelude::*;
use serde::Serialize;

use crate::index::{CertificateId, HolderId, Index, KeyId, Signer};
use crate::{Document, Object, Place};

/// Each list is in the order of the input.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Impact<'a> {
    /// The Secret with the CA's key, if the CA was named by its certificate.
    pub key: Vec<&'a Place>,
    /// Other objects that hold the CA's private key.
    pub key_copies: Vec<&'a Place>,
    /// The objects that use a certificate which it signed.
    pub signed: Vec<&'a Place>,
    /// The same for the CAs below it.
    pub signed_below: Vec<&'a Place>,
    /// Those that name it as their issuer, and whose signature could not be checked.
    pub unverified: Vec<&'a Place>,
    pub issuers: Vec<&'a Place>,
    /// The Certificates, Ingresses and Gateways that those issuers serve.
    pub orders: Vec<&'a Place>,
    /// Other objects that hold its certificate, to trust it.
    pub bundles: Vec<&'a Place>,
    /// What mounts the CA or any of the above.
    pub workloads: Vec<&'a Place>,
    /// What the input lacks, so that an empty list means "unknown".
    pub gaps: Vec<&'static str>,
}

impl<'a> Impact<'a> {
    /// The CA is named by the Secret with its key, or by an object that holds its certificate.
    pub fn of(index: &Index<'a>, namespace: &str, name: &str) -> Result<Self, String> {
        let named =
            index.holders().filter(|(_, holder)| (holder.namespace(), holder.name()) == (namespace, name));
        let named: BTreeSet<HolderId> = named.map(|(id, _)| id).collect();
        let keys = authority_keys(index, &named);
        let secret = index.secret(namespace, name);
        if keys.is_empty() && !secret.is_some_and(|secret| index.holds_ca_key(secret)) {
            let what =
                if named.is_empty() && secret.is_none() { "is not in the input" } else { "is not a CA" };
            return Err(format!("{namespace}/{name} {what}; `inventory` lists the CAs and who signed what"));
        }

        let family = Family::below(index, &keys);
        let own_certificates = keys.iter().flat_map(|key| &index.key(*key).certificates);
        // Each object is listed once, under the first heading that fits.
        let mut touched = named;
        let mut list = |holders: BTreeSet<HolderId>| -> Vec<&'a Place> {
            let new = holders.into_iter().filter(|id| touched.insert(*id));
            new.map(|id| &index.holder(id).object.place).collect()
        };
        let mut impact = Self {
            key: list(keys.iter().filter_map(|key| index.key(*key).original).collect()),
            key_copies: list(keys.iter().flat_map(|key| index.key(*key).holders.clone()).collect()),
            signed: list(users(index, &family.children)),
            signed_below: list(users(index, &family.further)),
            unverified: list(users(index, &family.unverified)),
            bundles: list(in_use(index, own_certificates.flat_map(|id| &index.certificate(*id).holders))),
            ..Self::default()
        };

        let mut issuers: Vec<&Object> = keys.iter().flat_map(|key| index.issuers_of(*key)).collect();
        issuers.extend(secret.iter().flat_map(|secret| &secret.issuers));
        impact.add_issuers(index, &issuers);

        let holders = touched.iter().map(|id| index.holder(*id));
        let mut sources: HashSet<_> = holders
            .filter_map(|holder| Some((holder.object.kind?, holder.namespace(), holder.name())))
            .collect();
        sources.extend(secret.map(|_| (Kind::Secret, namespace, name)));
        let ordered: HashSet<&Place> = impact.orders.iter().copied().collect();
        for order in index.orders.iter().filter(|order| ordered.contains(&order.object.place)) {
            sources.extend(order.secret.as_ref().map(|(name, _)| (Kind::Secret, order.namespace(), &**name)));
        }
        let workloads =
            index.manifests.documents.par_iter().filter(|document| mounts(index, document, &sources));
        impact.workloads = workloads.map(|document| &document.place).collect();

        if keys.is_empty() {
            impact
                .gaps
                .push("the CA's key and certificate are not in the input, so what it signed is unknown");
        }
        if !Workload::KINDS.iter().any(|kind| index.manifests.has_kind(kind.group(), kind.name())) {
            impact.gaps.push("the input has no Pods or workloads, so what mounts these is unknown");
        }
        Ok(impact)
    }

    fn add_issuers(&mut self, index: &Index<'a>, issuers: &[&'a Object]) {
        let mut serving = HashSet::new();
        self.issuers =
            issuers.iter().map(|issuer| &issuer.place).filter(|place| serving.insert(*place)).collect();
        for order in index.orders.iter().filter(|order| order.secret.is_some()) {
            let issuer = index.issuers.find(order.namespace(), &order.issuer);
            if issuer.is_some_and(|issuer| serving.contains(&issuer.object.place)) {
                self.orders.push(&order.object.place);
            }
        }
        self.orders.dedup();
    }
}

/// The CA keys in these objects. Where they hold nothing but CAs' certificates, those CAs' keys.
fn authority_keys(index: &Index, holders: &BTreeSet<HolderId>) -> BTreeSet<KeyId> {
    let holders = || holders.iter().map(|id| index.holder(*id));
    let held = holders().flat_map(|holder| &holder.keys).filter_map(|held| held.key);
    let with_key: BTreeSet<_> = held.filter(|key| index.key(*key).is_ca).collect();
    let certificates = holders().flat_map(|holder| &holder.certificates);
    let published: BTreeSet<_> = certificates.map(|held| index.certificate(held.certificate).key).collect();
    if with_key.is_empty() && published.iter().all(|key| index.key(*key).is_ca) {
        published
    } else {
        with_key
    }
}

/// The certificates below a CA.
#[derive(Default)]
struct Family {
    children: Vec<CertificateId>,
    further: Vec<CertificateId>,
    unverified: Vec<CertificateId>,
}

impl Family {
    fn below(index: &Index, keys: &BTreeSet<KeyId>) -> Self {
        let mut by_issuer = HashMap::<&[u8], Vec<CertificateId>>::new();
        for (id, known) in index.certificates() {
            by_issuer.entry(known.certificate.issuer()).or_default().push(id);
        }
        // Each name's certificates are verified once, however many CAs of the family share the name.
        let mut by_signer = HashMap::<KeyId, Vec<CertificateId>>::new();
        let (mut family, mut seen) = (Self::default(), keys.clone());
        let mut waiting: Vec<KeyId> = keys.iter().copied().collect();
        while let Some(key) = waiting.pop() {
            for own in &index.key(key).certificates {
                let naming =
                    by_issuer.remove(index.certificate(*own).certificate.subject()).unwrap_or_default();
                for (id, signer) in
                    naming.into_par_iter().map(|id| (id, index.signer(id))).collect::<Vec<_>>()
                {
                    match signer {
                        Signer::Verified(signer) => by_signer.entry(signer).or_default().push(id),
                        Signer::Unverified => family.unverified.push(id),
                        Signer::Itself | Signer::Absent => {}
                    }
                }
            }
            let signed = by_signer.remove(&key).unwrap_or_default();
            let below = signed.iter().map(|id| index.certificate(*id).key);
            waiting.extend(below.filter(|key| index.key(*key).is_ca && seen.insert(*key)));
            if keys.contains(&key) { &mut family.children } else { &mut family.further }.extend(signed);
        }
        family
    }
}

/// The objects that hold these certificates' keys. For a key outside the input, those that hold the certificate.
fn users(index: &Index, certificates: &[CertificateId]) -> BTreeSet<HolderId> {
    let holders = certificates.iter().map(|id| index.certificate(*id)).flat_map(|known| {
        let with_key = &index.key(known.key).holders;
        if with_key.is_empty() { &known.holders } else { with_key }
    });
    in_use(index, holders)
}

fn in_use<'i>(index: &Index, holders: impl Iterator<Item = &'i HolderId>) -> BTreeSet<HolderId> {
    holders.copied().filter(|id| !index.holder(*id).is_history()).collect()
}

/// A Deployment stands for its ReplicaSets and their Pods.
fn mounts(index: &Index, document: &Document, sources: &HashSet<(Kind, &str, &str)>) -> bool {
    if !Workload::KINDS.contains(&document.kind) {
        return false;
    }
    let (namespace, budget) = (&*document.place.namespace, Budget::default());
    let Ok(resource) = Resource::parse(document.kind, &document.json, namespace, &budget) else {
        return false;
    };
    let has_parent = resource.meta.owner_references.iter().any(|owner| {
        let mut kinds = Workload::KINDS.iter().filter(|kind| kind.name() == &*owner.kind);
        kinds.any(|kind| index.manifests.has_kind(kind.group(), kind.name()))
    });
    let Ok(workload) = Workload::of(&resource) else { return false };
    !has_parent
        && workload.mounts().iter().any(|mount| sources.contains(&(mount.kind, namespace, mount.name)))
}
