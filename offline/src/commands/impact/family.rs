//! All that lies below one CA.

use std::collections::{BTreeSet, HashMap, VecDeque};

use rayon::prelude::*;

use crate::index::{CertificateId, HolderId, Index, KeyId, Signer};

#[derive(Default)]
pub struct Family {
    /// The CA's key, and then those of the CAs below it, each after its signer's.
    pub authorities: Vec<KeyId>,
    pub children: Vec<CertificateId>,
    /// Signed by the CAs below it.
    pub further: Vec<CertificateId>,
    /// They name one of these CAs as their issuer, with a signature that could not be checked.
    pub unverified: Vec<CertificateId>,
}

impl Family {
    /// It ends at `other`, the CA at the other end of a rotation, since one may have signed the other.
    pub fn below(index: &Index, key: Option<KeyId>, other: Option<KeyId>) -> Self {
        let mut by_issuer = HashMap::<&[u8], Vec<CertificateId>>::new();
        for (id, known) in index.certificates().filter(|(_, known)| Some(known.key) != other) {
            by_issuer.entry(known.certificate.issuer()).or_default().push(id);
        }
        // Each name's certificates are verified once, however many CAs of the family share the name.
        let mut by_signer = HashMap::<KeyId, Vec<CertificateId>>::new();
        let (mut family, mut found, mut waiting) =
            (Self::default(), BTreeSet::from_iter(key), VecDeque::from_iter(key));
        while let Some(authority) = waiting.pop_front() {
            family.authorities.push(authority);
            for own in &index.key(authority).certificates {
                let naming = by_issuer.remove(index.x509(*own).subject()).unwrap_or_default();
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
            let signed = by_signer.remove(&authority).unwrap_or_default();
            let below = signed.iter().map(|id| index.certificate(*id).key);
            waiting.extend(below.filter(|key| index.key(*key).is_ca && found.insert(*key)));
            if Some(authority) == key { &mut family.children } else { &mut family.further }.extend(signed);
        }
        family
    }

    pub fn signed(&self) -> impl Iterator<Item = &CertificateId> {
        self.children.iter().chain(&self.further).chain(&self.unverified)
    }
}

/// The objects that use the certificate: those that hold it with its key. For a key outside the input,
/// all that hold it.
pub fn users(index: &Index, id: CertificateId) -> impl Iterator<Item = HolderId> {
    let known = index.certificate(id);
    let with_key = &index.key(known.key).holders;
    // A key may outlive its certificate, when it is kept at renewal. Both lists are in order.
    let has_it = move |holder: &HolderId| {
        known.holders.binary_search(holder).is_ok() || index.holder(*holder).certificates.is_empty()
    };
    let holders = if with_key.is_empty() { &known.holders } else { with_key };
    holders.iter().copied().filter(move |holder| has_it(holder) && !index.holder(*holder).is_history())
}
