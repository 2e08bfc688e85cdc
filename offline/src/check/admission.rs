//! Judges each object on its own, as the policy would. While it is parsed, the index takes its facts.

use std::collections::BTreeMap;

use pki_contract::internals::contract::schema::Phase;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Body, Fault, KeyHolder, KeyHolders, Kind, Pairs, Resource};
use pki_contract::internals::rules::core::exposure;
use pki_contract::internals::rules::{Case, Context, registry};
use pki_contract::internals::verdict::{Verdict, Write};
use rayon::prelude::*;

use super::Checked;
use super::lookups::Joins;
use crate::survey::index::Facts;
use crate::{Document, Manifests, Object};

#[derive(Default)]
struct Outcome<'a> {
    /// Absent where no rule is meant for the object.
    checked: Option<Checked>,
    facts: Facts<'a>,
    key_holder: Option<KeyHolder>,
}

/// Both lists have one item for each of `Manifests::objects`. A context cannot cross threads, so each
/// asks for its own.
pub fn judge_all<'a, 'c>(
    context: &(dyn Fn() -> Context<'c> + Sync),
    manifests: &'a Manifests,
    progress: &(dyn Fn() + Sync),
) -> (Vec<Option<Checked>>, Vec<Facts<'a>>) {
    let mut documents = manifests.documents.iter();
    let objects: Vec<(&Object, Option<&Document>)> = manifests
        .objects
        .iter()
        .map(|object| (&**object, object.kind.and_then(|_| documents.next())))
        .collect();
    let judge_first = |(object, document): &(&'a Object, Option<&'a Document>)| {
        let Some(document) = document else {
            return Outcome { facts: Facts::of(context().contract, object), ..Outcome::default() };
        };
        progress();
        if is_grant(document) { Outcome::default() } else { judge(context(), document) }
    };
    let mut outcomes: Vec<Outcome> = objects.par_iter().map(judge_first).collect();

    let key_holders = outcomes.iter_mut().filter_map(|outcome| outcome.key_holder.take());
    let joins = Joins(KeyHolders::new(key_holders.collect()));
    outcomes.par_iter_mut().zip(&objects).for_each(|(outcome, (_, document))| {
        if let Some(document) = document.filter(|document| is_grant(document)) {
            *outcome = judge(Context { cluster: Some(&joins), ..context() }, document);
        }
    });
    outcomes.into_iter().map(|outcome| (outcome.checked, outcome.facts)).unzip()
}

/// A grant names Secrets, so it is judged once it is known which of them hold keys.
fn is_grant(document: &Document) -> bool {
    matches!(document.kind, Kind::Role | Kind::ApplicationDefinition)
}

pub fn is_binding(object: &Object) -> bool {
    matches!(object.kind, Some(Kind::RoleBinding | Kind::ClusterRoleBinding))
}

fn judge<'a>(mut context: Context, document: &'a Document) -> Outcome<'a> {
    // `key_reach` follows every way. The module's one step matters only if the settings will have it run.
    if is_binding(document) && context.contract.settings.lookups != Some(true) {
        context.cluster = None;
    }
    if !registry::judges(context.contract, document.kind, &document.place.namespace) {
        return Outcome { facts: Facts::of(context.contract, document), ..Outcome::default() };
    }
    let (write, budget) = (document.write(), Budget::default());
    let parsed = write.parse(&budget);
    // The rules go first, so that they have the whole budget, as they do in the module.
    let checked = verdict(context, document, &write, &parsed);
    let case = parsed.as_ref().ok().map(|resource| Case::new(context, resource));
    Outcome {
        checked: Some(checked),
        facts: Facts::of_parsed(document, case.as_ref()),
        key_holder: case.filter(holds_key).map(|case| case.resource.to_key_holder()),
    }
}

fn verdict<'a>(
    context: Context<'a>,
    object: &Object,
    write: &Write<'a>,
    parsed: &Result<Resource<'a>, Fault>,
) -> Checked {
    let verdict = Verdict::of(context, Phase::All, write, parsed);
    let mut checked = Checked::clean(&object.place);
    if let (Some(after), Ok(resource)) = (&verdict.labels, parsed) {
        checked.labels = changes(&resource.meta.labels, after);
    }
    checked.record(context.contract, verdict);
    checked
}

fn changes(before: &Pairs, after: &Pairs) -> BTreeMap<String, Option<String>> {
    let changed = before.iter().chain(after.iter()).filter(|(key, _)| before.get(key) != after.get(key));
    changed.map(|(key, _)| (key.to_owned(), after.get(key).map(String::from))).collect()
}

fn holds_key(case: &Case) -> bool {
    let resource = case.resource;
    match &resource.body {
        Body::Data(data) if resource.kind == Kind::Secret => {
            !data.annotation_contents(&resource.meta.annotations).keys.is_empty()
                || exposure::forbidden_keys(data, case.entry()).next().is_some()
        }
        body => matches!(body, Body::Certificate(_)),
    }
}
