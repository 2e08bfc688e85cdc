//! First each object as the policy would judge it, then the checks that need several.

mod admission;
mod findings;
mod lookups;
pub mod registry;
mod reported;
mod repository;
mod rules;
mod scene;

use std::collections::HashSet;

use pki_contract::internals::resource::{Cluster, Miss};
use pki_contract::internals::rules::Context;
use rayon::prelude::*;

use crate::index::Index;
use crate::input::Manifests;
use crate::policy::Policy;
pub use admission::Labelled;
pub use findings::NotChecked;
use findings::{Entry, Findings, address};
use lookups::InputCluster;
pub use reported::{Reported, Severity};
pub use repository::judge_repository;
pub use rules::committed_key::RULE as COMMITTED_KEY;
use scene::Scene;

/// What nearly every check's file needs.
mod prelude {
    pub use pki_contract::internals::contract::schema::Action;
    pub use pki_contract::internals::resource::{FieldPath, Kind, Quoted};
    pub use pki_contract::internals::rules::{About, Docs, Example, Rule};

    pub use super::findings::Findings;
    pub use super::registry::Check;
    pub use super::scene::Scene;
    pub use crate::index::Index;
    pub use crate::input::Object;
}

pub struct Judgement<'a> {
    /// By file, then object. Those that an exception silences are among them.
    pub findings: Vec<Reported>,
    /// How many objects some rule was meant for.
    pub checked: usize,
    pub not_checked: Vec<NotChecked>,
    pub labelled: Vec<Labelled>,
    /// For a caller that has more questions about the same input.
    pub index: Index<'a>,
}

/// Judges at the Unix time `now`, as the labeller and the gate would together, and by the offline
/// rules. `progress` is called once for each of `Manifests::known`.
///
/// With `lookups: true` the input stands for the whole cluster. With the setting left out, a
/// look-up counts where the input answers it. With `lookups: false` there are none.
pub fn judge<'a>(
    policy: &'a Policy,
    manifests: &'a Manifests,
    now: i64,
    progress: &(dyn Fn() + Sync),
) -> Judgement<'a> {
    let lookups = policy.0.settings.lookups;
    let absent = if lookups == Some(true) { Miss::NotFound } else { Miss::Unknown };
    let input = (lookups != Some(false)).then(|| InputCluster::new(&manifests.documents, absent));
    let context =
        || Context { cluster: input.as_ref().map(|input| input as &dyn Cluster), ..policy.context(now) };

    let (mut all, labelled, facts) = admission::judge_all(&context, manifests, progress);
    let index = Index::join(&policy.0, manifests, facts);
    let joined = run_checks(&Scene::new(&index, now, input.as_ref(), &all.entries));
    drop_inexact(&mut all.entries, &joined.entries);
    all.append(joined);

    let mut findings: Vec<_> = all.entries.into_iter().filter_map(|entry| entry.decide(context())).collect();
    findings.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
    Judgement { findings, checked: all.checked.len(), not_checked: all.not_checked, labelled, index }
}

fn run_checks<'a>(scene: &Scene<'_, 'a>) -> Findings<'a> {
    let run = |check: &&registry::Check| {
        let mut out = Findings::default();
        if !check.is_off(scene.index.contract) {
            (check.run)(scene, &mut out);
        }
        out
    };
    let mut all = Findings::default();
    for findings in registry::CHECKS.par_iter().map(run).collect::<Vec<_>>() {
        all.append(findings);
    }
    all
}

/// The module searches most kinds as one text, and so can name no field. One cause is one finding, so its
/// finding on the whole object gives way to one of the same rule that names the field.
fn drop_inexact(admitted: &mut Vec<Entry>, joined: &[Entry]) {
    let cause = |entry: &Entry| (entry.object.map(address), entry.finding.rule);
    let (exact, whole): (HashSet<_>, _) = (joined.iter().map(cause).collect(), "object".into());
    admitted.retain(|entry| entry.finding.field != whole || !exact.contains(&cause(entry)));
}

/// By name and not by line, so that the order of the input does not show.
fn sort_key(Reported { place, .. }: &Reported) -> impl Ord {
    (&place.file, &place.namespace, &place.kind, &place.name)
}
