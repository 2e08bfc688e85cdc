//! Who can get a key, or a signature from it, and through which objects.
//!
//! `roles` and `bindings` boil RBAC down to a few powers. Each way turns those into openings: this file
//! has the plain ways, and `grant`, `deputy` and `acting` the others. `findings` makes `key-reach` of the
//! openings, and `access` the answer of `who-can`.

mod access;
mod acting;
mod bindings;
mod deputy;
mod findings;
mod grant;
mod key;
mod lacks;
mod opening;
mod pods;
mod power;
mod roles;

use std::collections::BTreeSet;

use pki_contract::internals::resource::Fault;
pub use pki_contract::internals::resource::rbac::{Subject, Way};

use crate::Object;
use crate::index::Index;
pub use access::Access;
use acting::Search;
use bindings::{Bindings, CLUSTER};
use deputy::Deputies;
pub use findings::Getter;
pub use key::Key;
use opening::{Opener, Opening, naming, unlimited};
use pods::{Pods, entered_by_name};
use power::Power;

pub struct Reach<'i, 'a> {
    index: &'i Index<'a>,
    bindings: Bindings<'a>,
    pods: Pods<'a>,
    deputies: Deputies<'a>,
    /// The objects that could not be read.
    faults: Vec<(&'a Object, Fault)>,
    /// The ways to every Secret of the cluster. They are searched once, however many keys there are.
    everywhere: Vec<Opening<'a>>,
    /// The bindings less those that give all their subjects such a way, and so add nobody to any one key.
    narrow_bindings: Bindings<'a>,
    /// The subjects of `everywhere` that are not trusted.
    untrusted_everywhere: BTreeSet<Subject>,
}

impl<'i, 'a> Reach<'i, 'a> {
    pub fn new(index: &'i Index<'a>) -> Self {
        let mut faults = Vec::new();
        let bindings = Bindings::read(index.manifests, &mut faults);
        let deputies = Deputies::read(index.manifests, &mut faults);
        let pods = Pods::list(index.manifests);
        let mut direct = to_every_secret(&bindings, CLUSTER);
        direct.extend(unlimited(&bindings, Way::Node, Power::ProxyNodes, CLUSTER));
        direct.extend(deputy::to_every_secret(&bindings));
        let everywhere = Search::from(&bindings, &pods, direct).with_control_plane().into_openings();
        let subjects = everywhere.iter().flat_map(|opening| opening.subjects.iter());
        let untrusted_everywhere =
            subjects.filter(|subject| !index.contract.trusts(subject)).cloned().collect();
        let wide = everywhere.iter().filter_map(|opening| match opening.opener {
            Opener::Binding(id) if opening.subjects == bindings.get(id).subjects => Some(id),
            _ => None,
        });
        let narrow_bindings = bindings.without(&wide.collect());
        Self { index, bindings, pods, deputies, faults, everywhere, narrow_bindings, untrusted_everywhere }
    }

    /// Without any binding, who can get a key is unknown.
    pub fn is_known(&self) -> bool {
        !self.bindings.is_empty()
    }

    /// Any Secret, whether or not the input has it.
    pub fn key<'k>(&'k self, namespace: &'k str, name: &'k str) -> Key<'k> {
        Key::named(self.index, namespace, name)
    }

    /// The guarded Secrets, and then the others that hold a CA's key. Those that the input lacks are left
    /// to `lacked_keys`, unless it has none of the others.
    pub fn keys(&self) -> Vec<Key<'_>> {
        let mut keys = key::guarded(self.index, &self.bindings);
        if keys.iter().any(|key| !key.is_absent) {
            keys.retain(|key| !key.is_absent);
        }
        let others =
            self.index.secrets().filter(|secret| !secret.is_guarded() && self.index.holds_ca_key(secret));
        keys.extend(others.map(|secret| self.key(&secret.namespace, &secret.name)));
        keys
    }

    /// The ways to this key that are not ways to every Secret of the cluster.
    fn openings(&self, bindings: &Bindings<'a>, key: &Key) -> Vec<Opening<'a>> {
        let mut direct = to_every_secret(bindings, key.namespace);
        for scope in [key.namespace, CLUSTER] {
            direct.extend(naming(bindings, Way::Read, Power::ReadSecrets, scope, key.name));
        }
        direct.extend(self.entries(bindings, key));
        direct.extend(self.deputies.openings(bindings, key));
        Search::from(bindings, &self.pods, direct).into_openings()
    }

    /// The ways into a Pod that has the key.
    fn entries(&self, bindings: &Bindings<'a>, key: &Key) -> Vec<Opening<'a>> {
        let mounts = self.pods.within(key.namespace).and_then(|contents| contents.mounts.get(key.name));
        let pods: Vec<_> = mounts
            .into_iter()
            .flatten()
            .filter(|(_, fields)| key.is_in(fields))
            .map(|(pod, _)| *pod)
            .collect();
        let Some(first) = pods.first() else { return Vec::new() };
        let mut openings = entered_by_name(bindings, Way::Exec, key.namespace, &pods);
        for scope in [key.namespace, CLUSTER] {
            let unnamed = unlimited(bindings, Way::Exec, Power::EnterPods, scope);
            openings.extend(unnamed.into_iter().map(|opening| opening.through(first)));
        }
        openings
    }

    /// The ways to a signature, also through an issuer that has a copy of the key.
    fn signatures(&self, key: &Key) -> Vec<Opening<'a>> {
        let Some(secret) = self.index.secret(key.namespace, key.name) else { return Vec::new() };
        let of_copies = self.index.keys_in(secret).into_iter().flat_map(|id| self.index.issuers_of(id));
        let (mut openings, mut served) = (Vec::new(), BTreeSet::new());
        for issuer in secret.issuers.iter().copied().chain(of_copies) {
            let scopes: Vec<_> = match issuer.place.namespace.as_str() {
                CLUSTER => self.bindings.iter().map(|(_, binding)| binding.scope).collect(),
                own => vec![own, CLUSTER],
            };
            for scope in scopes.into_iter().filter(|scope| served.insert(*scope)) {
                let requesters = unlimited(&self.bindings, Way::Issuer, Power::RequestCertificates, scope);
                openings.extend(requesters.into_iter().map(|opening| opening.through(issuer)));
            }
            // Every scope is served by now.
            if issuer.place.namespace == CLUSTER {
                break;
            }
        }
        openings
    }
}

/// The ways that the bindings of a scope open to every Secret in it.
fn to_every_secret<'a>(bindings: &Bindings, scope: &str) -> Vec<Opening<'a>> {
    let mut openings = unlimited(bindings, Way::Read, Power::ReadSecrets, scope);
    openings.extend(unlimited(bindings, Way::Workload, Power::RunPods, scope));
    openings.extend(unlimited(bindings, Way::Exec, Power::AddContainers, scope));
    openings.extend(grant::openings(bindings, scope));
    openings
}

fn reference(object: &Object) -> String {
    object.place.reference()
}
