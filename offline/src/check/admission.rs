//! Judges each object on its own, as the policy would. While it is parsed, the index takes its facts.

use std::collections::BTreeMap;

use pki_contract::internals::contract::schema::Phase;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Body, KeyHolder, KeyHolders, Kind, Pairs};
use pki_contract::internals::rules::core::exposure;
use pki_contract::internals::rules::{Case, Context, registry};
use pki_contract::internals::verdict::Verdict;
use rayon::prelude::*;
use serde::Serialize;

use super::findings::Findings;
use super::lookups::Joins;
use crate::index::Facts;
use crate::input::{Document, Manifests, Object, Place};

/// What the labeller would do to an object.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Labelled {
    pub place: Place,
    /// A label with no value is removed.
    pub labels: BTreeMap<String, Option<String>>,
}

#[derive(Default)]
struct Judged<'a> {
    /// Absent where no rule is meant for the object. Boxed, since that is most of them.
    verdict: Option<Box<(Findings<'a>, Option<Labelled>)>>,
    facts: Facts<'a>,
    key_holder: Option<KeyHolder>,
}

/// There are facts for each of `Manifests::objects`. A context cannot cross threads, so each asks for its own.
pub fn judge_all<'a, 'c>(
    context: &(dyn Fn() -> Context<'c> + Sync),
    manifests: &'a Manifests,
    progress: &(dyn Fn() + Sync),
) -> (Findings<'a>, Vec<Labelled>, Vec<Facts<'a>>) {
    let mut documents = manifests.documents.iter();
    let objects: Vec<(&Object, Option<&Document>)> = manifests
        .objects
        .iter()
        .map(|object| (&**object, object.kind.and_then(|_| documents.next())))
        .collect();
    let judge_first = |(object, document): &(&'a Object, Option<&'a Document>)| {
        let Some(document) = document else {
            return Judged { facts: Facts::of(context().contract, object), ..Judged::default() };
        };
        progress();
        if is_grant(document) { Judged::default() } else { judge(context(), document) }
    };
    let mut outcomes: Vec<Judged> = objects.par_iter().map(judge_first).collect();

    let key_holders = outcomes.iter_mut().filter_map(|outcome| outcome.key_holder.take());
    let joins = Joins(KeyHolders::new(key_holders.collect()));
    outcomes.par_iter_mut().zip(&objects).for_each(|(outcome, (_, document))| {
        if let Some(document) = document.filter(|document| is_grant(document)) {
            *outcome = judge(Context { cluster: Some(&joins), ..context() }, document);
        }
    });
    let (mut all, mut labelled) = (Findings::default(), Vec::new());
    for (findings, labels) in outcomes.iter_mut().filter_map(|outcome| Some(*outcome.verdict.take()?)) {
        all.append(findings);
        labelled.extend(labels);
    }
    (all, labelled, outcomes.into_iter().map(|outcome| outcome.facts).collect())
}

/// A grant names Secrets, so it is judged once it is known which of them hold keys.
fn is_grant(document: &Document) -> bool {
    matches!(document.kind, Kind::Role | Kind::ApplicationDefinition)
}

pub fn is_binding(object: &Object) -> bool {
    matches!(object.kind, Some(Kind::RoleBinding | Kind::ClusterRoleBinding))
}

fn judge<'a>(mut context: Context, document: &'a Document) -> Judged<'a> {
    // `key_reach` takes the module's one step to a key, and the others too.
    if is_binding(document) {
        context.cluster = None;
    }
    if !registry::judges(context.contract, document.kind, &document.place.namespace) {
        return Judged { facts: Facts::of(context.contract, document), ..Judged::default() };
    }
    let (write, budget) = (document.write(), Budget::offline());
    let parsed = write.parse(&budget);
    // The rules go first, so that they have the whole budget, as they do in the module.
    let (verdict, mut findings) = (Verdict::of(context, Phase::All, &write, &parsed), Findings::default());
    let labelled = verdict.labels.as_ref().zip(parsed.as_ref().ok()).map(|(after, resource)| Labelled {
        place: document.place.clone(),
        labels: changes(&resource.meta.labels, after),
    });
    findings.add_verdict(document, context.contract, verdict);
    let case = parsed.as_ref().ok().map(|resource| Case::new(context, resource));
    Judged {
        verdict: Some(Box::new((findings, labelled))),
        facts: Facts::of_parsed(document, case.as_ref()),
        key_holder: case.filter(holds_key).map(|case| case.resource.to_key_holder()),
    }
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
