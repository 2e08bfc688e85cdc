//! What the rules may read from the cluster.

use super::{Kind, Pairs};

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

/// A Secret that holds a key which may not be exposed, or a Certificate that will write one.
pub struct KeyHolder<'a> {
    pub name: String,
    pub namespace: String,
    pub labels: Pairs<'a>,
}

/// Objects are returned as JSON.
pub trait Cluster {
    fn get(&self, kind: Kind, namespace: &str, name: &str, freshness: Freshness) -> Result<String, Miss>;

    /// The ApplicationDefinitions for one kind of application. Others may come with them.
    fn definitions(&self, application_kind: &str) -> Result<Vec<String>, Miss>;

    /// Sorted by name. Only a reader that holds every object can tell.
    fn key_holders(&self) -> &[KeyHolder<'_>] {
        &[]
    }
}
