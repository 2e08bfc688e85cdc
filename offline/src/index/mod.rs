//! One index of the input, which serves every join between objects.
//!
//! Each object is read once, on its own, into [`Facts`]. Joining those takes linear time. A key is
//! known by its public half, never by a name, and a signature is verified only when it is asked for.

mod chains;
pub mod consumers;
mod facts;
mod grants;
mod holder;
mod issuances;
mod issuers;
mod keys;
mod marks;
mod renewal;
mod search;
mod secrets;
mod serving;
mod sharing;
mod shim;
mod signers;
mod stale;
mod trust;

use std::collections::{BTreeMap, HashMap};

use pki_contract::internals::contract::Contract;
use pki_contract::internals::resource::{Kind, is_subdomain};
use rayon::prelude::*;

use crate::{Manifests, Object, Policy};
pub use chains::{Chain, Pool, last_key};
use consumers::Consumers;
pub(crate) use facts::Facts;
pub use grants::TenantGrants;
pub use holder::{HeldCertificate, HeldKey, Holder};
pub use issuances::Issuance;
pub use issuers::{Backend, Issuer, Issuers};
pub use keys::{KeyPair, KnownCertificate};
pub use marks::{Marks, Upstream, all_known, metadata};
pub use renewal::{DAY, Renewal, Renewer};
pub(crate) use search::is_searched_at_admission;
pub use secrets::{Secret, data_keys};
pub use serving::{Candidates, covers};
pub(crate) use shim::count_unknown_issuers;
pub use signers::Signer;
pub use stale::Stale;
pub use trust::TrustStore;

/// A position in `Index::holders`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HolderId(usize);

/// A position in `Index::keys`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyId(usize);

/// A position in `Index::certificates`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CertificateId(usize);

impl crate::Place {
    /// `NAMESPACE/NAME`, or the name alone.
    pub fn full_name(&self) -> String {
        match self.namespace.as_str() {
            "" => self.name.clone(),
            namespace => format!("{namespace}/{}", self.name),
        }
    }

    /// `Kind NAMESPACE/NAME`, for a sentence.
    pub fn words(&self) -> String {
        format!("{} {}", self.kind, self.full_name())
    }

    /// `Kind/NAMESPACE/NAME` or `Kind/NAME`.
    pub fn reference(&self) -> String {
        format!("{}/{}", self.kind, self.full_name())
    }
}

pub struct Index<'a> {
    pub contract: &'a Contract,
    pub manifests: &'a Manifests,
    pub issuers: Issuers<'a>,
    /// What cert-manager is asked to sign, in the order of the input.
    pub issuances: Vec<Issuance<'a>>,
    /// Secrets and Certificates that could not be read.
    pub malformed: Vec<&'a Object>,
    pub consumers: Consumers<'a>,
    pub trust_stores: Vec<TrustStore<'a>>,
    /// Positions in `issuances`, by the Certificate's namespace and name.
    certificates_by_name: HashMap<(String, String), usize>,
    holders: Vec<Holder<'a>>,
    keys: Vec<KeyPair<'a>>,
    certificates: Vec<KnownCertificate>,
    /// By namespace, then name.
    secrets: BTreeMap<String, BTreeMap<String, Secret<'a>>>,
    authorities: signers::Authorities<'a>,
}

impl<'a> Index<'a> {
    pub fn new(policy: &'a Policy, manifests: &'a Manifests) -> Self {
        let facts = manifests.objects.par_iter().map(|object| Facts::of(&policy.0, object)).collect();
        Self::join(&policy.0, manifests, facts)
    }

    /// `facts` are those of each object, in order.
    pub(crate) fn join(contract: &'a Contract, manifests: &'a Manifests, facts: Vec<Facts<'a>>) -> Self {
        let mut index = Self {
            contract,
            manifests,
            issuers: Issuers::read(manifests),
            issuances: Vec::new(),
            malformed: Vec::new(),
            consumers: Consumers::read(manifests),
            trust_stores: Vec::new(),
            certificates_by_name: HashMap::new(),
            holders: Vec::new(),
            keys: Vec::new(),
            certificates: Vec::new(),
            secrets: BTreeMap::new(),
            authorities: signers::Authorities::default(),
        };
        let (mut ids, grants) = (keys::Ids::default(), TenantGrants::read(contract, manifests));
        for Facts { found, issuances, malformed } in facts {
            if let Some(mut found) = found {
                let Object { kind, place, .. } = found.object;
                found.marks.is_exposed |=
                    *kind == Some(Kind::Secret) && grants.role_for(&place.namespace, &place.name).is_some();
                index.add_holder(*found, &mut ids);
            }
            index.issuances.extend(issuances);
            index.malformed.extend(malformed);
        }
        index.issuances.extend(Issuance::by_shim(contract, manifests, &index.issuers));
        issuances::drop_needless(&mut index.issuances);
        index.list_secrets();
        index.find_homes();
        index.authorities = signers::Authorities::of(&index);
        index.mark_shared();
        index.mark_copies_of_guarded();
        index.fill_ca_bundles();
        index.trust_stores = index.list_trust_stores();
        index
    }

    fn fill_ca_bundles(&mut self) {
        let mut by_field = HashMap::<_, Vec<_>>::new();
        for holder in self.holders.iter().filter(|holder| holder.object.kind.is_none()) {
            for held in holder.certificates.iter().filter(|held| last_key(&held.field) == "caBundle") {
                let place = (std::ptr::from_ref(holder.object), held.field.clone());
                by_field.entry(place).or_default().push(held.certificate);
            }
        }
        for webhook in &mut self.consumers.webhooks {
            let place = (std::ptr::from_ref(webhook.object), webhook.ca_bundle_field());
            webhook.ca_bundle = by_field.remove(&place).unwrap_or_default();
        }
    }

    /// An object of this kind that is not in the input does not exist.
    pub fn has_all(&self, kind: Kind) -> bool {
        self.manifests.has_all(kind.group(), kind.name())
    }

    /// False where Helm, Kustomize or a placeholder will decide on the object's namespace.
    pub fn knows_namespace(&self, object: &Object) -> bool {
        let namespace = &object.place.namespace;
        let is_given = object.names_namespace || !self.manifests.is_namespace_assumed;
        namespace.is_empty() || is_given && is_subdomain(namespace)
    }

    /// Every object that holds a key or a certificate, in the order of the input.
    pub fn holders(&self) -> impl Iterator<Item = (HolderId, &Holder<'a>)> {
        self.holders.iter().enumerate().map(|(at, holder)| (HolderId(at), holder))
    }

    /// Every key of which the input has the private half, a certificate, or both.
    pub fn keys(&self) -> impl Iterator<Item = (KeyId, &KeyPair<'a>)> {
        self.keys.iter().enumerate().map(|(at, key)| (KeyId(at), key))
    }

    /// Every certificate, once however many objects hold it.
    pub fn certificates(&self) -> impl Iterator<Item = (CertificateId, &KnownCertificate)> {
        self.certificates.iter().enumerate().map(|(at, known)| (CertificateId(at), known))
    }
}

#[expect(clippy::indexing_slicing, reason = "only the index makes ids, and it removes nothing")]
impl<'a> Index<'a> {
    pub fn holder(&self, id: HolderId) -> &Holder<'a> {
        &self.holders[id.0]
    }

    pub fn key(&self, id: KeyId) -> &KeyPair<'a> {
        &self.keys[id.0]
    }

    pub fn certificate(&self, id: CertificateId) -> &KnownCertificate {
        &self.certificates[id.0]
    }

    fn key_mut(&mut self, id: KeyId) -> &mut KeyPair<'a> {
        &mut self.keys[id.0]
    }

    fn certificate_mut(&mut self, id: CertificateId) -> &mut KnownCertificate {
        &mut self.certificates[id.0]
    }
}
