//! Who can get a key, or a signature from it, and through which objects.
//!
//! `roles` and `bindings` boil RBAC down to the powers of the table of ways. `ways`, `grant`, `deputy`,
//! `transfer`, `copies` and `signatures` turn those into edges, and `search` follows the edges through
//! other subjects. `leaks` says what `check` reports of them, and `access` what `who-can` answers.

mod access;
mod bindings;
mod copies;
mod deputy;
mod edge;
mod grant;
mod lacks;
mod leaks;
mod metadata;
mod other_powers;
mod pattern;
mod pods;
mod roles;
mod search;
mod secret;
mod signatures;
mod transfer;
mod ways;

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

pub use pki_contract::internals::access::Way;
use pki_contract::internals::resource::Fault;
pub use pki_contract::internals::resource::rbac::Subject;

use crate::Object;
use crate::index::Index;
pub use access::Access;
use bindings::{Bindings, CLUSTER};
use copies::Copies;
pub use deputy::NotFollowed;
use deputy::{Deputies, Installed};
use edge::Edge;
pub use leaks::{Leak, LeakKind, Outsider};
use metadata::Namespaces;
use other_powers::OtherPowers;
use pods::Pods;
use roles::Roles;
use search::{Graph, Search};
pub use secret::KeySecret;
use transfer::Transfers;

pub struct Reach<'i, 'a> {
    pub index: &'i Index<'a>,
    bindings: Bindings<'a>,
    namespaces: Namespaces<'a>,
    pods: Pods<'a>,
    deputies: Deputies<'a>,
    transfers: Transfers<'a>,
    copies: Copies,
    /// The objects that could not be read.
    pub faults: Vec<(&'a Object, Fault)>,
    /// The ways to every Secret of the cluster. They are searched once, however many keys there are.
    everywhere: Vec<Edge<'a>>,
    /// Their subjects, and those of them that are not trusted.
    with_every_key: BTreeSet<Subject>,
    untrusted_with_every_key: BTreeSet<Subject>,
    /// The subjects of the plain ones among these edges.
    settled: HashSet<Subject>,
    /// The bindings less those that have only such subjects, and so add nobody to any one key.
    unsettled: OnceLock<Bindings<'a>>,
    /// The ways `host` and `webhook`.
    unseen: OnceLock<Vec<Edge<'a>>>,
}

impl<'i, 'a> Reach<'i, 'a> {
    pub fn new(index: &'i Index<'a>) -> Self {
        let (manifests, mut faults, mut others) = (index.manifests, Vec::new(), OtherPowers::default());
        let installed = Installed::find(index, &mut others);
        let copies = Copies::new(index, &mut others);
        let mut bindings =
            Bindings::read(manifests, Roles::read(manifests, &others, &mut faults), &mut faults);
        grant::add_bindable(&mut bindings);
        let deputies = Deputies::new(index, installed, &bindings, &mut faults);
        let (namespaces, pods) = (Namespaces::read(manifests), Pods::list(manifests));
        let transfers = Transfers::read(manifests, &namespaces, &mut faults);

        let graph = Graph { bindings: &bindings, pods: &pods, deputies: &deputies, settled: &HashSet::new() };
        let everywhere =
            Search::new(graph, ways::to_every_secret(graph, CLUSTER)).with_control_plane().finish();
        let with_every_key: BTreeSet<_> = subjects(&everywhere).cloned().collect();
        let untrusted = with_every_key.iter().filter(|subject| !index.contract.trusts(subject));
        Self {
            index,
            untrusted_with_every_key: untrusted.cloned().collect(),
            with_every_key,
            settled: subjects(everywhere.iter().filter(|edge| edge.is_plain())).cloned().collect(),
            everywhere,
            bindings,
            namespaces,
            pods,
            deputies,
            transfers,
            copies,
            faults,
            unsettled: OnceLock::new(),
            unseen: OnceLock::new(),
        }
    }

    /// Without any binding, who can get a key is unknown.
    pub fn is_known(&self) -> bool {
        !self.bindings.is_empty()
    }

    /// Any Secret, whether or not the input has it.
    pub fn key<'k>(&'k self, namespace: &'k str, name: &'k str) -> KeySecret<'k> {
        KeySecret::named(self.index, namespace, name)
    }

    /// Those of the input, and then those that `custody` items say there are.
    pub fn guarded_keys(&self) -> Vec<KeySecret<'_>> {
        secret::guarded(self.index, &self.bindings)
    }

    /// The guarded Secrets, and then the others that hold a CA's key. Those that the input lacks are left
    /// to `lacked_keys`, unless it has none of the others.
    pub fn keys(&self) -> Vec<KeySecret<'_>> {
        let mut keys = self.guarded_keys();
        if keys.iter().any(|key| !key.is_absent) {
            keys.retain(|key| !key.is_absent);
        }
        let others =
            self.index.secrets().filter(|secret| !secret.is_guarded() && self.index.holds_ca_key(secret));
        keys.extend(others.map(|secret| self.key(&secret.namespace, &secret.name)));
        keys
    }

    /// The controllers that are installed and act for others, but whose ways are not followed.
    pub fn not_followed(&self) -> &[NotFollowed] {
        &self.deputies.not_followed
    }

    /// Whether the subject is known to get every Secret of the cluster.
    pub fn gets_every_key(&self, subject: &Subject) -> bool {
        self.with_every_key.contains(subject)
    }

    fn graph<'r>(&'r self, bindings: &'r Bindings<'a>) -> Graph<'r, 'a> {
        Graph { bindings, pods: &self.pods, deputies: &self.deputies, settled: &self.settled }
    }

    fn unsettled(&self) -> &Bindings<'a> {
        self.unsettled.get_or_init(|| {
            self.bindings
                .without(|binding| binding.subjects.iter().all(|subject| self.settled.contains(subject)))
        })
    }
}

fn subjects<'e, 'a: 'e>(edges: impl IntoIterator<Item = &'e Edge<'a>>) -> impl Iterator<Item = &'e Subject> {
    edges.into_iter().flat_map(|edge| edge.subjects.iter())
}
