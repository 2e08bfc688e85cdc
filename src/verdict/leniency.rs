//! When an UPDATE gets a warning in place of a denial, so that nothing already stored is stuck.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::contract::schema::{Match, Rule};
use crate::material::scan::{Contents, FoundKey};
use crate::resource::{Kind, Resource};
use crate::rules::{self, Case, RuleSet, copies, educates};

/// Rules that an object may go on breaking, so that it can still be renewed.
const RENEWABLE: RuleSet = RuleSet::of(&[
    Rule::WrongRole,
    Rule::WrongUsage,
    Rule::WrongLifetime,
    Rule::WrongSigner,
    Rule::CaKeyCopied,
    Rule::CopiedEverywhere,
]);

/// Works each answer out once, and only if something would be denied.
pub struct Leniency<'c, 'a> {
    case: &'c Case<'a>,
    consents_differ: OnceCell<bool>,
    is_harmless: OnceCell<bool>,
    already_broken: OnceCell<Vec<Rule>>,
}

impl<'c, 'a> Leniency<'c, 'a> {
    pub fn new(case: &'c Case<'a>) -> Self {
        Self {
            case,
            consents_differ: OnceCell::new(),
            is_harmless: OnceCell::new(),
            already_broken: OnceCell::new(),
        }
    }

    pub fn softens(&self, rule: Rule) -> bool {
        let new = self.case;
        let Some(old) = new.old().map(|old| new.created(old)) else { return false };
        if *self.consents_differ.get_or_init(|| gains_consent(&old, new)) {
            return false;
        }
        let is_harmless = || {
            let before = exposures(&old);
            new.resource.has_same_content(old.resource)
                && exposures(new).iter().all(|item| before.iter().any(|known| std::ptr::eq(*known, *item)))
                && !gains_key_in_annotation(old.resource, new.resource)
        };
        let already_broken = || rules::check(&old, RENEWABLE).iter().map(|finding| finding.rule).collect();
        *self.is_harmless.get_or_init(is_harmless)
            || RENEWABLE.has(rule) && self.already_broken.get_or_init(already_broken).contains(&rule)
    }
}

/// Every part of the contract by which the object is handed out.
fn exposures<'a>(case: &Case<'a>) -> Vec<&'a Match> {
    let (contract, subject) = (case.contract, case.subject());
    match case.resource.kind {
        Kind::ConfigMap => contract.trust_bundles(&subject),
        Kind::Role => contract.tenant_roles(&subject),
        Kind::Secret => {
            let mut items = case.standing().exposure;
            let anchors: Vec<_> = contract
                .anchor_entries(&subject, !items.is_empty())
                .map(|(.., entry)| &entry.scope)
                .collect();
            items.extend(anchors);
            items
        }
        _ => Vec::new(),
    }
}

/// It has a new or changed copy mark or opt-in. Dropping one is always let through.
fn gains_consent(old: &Case, new: &Case) -> bool {
    if new.resource.kind == Kind::SecretCopier {
        let sources = |case: &Case| -> HashSet<String> {
            educates::unbounded_rules(case.resource).into_iter().flatten().map(|(_, source)| source).collect()
        };
        return !sources(new).is_subset(&sources(old));
    }
    let had = copies::consents(old, &old.standing());
    copies::consents(new, &new.standing()).iter().any(|consent| !had.contains(consent))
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
        // A PEM key is found twice, by its armour and by its body. Any other unparsed form may be new.
        let mut parsed = keys.iter().filter_map(|key| key.parsed.as_ref());
        let unparsed = keys.iter().filter(|key| key.parsed.is_none());
        unparsed.clone().any(|key| key.form != "PEM")
            || unparsed.count() > parsed.clone().count()
            || parsed.any(|key| !known.contains(&(*name, key.fingerprint())))
    };
    found.unopened.iter().any(|(at, _)| changed(*at).is_some())
        || found.keys.chunk_by(|a, b| a.value == b.value).any(gains)
}
