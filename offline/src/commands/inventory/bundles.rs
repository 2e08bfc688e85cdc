//! Tells a cluster's own certificates from the roots of a public trust store.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::index::{CertificateId, HeldCertificate, HolderId, Index, Signer};

/// A field with this many roots is a trust store. Mozilla's has well over a hundred, and a company has a few.
const FEWEST_ROOTS: usize = 20;

pub(super) struct InUse {
    /// The certificates that get a row each.
    pub single: BTreeSet<CertificateId>,
    /// Each set of roots that lie only in trust stores and have signed nothing in the input, with its holders.
    pub bundles: BTreeMap<BTreeSet<CertificateId>, Vec<HolderId>>,
}

impl InUse {
    pub fn of(index: &Index) -> Self {
        let signer = |(id, _)| if let Signer::Verified(key) = index.signer(id) { Some(key) } else { None };
        let signers: HashSet<_> = index.certificates().filter_map(signer).collect();
        let is_idle_root = |held: &HeldCertificate| {
            let known = index.certificate(held.certificate);
            let is_root = known.certificate.is_ca() && known.certificate.is_self_issued();
            is_root && index.key(known.key).holders.is_empty() && !signers.contains(&known.key)
        };
        let holders = || index.holders().filter(|(_, holder)| !holder.is_history());

        let mut single = BTreeSet::new();
        for field in holders().flat_map(|(_, holder)| holder.certificates.chunk_by(|a, b| a.field == b.field))
        {
            let is_store = field.iter().filter(|held| is_idle_root(held)).count() >= FEWEST_ROOTS;
            let own = field.iter().filter(|held| !(is_store && is_idle_root(held)));
            single.extend(own.map(|held| held.certificate));
        }
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        for (id, holder) in holders() {
            let held = holder.certificates.iter().map(|held| held.certificate);
            let roots: BTreeSet<_> = held.filter(|certificate| !single.contains(certificate)).collect();
            if !roots.is_empty() {
                bundles.entry(roots).or_default().push(id);
            }
        }
        // A key is in use, and only a CertificateRequest or the like has its certificate.
        for (id, key) in index.keys() {
            let is_held = key.holders.iter().any(|holder| !index.holder(*holder).is_history());
            if is_held && !key.certificates.iter().any(|certificate| single.contains(certificate)) {
                single.extend(index.certificate_of(id));
            }
        }
        Self { single, bundles }
    }
}
