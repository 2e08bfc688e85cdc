//! Judges every object, answering look-ups from the others.

use std::collections::BTreeMap;

use pki_contract::internals::contract::schema::{Action, Phase};
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Body, Cluster, FieldPath, KeyHolder, KeyHolders, Kind, Miss};
use pki_contract::internals::rules::core::exposure;
use pki_contract::internals::rules::{Case, Context, Finding, registry};
use pki_contract::internals::verdict::Verdict;
use rayon::prelude::*;
use serde::Serialize;

use crate::lookups::{InputCluster, Joins};
use crate::{Document, Manifests, Place, Policy};

#[derive(Debug, Serialize)]
pub struct Reported {
    pub rule: &'static str,
    /// `deny` or `warn`.
    pub action: &'static str,
    pub field: String,
    #[serde(skip)]
    pub path: FieldPath,
    pub message: String,
}

impl Reported {
    pub fn new(action: &'static str, Finding { rule, field, message, more }: Finding) -> Self {
        let message = if more > 0 { format!("{message} (and {more} more)") } else { message };
        Self { rule, action, field: field.to_string(), path: field, message }
    }
}

/// A finding that an exception silenced.
#[derive(Debug, Serialize)]
pub struct Excepted {
    pub finding: Reported,
    /// The exception's position in the settings.
    pub exception: usize,
    pub reason: String,
}

/// One object that the contract knows.
#[derive(Debug, Serialize)]
pub struct Checked {
    pub place: Place,
    pub findings: Vec<Reported>,
    pub excepted: Vec<Excepted>,
    /// The labels that the labeller would set, or remove (`None`).
    pub labels: BTreeMap<String, Option<String>>,
}

impl Policy {
    /// Judges at the Unix time `now`, as the labeller and the gate would together. `progress` is
    /// called once for each of `Manifests::known`.
    ///
    /// With `lookups: true` the input stands for the whole cluster. With the setting left out, a
    /// look-up counts where the input answers it. With `lookups: false` there are none.
    pub fn check(&self, manifests: &Manifests, now: i64, progress: &(dyn Fn() + Sync)) -> Vec<Checked> {
        let lookups = self.0.settings.lookups;
        let input = InputCluster::new(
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
        let holders = results.iter_mut().flatten().filter_map(|(_, holder)| holder.take());
        let joins = Joins(KeyHolders::new(holders.collect()));
        results.par_iter_mut().zip(&manifests.documents).filter(|(_, document)| is_grant(document)).for_each(
            |(result, document)| {
                *result = self.judge(document, now, Some(&joins));
            },
        );
        results.into_iter().flatten().map(|(checked, _)| checked).collect()
    }

    pub(crate) fn context(&self, now: i64) -> Context<'_> {
        Context { contract: &self.0, now, cluster: None }
    }

    fn judge(
        &self,
        document: &Document,
        now: i64,
        cluster: Option<&dyn Cluster>,
    ) -> Option<(Checked, Option<KeyHolder>)> {
        if !registry::judges(&self.0, document.kind, &document.place.namespace) {
            return None;
        }
        let (context, write, budget) =
            (Context { cluster, ..self.context(now) }, document.write(), Budget::default());
        let parsed = write.parse(&budget);
        let verdict = Verdict::of(context, Phase::All, &write, &parsed);
        let mut labels = BTreeMap::new();
        if let (Some(after), Ok(resource)) = (&verdict.labels, &parsed) {
            let before = &resource.meta.labels;
            let changed =
                before.iter().chain(after.iter()).filter(|(key, _)| before.get(key) != after.get(key));
            labels.extend(changed.map(|(key, _)| (key.to_owned(), after.get(key).map(String::from))));
        }
        let mut checked =
            Checked { place: document.place.clone(), findings: Vec::new(), excepted: Vec::new(), labels };
        self.record(verdict, &mut checked);
        let holder = parsed.as_ref().ok().filter(|resource| holds_key(&Case::new(context, resource)));
        Some((checked, holder.map(|resource| resource.to_key_holder())))
    }

    /// Adds a verdict's findings to an object's.
    pub(crate) fn record(&self, verdict: Verdict, checked: &mut Checked) {
        for (action, findings) in [("deny", verdict.denials), ("warn", verdict.warnings)] {
            checked.findings.extend(findings.into_iter().map(|finding| Reported::new(action, finding)));
        }
        for (finding, silencer) in verdict.excepted {
            let denies =
                registry::find(finding.rule).is_some_and(|rule| rule.action(&self.0) != Action::Warn);
            checked.excepted.push(Excepted {
                finding: Reported::new(if denies { "deny" } else { "warn" }, finding),
                exception: self
                    .0
                    .settings
                    .exceptions
                    .iter()
                    .position(|each| each == silencer)
                    .unwrap_or_default(),
                reason: silencer.reason.to_string(),
            });
        }
    }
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
