//! What the rules may read from the cluster.

use super::key_holders::KeyHolders;
use super::kind::Kind;

/// One sort of read that a rule makes. The chart derives the policy server's RBAC from these.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub kind: Kind,
    /// It lists the kind, as well as getting single objects.
    pub lists: bool,
    /// The only fields to fetch, as dotted paths. Empty for the whole object.
    pub fields: &'static [&'static str],
    /// The term of an entry that gives the objects' names, where nothing else does.
    pub named_by: Option<&'static str>,
}

impl Lookup {
    /// Gets whole objects by any name.
    pub const fn of(kind: Kind) -> Self {
        Self { kind, lists: false, fields: &[], named_by: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    NotFound,
    Failed,
    /// The reader sees only part of the cluster, so nothing follows from the absence.
    Unknown,
}

/// The host caches an answer for five seconds, so a denial must rest on a fresh one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    Fresh,
}

/// Objects are returned as JSON.
pub trait Cluster {
    fn get(&self, lookup: &Lookup, namespace: &str, name: &str, freshness: Freshness)
    -> Result<String, Miss>;

    /// The objects that have the text `value` at the dotted path `field`. Others may come with them.
    fn list(&self, lookup: &Lookup, field: &'static str, value: &str) -> Result<Vec<String>, Miss>;

    /// It asks an API server, where others already hold the objects. A guarded key is never fetched just to
    /// spare a finding.
    fn is_live(&self) -> bool {
        false
    }

    /// Only a reader that holds every object can tell.
    fn key_holders(&self) -> Option<&KeyHolders> {
        None
    }
}
