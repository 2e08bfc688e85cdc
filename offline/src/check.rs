//! Judges every object, answering look-ups from the others.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use serde::Serialize;

use super::manifests::Document;
use super::{Manifests, Place, Policy};
use pki_contract::internals::contract::schema::Phase;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Body, Cluster, Freshness, KeyHolder, Kind, Miss, Resource};
use pki_contract::internals::rules::{Finding, exposure};
use pki_contract::internals::verdict::Judge;

#[derive(Debug, Serialize)]
pub struct Reported {
    pub rule: &'static str,
    /// `deny` or `warn`.
    pub action: &'static str,
    pub field: String,
    pub message: String,
}

/// One object that the contract knows.
#[derive(Debug, Serialize)]
pub struct Checked {
    pub place: Place,
    pub findings: Vec<Reported>,
    /// The labels that the labeller would set, or remove (`None`).
    pub labels: BTreeMap<String, Option<String>>,
}

struct Input<'a> {
    objects: HashMap<(Kind, &'a str, &'a str), &'a str>,
    definitions: HashMap<String, Vec<String>>,
    /// What an absent object means.
    absent: Miss,
}

impl<'a> Input<'a> {
    fn new(documents: &'a [Document], absent: Miss) -> Self {
        let objects: HashMap<_, _> =
            documents.iter().map(|d| ((d.kind, &*d.place.namespace, &*d.place.name), &*d.json)).collect();
        let mut definitions = HashMap::<_, Vec<_>>::new();
        for document in documents.iter().filter(|document| document.kind == Kind::ApplicationDefinition) {
            let object: serde_json::Value = serde_json::from_str(&document.json).unwrap_or_default();
            let part = |pointer| object.pointer(pointer);
            // Without its OpenAPI schema, as the module asks the host for it.
            let spec = serde_json::json!({"application": {"kind": part("/spec/application/kind")}, "secrets": part("/spec/secrets")});
            let masked =
                serde_json::json!({"metadata": {"name": document.place.name}, "spec": spec}).to_string();
            definitions
                .entry(
                    part("/spec/application/kind")
                        .and_then(|kind| kind.as_str())
                        .unwrap_or_default()
                        .to_owned(),
                )
                .or_default()
                .push(masked);
        }
        Self { objects, definitions, absent }
    }
}

impl Cluster for Input<'_> {
    fn get(&self, kind: Kind, namespace: &str, name: &str, _: Freshness) -> Result<String, Miss> {
        self.objects.get(&(kind, namespace, name)).map(|json| (*json).to_owned()).ok_or(self.absent)
    }

    fn definitions(&self, application_kind: &str) -> Result<Vec<String>, Miss> {
        self.definitions.get(application_kind).cloned().ok_or(self.absent)
    }
}

/// Only the joins with grants, which need no look-up.
struct Joins<'a>(&'a [KeyHolder<'a>]);

impl Cluster for Joins<'_> {
    fn get(&self, _: Kind, _: &str, _: &str, _: Freshness) -> Result<String, Miss> {
        Err(Miss::Unknown)
    }

    fn definitions(&self, _: &str) -> Result<Vec<String>, Miss> {
        Err(Miss::Unknown)
    }

    fn key_holders(&self) -> &[KeyHolder<'_>] {
        self.0
    }
}

impl Policy {
    /// Judges at the Unix time `now`, as the labeller and the gate would together. `progress` is
    /// called once for each of `Manifests::known`.
    ///
    /// With `lookups: true` the input stands for the whole cluster. With the setting left out, a
    /// look-up counts where the input answers it. With `lookups: false` there are none.
    pub fn check(&self, manifests: &Manifests, now: i64, progress: &(dyn Fn() + Sync)) -> Vec<Checked> {
        let lookups = self.0.settings.lookups;
        let input = Input::new(
            &manifests.documents,
            if lookups == Some(true) { Miss::NotFound } else { Miss::Unknown },
        );
        let is_grant =
            |document: &Document| matches!(document.kind, Kind::Role | Kind::ApplicationDefinition);
        let mut results: Vec<_> = (manifests.documents.par_iter())
            .map(|document| {
                progress();
                let cluster = (lookups != Some(false)).then_some(&input as &dyn Cluster);
                (!is_grant(document)).then(|| self.judge(document, now, cluster)).flatten()
            })
            .collect();
        let mut holders: Vec<_> =
            results.iter_mut().flatten().filter_map(|(_, holder)| holder.take()).collect();
        holders.sort_by(|a, b| a.name.cmp(&b.name));
        results.par_iter_mut().zip(&manifests.documents).filter(|(_, document)| is_grant(document)).for_each(
            |(result, document)| {
                *result = self.judge(document, now, Some(&Joins(&holders)));
            },
        );
        results.into_iter().flatten().map(|(checked, _)| checked).collect()
    }

    pub(super) fn judge<'d>(
        &self,
        document: &'d Document,
        now: i64,
        cluster: Option<&dyn Cluster>,
    ) -> Option<(Checked, Option<KeyHolder<'d>>)> {
        if !self.0.knows(document.kind, &document.place.namespace) {
            return None;
        }
        let judge = Judge { contract: &self.0, phase: Phase::All, now, cluster };
        let write = document.write();
        let budget = Budget::default();
        let parsed = Judge::parse(&write, &budget);
        let verdict = judge.verdict(&write, &parsed);
        let mut labels = BTreeMap::new();
        if let (Some(after), Ok(resource)) = (&verdict.labels, &parsed) {
            let before = &resource.meta.labels;
            let changed =
                before.iter().chain(after.iter()).filter(|(key, _)| before.get(key) != after.get(key));
            labels.extend(changed.map(|(key, _)| (key.to_owned(), after.get(key).map(String::from))));
        }
        let findings = [("deny", verdict.denials), ("warn", verdict.warnings)].into_iter();
        let findings = findings
            .flat_map(|(action, list)| list.into_iter().map(move |finding| reported(action, finding)))
            .collect();
        let holds_key = parsed.as_ref().is_ok_and(|resource| holds_key(&judge, resource));
        Some((
            Checked { place: document.place.clone(), findings, labels },
            parsed.ok().filter(|_| holds_key).map(Resource::into_key_holder),
        ))
    }
}

fn reported(action: &'static str, Finding { rule, field, message, more }: Finding) -> Reported {
    // The API server folds stringData into data before any policy sees it.
    let field = field.strip_prefix("stringData.").map_or(field.clone(), |name| format!("data.{name}"));
    let message = if more > 0 { format!("{message} (and {more} more)") } else { message };
    Reported { rule: rule.word(), action, field, message }
}

fn holds_key(judge: &Judge, resource: &Resource) -> bool {
    match &resource.body {
        Body::Data(secret) if resource.kind == Kind::Secret => {
            let in_data =
                || exposure::forbidden_keys(secret, judge.case(resource).standing().entry()).next().is_some();
            !secret.annotation_contents(&resource.meta.annotations).keys.is_empty()
                || !secret.contents().keys.is_empty() && in_data()
        }
        body => matches!(body, Body::Certificate(_)),
    }
}
