//! When an UPDATE gets a warning in place of a denial, so that nothing already stored is stuck.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::contract::schema::Match;
use crate::material::scan::{Contents, FoundKey};
use crate::resource::{Kind, Resource};
use crate::rules::{Case, Rule, Softens, registry};

/// Works each answer out once, and only if something would be denied.
pub struct Leniency<'c, 'a> {
    case: &'c Case<'a>,
    is_widened: OnceCell<bool>,
    is_harmless: OnceCell<bool>,
    already_broken: OnceCell<Vec<&'static str>>,
}

impl<'c, 'a> Leniency<'c, 'a> {
    pub fn new(case: &'c Case<'a>) -> Self {
        Self {
            case,
            is_widened: OnceCell::new(),
            is_harmless: OnceCell::new(),
            already_broken: OnceCell::new(),
        }
    }

    pub fn softens(&self, rule: &Rule) -> bool {
        let new = self.case;
        let Some(old) = new.old_case() else { return false };
        if *self.is_widened.get_or_init(|| is_widened(&old, new)) {
            return false;
        }
        let already_broken = || {
            let findings = registry::check(&old, &|rule| rule.softens == Softens::WhenAlreadyBroken);
            findings.iter().map(|finding| finding.rule).collect()
        };
        *self.is_harmless.get_or_init(|| is_harmless(&old, new))
            || rule.softens == Softens::WhenAlreadyBroken
                && self.already_broken.get_or_init(already_broken).contains(&rule.name)
    }
}

fn is_widened(old: &Case, new: &Case) -> bool {
    let checks =
        registry::checks().filter(|check| check.is_for(new.contract, new.resource.kind, new.namespace()));
    checks.filter_map(|check| check.widens).any(|widens| widens(old, new))
}

/// Only metadata changes, and nothing in it hands out more.
fn is_harmless(old: &Case, new: &Case) -> bool {
    let before = exposures(old);
    new.resource.has_same_content(old.resource)
        && exposures(new).iter().all(|item| before.contains(item))
        && !gains_key_in_annotation(old.resource, new.resource)
}

/// Every part of the contract by which the object is handed out.
fn exposures<'a>(case: &Case<'a>) -> Vec<&'a Match> {
    let (contract, target) = (case.contract, case.target());
    match case.resource.kind {
        Kind::ConfigMap => contract.trust_bundles(&target),
        Kind::Role => contract.tenant_roles(&target),
        Kind::Secret => {
            let exposure = &case.classification.exposure;
            let anchors = contract.anchor_entries(&target, !exposure.is_empty()).map(|entry| &entry.scope);
            exposure.iter().copied().chain(anchors).collect()
        }
        _ => Vec::new(),
    }
}

/// `kubectl apply` rewrites its annotation with every change. Where that repeats the keys which the
/// same annotation held before, nothing is gained.
fn gains_key_in_annotation(old: &Resource, new: &Resource) -> bool {
    fn scan<'r>(resource: &'r Resource) -> Option<(Vec<(&'r str, &'r str)>, &'r Contents)> {
        let annotations = &resource.meta.annotations;
        Some((annotations.iter().collect(), resource.data()?.annotation_contents(annotations)))
    }

    if old.meta.annotations == new.meta.annotations {
        return false;
    }
    let Some(((before, had), (after, found))) = scan(old).zip(scan(new)) else { return false };
    let known: HashSet<_> = had
        .keys
        .iter()
        .filter_map(|key| Some((before.get(key.value)?.0, key.parsed.as_ref()?.fingerprint())))
        .collect();
    let changed =
        |at: usize| after.get(at).filter(|(name, value)| old.meta.annotations.get(name) != Some(value));
    let gains = |keys: &[FoundKey]| {
        let Some((name, _)) = keys.first().and_then(|key| changed(key.value)) else { return false };
        // A key that is not parsed may be new.
        keys.iter()
            .any(|key| key.parsed.as_ref().is_none_or(|key| !known.contains(&(*name, key.fingerprint()))))
    };
    found.unopened.iter().any(|(at, _)| changed(*at).is_some())
        || found.keys.chunk_by(|a, b| a.value == b.value).any(gains)
}
