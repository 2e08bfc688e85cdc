//! What a repository adds to one input: several clusters, keys in files, and objects not yet placed.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use pki_contract::internals::contract::Contract;
use pki_contract::internals::contract::schema::Action;
use pki_contract::internals::rules::cert_manager::{certificate_limit, request_limit};
use pki_contract::internals::rules::core::{inline_key, unchecked};
use serde_json::{Value, json};

use super::{COMMITTED_KEY, Judgement, Reported, Severity, judge, sort_key};
use crate::input::Manifests;
use crate::policy::Policy;

/// As `judge`, with each of `Manifests::clusters` judged by itself. The index is of the objects left over.
pub fn judge_repository<'a>(
    policy: &'a Policy,
    manifests: &'a Manifests,
    now: i64,
    progress: &(dyn Fn() + Sync),
) -> Judgement<'a> {
    let mut all = judge(policy, manifests, now, progress);
    // A base that several clusters share has each of its faults once.
    let mut seen = BTreeSet::new();
    for cluster in &manifests.clusters {
        let Judgement { mut findings, checked, not_checked, .. } = judge(policy, cluster, now, progress);
        findings.retain(|Reported { finding, place, field_line, .. }| {
            seen.insert((
                place.file.clone(),
                *field_line,
                place.reference(),
                finding.to_string(),
                finding.about.clone(),
            ))
        });
        all.findings.extend(findings);
        all.checked += checked;
        all.not_checked.extend(not_checked);
    }
    if !manifests.clusters.is_empty() {
        all.findings.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        let mut said = BTreeSet::new();
        all.not_checked.retain(|part| said.insert(part.message.clone()));
    }
    drop_keys_told_twice(&mut all.findings);
    doubt_limits(&policy.0, &mut all.findings);
    all
}

/// A key in a HelmRelease is a key in a file, and taking it out mends both.
fn drop_keys_told_twice(findings: &mut Vec<Reported>) {
    let mut committed = HashMap::<(Arc<str>, Option<String>), Severity>::new();
    for key in findings.iter().filter(|key| key.finding.rule == COMMITTED_KEY.name && key.exception.is_none())
    {
        committed.insert((key.place.file.clone(), key.finding.about.pin.clone()), key.action);
        // Admission does not say which key it has found.
        committed.insert((key.place.file.clone(), None), key.action);
    }
    findings.retain(|Reported { finding, place, action, exception, .. }| {
        let as_committed = || committed.get(&(place.file.clone(), finding.about.pin.clone()));
        finding.rule != inline_key::RULE.name
            || exception.is_some()
            || as_committed().is_none_or(|other| other > action)
    });
}

/// A limit that goes by the namespace may well allow the object where it will be placed.
fn doubt_limits(contract: &Contract, findings: &mut [Reported]) {
    let is_in_doubt = |reported: &&mut Reported| {
        [certificate_limit::RULE.name, request_limit::RULE.name].contains(&reported.finding.rule)
            && reported.place.has_unknown_namespace()
    };
    let mut in_doubt = findings.iter_mut().filter(is_in_doubt).peekable();
    if in_doubt.peek().is_none()
        || unchecked::RULE.action(contract) == Action::Off
        || !limits_go_by_namespace(contract)
    {
        return;
    }
    for Reported { finding, action, .. } in in_doubt {
        finding.message = format!(
            "may break `{}`, which depends on a namespace that is known only once the object is rendered; {RENDER}",
            finding.rule
        );
        (finding.rule, finding.certain) = (unchecked::RULE.name, false);
        *action = Severity::unexcepted(finding.rule, contract);
    }
}

pub(super) const RENDER: &str = "check the rendered objects";

fn limits_go_by_namespace(contract: &Contract) -> bool {
    let is_narrow = |globs: &Value| {
        globs
            .as_array()
            .into_iter()
            .flatten()
            .any(|glob| glob.as_str().is_some_and(|glob| glob.starts_with('!')))
    };
    let mut limits = contract.all("", |terms| &terms.certificates).map(|limit| json!(limit));
    limits.any(|limit| {
        limit.to_string().contains("{namespace}") || limit.pointer("/match/namespaces").is_some_and(is_narrow)
    })
}
