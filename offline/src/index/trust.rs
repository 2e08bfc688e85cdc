//! The places that say whom clients trust, each once: a Bundle with its sources, a group of equal copies,
//! or an object that someone keeps by hand.

use std::collections::{BTreeSet, HashMap, HashSet};

use pki_contract::internals::resource::{Kind, Step};

use super::chains::{Pool, last_key};
use super::consumers::{Bundle, BundleSource};
use super::{CertificateId, Holder, HolderId, Index, KeyId, Upstream, metadata};
use crate::Object;

const NAMESPACE_FLAG: &str = "--trust-namespace=";

pub struct TrustStore<'a> {
    /// A Bundle, the first of several copies, or the object that holds the certificates.
    pub object: &'a Object,
    /// Where its certificates lie. For a Bundle that is mostly in other objects.
    pub pools: Vec<(HolderId, Pool)>,
    pub keys: BTreeSet<KeyId>,
    /// Present for copies.
    pub upstream: Option<Upstream>,
    /// The copies that hold the same keys, the first included.
    pub copies: Vec<HolderId>,
    /// False for a Bundle with a source that is not in the input.
    pub is_complete: bool,
    pub has_public_roots: bool,
}

impl TrustStore<'_> {
    pub fn is_bundle(&self) -> bool {
        self.object.is("trust.cert-manager.io", "Bundle")
    }

    pub fn trusts_any(&self, keys: &BTreeSet<KeyId>) -> bool {
        !self.keys.is_disjoint(keys)
    }

    /// The name of the Bundle that it is, or that it is a copy of.
    pub fn bundle_name(&self) -> Option<&str> {
        match &self.upstream {
            Some(Upstream::Bundle(name)) => Some(name),
            _ => self.is_bundle().then_some(&self.object.place.name),
        }
    }

    pub fn certificates(&self) -> impl Iterator<Item = CertificateId> {
        self.pools.iter().flat_map(|(_, pool)| pool.certificates.iter().copied())
    }
}

impl<'a> Index<'a> {
    /// The pool to edit so as to change what the store says about these keys.
    pub fn pool_with<'s>(
        &self,
        store: &'s TrustStore,
        keys: &BTreeSet<KeyId>,
    ) -> Option<&'s (HolderId, Pool)> {
        let has = |id: &CertificateId| keys.contains(&self.certificate(*id).key);
        let pools = store.pools.iter().filter(|(_, pool)| pool.certificates.iter().any(has));
        pools.min_by_key(|(holder, _)| !self.holder(*holder).keys.is_empty())
    }

    /// Bundles come first.
    pub(super) fn list_trust_stores(&self) -> Vec<TrustStore<'a>> {
        let mut stores = self.stores_of_bundles();
        let sources: HashSet<_> = stores.iter().flat_map(|store| &store.pools).map(|(id, _)| *id).collect();
        let mut groups = HashMap::new();
        for (id, holder) in self.holders().filter(|(_, holder)| !holder.is_history()) {
            if sources.contains(&id) && self.consumers.mounts_of_object(holder.object).is_empty() {
                continue;
            }
            let pools: Vec<_> = self.trusted_pools(holder).into_iter().map(|pool| (id, pool)).collect();
            // The files of a Secret or a ConfigMap are often read as one folder.
            let is_folder = matches!(holder.object.kind, Some(Kind::Secret | Kind::ConfigMap));
            for pools in pools.chunks(if is_folder { usize::MAX } else { 1 }) {
                let mut store = self.store(holder.object, pools.to_vec());
                let Some(upstream) = &holder.marks.upstream else {
                    stores.push(store);
                    continue;
                };
                let at =
                    *groups.entry((upstream, Vec::from_iter(store.certificates()))).or_insert(stores.len());
                store.upstream = Some(upstream.clone());
                stores.extend((at == stores.len()).then_some(store));
                if let Some(group) = stores.get_mut(at).filter(|group| group.copies.last() != Some(&id)) {
                    group.copies.push(id);
                }
            }
        }
        stores
    }

    fn store(&self, object: &'a Object, pools: Vec<(HolderId, Pool)>) -> TrustStore<'a> {
        let certificates = pools.iter().flat_map(|(_, pool)| &pool.certificates);
        let keys = certificates.map(|id| self.certificate(*id).key).collect();
        let (upstream, copies) = (None, Vec::new());
        TrustStore { object, pools, keys, upstream, copies, is_complete: true, has_public_roots: false }
    }

    /// The `ca.crt` beside a certificate comes and goes with it, unless it is another CA's. Annotations,
    /// a status and the examples in a CRD's schema only tell of certificates.
    fn trusted_pools(&self, holder: &Holder<'a>) -> Vec<Pool> {
        let mut pools = self.pools(holder);
        pools.retain(|pool| match pool.field.steps() {
            [Step::Key(top), ..] if top == "metadata" || top == "status" => false,
            [_, Step::Key(second), ..] => second != "versions",
            _ => true,
        });
        if pools.is_empty() || holder.keys.is_empty() && !holder.marks.is_cert_managers {
            return pools;
        }
        let issuers: HashSet<_> = (holder.certificates.iter().map(|held| self.x509(held.certificate)))
            .filter(|certificate| !certificate.is_self_issued())
            .map(|certificate| certificate.issuer())
            .collect();
        let is_written_with_it = holder.marks.is_cert_managers;
        pools.retain(|pool| {
            let is_own_ca = pool.certificates.iter().any(|id| issuers.contains(self.x509(*id).subject()));
            holder.marks.kubeconfigs.contains(&pool.field) || !(is_own_ca || is_written_with_it)
        });
        pools
    }

    fn stores_of_bundles(&self) -> Vec<TrustStore<'a>> {
        if self.consumers.bundles.is_empty() {
            return Vec::new();
        }
        let mut by_name = HashMap::<&str, Vec<HolderId>>::new();
        for (id, holder) in self.holders() {
            by_name.entry(holder.name()).or_default().push(id);
        }
        let configured = self.trust_namespace();
        let home = configured.unwrap_or(&self.issuers.cluster_namespace);
        let at_home: Vec<_> = self.holders().filter(|(_, holder)| holder.namespace() == home).collect();
        let find = |source: &BundleSource| -> Vec<HolderId> {
            let is_kind = |id: &HolderId| self.holder(*id).object.kind == Some(source.kind);
            if let Some(selector) = &source.selector {
                let selected =
                    at_home.iter().filter(|(_, each)| selector.selects(&metadata(each.object).labels));
                return selected.map(|(id, _)| *id).filter(is_kind).collect();
            }
            let named = by_name.get(&*source.name).into_iter().flatten().copied().filter(is_kind);
            let (here, elsewhere): (Vec<_>, Vec<_>) =
                named.partition(|id| self.holder(*id).namespace() == home);
            if here.is_empty() && configured.is_none() && elsewhere.len() == 1 { elsewhere } else { here }
        };
        let store = |bundle: &Bundle<'a>| {
            let named = by_name.get(&*bundle.object.place.name).into_iter().flatten();
            let own = named.filter(|id| std::ptr::eq(self.holder(**id).object, bundle.object));
            let mut pools: Vec<_> = own.flat_map(|id| self.fields_of(*id, "inLine")).collect();
            let mut is_complete = true;
            for source in &bundle.sources {
                let before = pools.len();
                pools.extend(find(source).into_iter().flat_map(|id| self.fields_of(id, &source.key)));
                is_complete &= pools.len() > before;
            }
            let has_public_roots = bundle.has_public_roots;
            TrustStore { is_complete, has_public_roots, ..self.store(bundle.object, pools) }
        };
        self.consumers.bundles.iter().map(store).collect()
    }

    /// The certificates under this key, or under every key if it is empty.
    fn fields_of(&self, id: HolderId, key: &str) -> Vec<(HolderId, Pool)> {
        let fields = self.holder(id).certificates.chunk_by(|one, next| one.field == next.field);
        let pools = fields.filter_map(|held| {
            let field = held.first().filter(|first| key.is_empty() || last_key(&first.field) == key)?;
            Some(Pool {
                field: field.field.clone(),
                certificates: held.iter().map(|each| each.certificate).collect(),
            })
        });
        pools.map(|pool| (id, pool)).collect()
    }

    /// What trust-manager's flag says, if its Deployment is in the input.
    fn trust_namespace(&self) -> Option<&'a str> {
        let mut deployments =
            self.manifests.objects.iter().filter(|each| each.kind == Some(Kind::Deployment));
        deployments.find_map(|each| each.json.split_once(NAMESPACE_FLAG)?.1.split('"').next())
    }
}
