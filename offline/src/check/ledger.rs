//! The findings so far, by object. The offline rules add theirs here, under the settings' actions and exceptions.

use std::collections::HashMap;

use pki_contract::internals::resource::FieldPath;
use pki_contract::internals::rules::{Context, Finding, Findings, Rule};
use pki_contract::internals::verdict::Verdict;

use super::Checked;
use crate::survey::index::Order;
use crate::{Manifests, Object, Place};

pub struct Ledger<'a> {
    pub context: Context<'a>,
    /// One for each object of the input.
    checked: Vec<Option<Checked>>,
    positions: HashMap<&'a Place, usize>,
}

impl<'a> Ledger<'a> {
    pub fn new(context: Context<'a>, manifests: &'a Manifests, checked: Vec<Option<Checked>>) -> Self {
        let positions = manifests.objects.iter().enumerate().map(|(at, object)| (&object.place, at));
        Self { context, checked, positions: positions.collect() }
    }

    pub fn into_list(self) -> Vec<Checked> {
        self.checked.into_iter().flatten().collect()
    }

    /// Whether the rule has fired on this field, even if an exception silenced it.
    pub fn has(&self, object: &Object, rule: &Rule, field: &FieldPath) -> bool {
        let checked = self.positions.get(&object.place).and_then(|at| self.checked.get(*at)?.as_ref());
        checked.is_some_and(|checked| checked.has(rule.name, field))
    }

    /// From now on the object counts as checked.
    pub fn entry(&mut self, object: &Object) -> Option<&mut Checked> {
        let slot = self.checked.get_mut(*self.positions.get(&object.place)?)?;
        Some(slot.get_or_insert_with(|| Checked::clean(&object.place)))
    }

    pub fn add(&mut self, object: &Object, findings: Vec<Finding>) {
        self.add_under_name(object, &object.place.name, findings);
    }

    /// An exception names a Certificate by its `secretName`.
    pub fn add_for_order(&mut self, order: &Order, findings: Findings) {
        let name = order.secret.as_ref().map_or(&order.name, |(name, _)| name);
        self.add_under_name(order.object, name, findings.into_list());
    }

    fn add_under_name(&mut self, object: &Object, name: &str, findings: Vec<Finding>) {
        if findings.is_empty() {
            return;
        }
        let mut verdict = Verdict::default();
        for finding in findings {
            verdict.add(self.context, finding, (&object.place.namespace, name), || false);
        }
        self.record(object, verdict);
    }

    pub fn record(&mut self, object: &Object, verdict: Verdict) {
        let contract = self.context.contract;
        if let Some(checked) = self.entry(object) {
            checked.record(contract, verdict);
        }
    }
}
