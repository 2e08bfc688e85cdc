//! Keys and certificates, each once, and where a key is at home.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use pki_contract::internals::contract::presets;
use pki_contract::internals::contract::schema::EntryRole;
use pki_contract::internals::material::{Certificate, Pin};
use pki_contract::internals::resource::Step;

use super::search::Found;
use super::{CertificateId, HeldCertificate, HeldKey, Holder, HolderId, Index, KeyId, Signer};
use crate::input::json::Map;

/// A key pair. Its private half and its certificates may lie in different objects.
pub struct KeyPair<'a> {
    pub pin: Pin,
    /// The objects that hold the private half. There may be none.
    pub holders: Vec<HolderId>,
    /// The certificates for this key.
    pub certificates: Vec<CertificateId>,
    pub is_ca: bool,
    /// The Secret that holds the original, if any Secret holds the key. Its namespace is the key's home.
    pub original: Option<HolderId>,
    pub home: Option<&'a str>,
    /// A ClusterIssuer names it, it signed a certificate in another namespace, or it signed such a CA.
    pub is_shared: bool,
}

pub struct KnownCertificate {
    pub certificate: Certificate,
    /// The key that it is for.
    pub key: KeyId,
    pub holders: Vec<HolderId>,
    pub(super) signer: OnceLock<Signer>,
}

/// What has an id so far.
#[derive(Default)]
pub(super) struct Ids {
    keys: HashMap<Pin, KeyId>,
    certificates: HashMap<Vec<u8>, CertificateId>,
}

/// Why a Secret would be a key's original rather than a copy. The fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    is_in_custody: bool,
    serves_cluster_issuer: bool,
    is_in_a_presets_custody: bool,
    is_no_marked_copy: bool,
    lies_beside_cluster_issuers: bool,
    is_listed_ca: bool,
    lies_beside_what_it_signed: bool,
    is_requested: bool,
    /// A Secret from a file has no creation time, and counts as newer than any in a cluster.
    age: Option<Reverse<String>>,
    position: Reverse<HolderId>,
}

impl<'a> Index<'a> {
    pub(super) fn add_holder(&mut self, found: Found<'a>, ids: &mut Ids) {
        let Found { object, unopened, marks, .. } = found;
        let id = HolderId(self.holders.len());
        let mut holder = Holder { object, keys: Vec::new(), certificates: Vec::new(), unopened, marks };
        for (field, pin) in found.keys {
            let key = pin.map(|pin| self.key_id(pin, ids));
            if let Some(key) = key {
                push_once(&mut self.key_mut(key).holders, id);
            }
            holder.keys.push(HeldKey { field, key });
        }
        let mut listed = HashSet::new();
        for (field, certificate) in found.certificates {
            let certificate = self.certificate_id(certificate, ids);
            push_once(&mut self.certificate_mut(certificate).holders, id);
            if listed.insert((field.clone(), certificate)) {
                holder.certificates.push(HeldCertificate { field, certificate });
            }
        }
        self.holders.push(holder);
    }

    fn key_id(&mut self, pin: Pin, ids: &mut Ids) -> KeyId {
        *ids.keys.entry(pin).or_insert_with(|| {
            self.keys.push(KeyPair {
                pin,
                holders: Vec::new(),
                certificates: Vec::new(),
                is_ca: false,
                original: None,
                home: None,
                is_shared: false,
            });
            KeyId(self.keys.len() - 1)
        })
    }

    fn certificate_id(&mut self, certificate: Certificate, ids: &mut Ids) -> CertificateId {
        if let Some(id) = ids.certificates.get(certificate.der()) {
            return *id;
        }
        let (id, key) = (CertificateId(self.certificates.len()), self.key_id(certificate.pin(), ids));
        ids.certificates.insert(certificate.der().to_vec(), id);
        self.key_mut(key).certificates.push(id);
        self.key_mut(key).is_ca |= certificate.is_ca();
        self.certificates.push(KnownCertificate {
            certificate,
            key,
            holders: Vec::new(),
            signer: OnceLock::new(),
        });
        id
    }

    /// Settles for each key whether it is a CA's, and which Secret is its original.
    pub(super) fn find_homes(&mut self) {
        let issuer_names = self.issuer_names_by_namespace();
        let mut settled = Vec::new();
        for (id, key) in self.keys() {
            let secrets: Vec<_> =
                key.holders.iter().copied().filter(|at| self.holder(*at).is_secret()).collect();
            let is_uncertified_ca = key.certificates.is_empty()
                && secrets.iter().any(|at| self.is_called_a_ca(self.holder(*at), id));
            let original = match secrets.as_slice() {
                [only] => Some(*only),
                several => several.iter().copied().max_by_key(|at| self.claim(*at, key, &issuer_names)),
            };
            settled.push((
                key.is_ca || is_uncertified_ca,
                original,
                original.map(|at| self.holder(at).namespace()),
            ));
        }
        for (key, (is_ca, original, home)) in self.keys.iter_mut().zip(settled) {
            (key.is_ca, key.original, key.home) = (is_ca, original, home);
        }
    }

    /// All that there is to go by where the input has no certificate for a key.
    fn is_called_a_ca(&self, holder: &Holder, key: KeyId) -> bool {
        let last_step = holder.field_of(key).and_then(|field| field.steps().last());
        holder.marks.role == Some(EntryRole::Ca)
            || matches!(last_step, Some(Step::Key(name)) if name == "ca.key")
            || self.secret(holder.namespace(), holder.name()).is_some_and(|secret| !secret.issuers.is_empty())
    }

    /// Each namespace with the issuer names of the certificates whose keys lie there.
    fn issuer_names_by_namespace(&self) -> HashSet<(&str, &[u8])> {
        let mut names = HashSet::new();
        for known in self.certificates.iter().filter(|known| !known.certificate.is_self_issued()) {
            if let Some(first) = self.key(known.key).holders.first() {
                names.insert((self.holder(*first).namespace(), known.certificate.issuer()));
            }
        }
        names
    }

    fn claim(&self, id: HolderId, key: &KeyPair, issuer_names: &HashSet<(&str, &[u8])>) -> Claim {
        let holder = self.holder(id);
        let (namespace, name, marks) = (holder.namespace(), holder.name(), &holder.marks);
        let secret = self.secret(namespace, name);
        let mut presets_custody = presets::PRESETS.iter().flat_map(|(_, preset)| preset.custody.iter());
        let subject = key.certificates.first().map(|first| self.certificate(*first).certificate.subject());
        let metadata = Map::parse(&holder.object.json).unwrap_or_default().map("metadata");
        Claim {
            is_in_custody: self.contract.settings.custody.iter().any(|item| item.is_home(namespace, name)),
            serves_cluster_issuer: secret.is_some_and(|secret| secret.serves_cluster_issuer()),
            is_in_a_presets_custody: presets_custody.any(|item| item.is_home(namespace, name)),
            is_no_marked_copy: !(marks.is_copy || marks.is_next_key || marks.is_helm_release),
            lies_beside_cluster_issuers: namespace == self.issuers.cluster_namespace,
            is_listed_ca: marks.role == Some(EntryRole::Ca),
            lies_beside_what_it_signed: subject.is_some_and(|name| issuer_names.contains(&(namespace, name))),
            is_requested: secret.is_some_and(|secret| secret.is_requested()),
            age: metadata.text("creationTimestamp").map(Reverse),
            position: Reverse(id),
        }
    }

    /// The key's certificate that lasts longest.
    pub fn certificate_of(&self, key: KeyId) -> Option<CertificateId> {
        self.key(key)
            .certificates
            .iter()
            .copied()
            .max_by_key(|id| self.certificate(*id).certificate.not_after)
    }
}

/// Holders are added in order, so a repeat can only be the last.
fn push_once(holders: &mut Vec<HolderId>, id: HolderId) {
    if holders.last() != Some(&id) {
        holders.push(id);
    }
}
