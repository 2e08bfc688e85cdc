//! All that a check may look at.

use std::collections::HashMap;

use pki_contract::internals::resource::{Cluster, FieldPath};
use pki_contract::internals::rules::{Clock, Context, Rule};

use super::findings::{Entry, address};
use super::lookups::InputCluster;
use crate::index::Index;
use crate::input::Object;

pub struct Scene<'s, 'a> {
    pub index: &'s Index<'a>,
    /// Unix time.
    pub now: i64,
    lookups: Option<&'s InputCluster<'a>>,
    /// Admission's findings, by the address of their object.
    admission: HashMap<usize, Vec<&'s Entry<'a>>>,
}

impl<'s, 'a> Scene<'s, 'a> {
    pub(super) fn new(
        index: &'s Index<'a>,
        now: i64,
        lookups: Option<&'s InputCluster<'a>>,
        entries: &'s [Entry<'a>],
    ) -> Self {
        let mut admission = HashMap::<_, Vec<_>>::new();
        for entry in entries {
            if let Some(object) = entry.object {
                admission.entry(address(object)).or_default().push(entry);
            }
        }
        Self { index, now, lookups, admission }
    }

    /// For judging an object as admission would, with the input as the cluster.
    pub fn context(&self) -> Context<'s> {
        let cluster = self.lookups.map(|input| input as &dyn Cluster);
        Context { contract: self.index.contract, clock: Clock::At(self.now), cluster }
    }

    /// Whether admission's rule fires on the object, at this field or at any, even if an exception silences it.
    pub fn admission_reports(&self, object: &Object, rule: &Rule, field: Option<&FieldPath>) -> bool {
        let mut findings =
            self.admission.get(&address(object)).into_iter().flatten().map(|entry| &entry.finding);
        findings.any(|finding| finding.rule == rule.name && field.is_none_or(|field| *field == finding.field))
    }
}
