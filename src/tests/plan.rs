//! Generates the chart's plan: what the registry declares, in a file that Helm can read.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::{assert_generated, read, yaml};
use crate::contract::schema::Action;
use crate::contract::{ALWAYS_TRUSTED_REQUESTERS, presets};
use crate::resource::{Kind, Lookup, workload};
use crate::rules::registry::{EXTENSIONS, RULES};
use crate::rules::{Check, Needs, Rule};

/// The kinds whose labels `verdict::labels` changes.
const LABELLED: [Kind; 2] = [Kind::Secret, Kind::Certificate];

/// A check that is a reason to send something, with the rules that it reports.
fn reasons() -> Vec<(&'static Check, Vec<&'static Rule>)> {
    let own = RULES.iter().flat_map(|rule| rule.checks.iter().map(|check| (check, vec![*rule])));
    let extensions = EXTENSIONS.iter().map(|extension| (&extension.check, extension.reports.to_vec()));
    own.chain(extensions).filter(|(check, _)| !check.only_if_sent).collect()
}

/// A cluster must be able to start its Pods while policy-server is down, so the guard fails open.
fn policy(check: &Check) -> &'static str {
    if check.needs == Needs::Custody { "guard" } else { "gate" }
}

pub fn kinds_of(policy_name: &str) -> BTreeSet<Kind> {
    let checks = reasons().into_iter().filter(|(check, _)| policy(check) == policy_name);
    checks.flat_map(|(check, _)| check.kinds.iter().copied()).collect()
}

pub fn looked_up_kinds() -> BTreeSet<Kind> {
    reasons().into_iter().flat_map(|(check, _)| check.lookups).map(|lookup| lookup.kind).collect()
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration {
    policy: &'static str,
    kinds: Vec<&'static str>,
    needs: String,
    only_with_lookups: bool,
    only_on_create: bool,
    lookups: Vec<Value>,
    /// The labeller makes its look-ups too, to see whether a Secret is sound enough for a stamp.
    guards_stamps: bool,
}

#[derive(Serialize)]
struct Row {
    rules: Vec<&'static str>,
    #[serde(flatten)]
    declaration: Declaration,
}

fn declaration(check: &Check, rules: &[&Rule]) -> Declaration {
    let lookup = |lookup: &Lookup| json!({"kind": lookup.kind.name(), "lists": lookup.lists, "namedBy": lookup.named_by});
    let denies_secrets =
        check.kinds.contains(&Kind::Secret) && rules.iter().any(|rule| rule.default == Action::Deny);
    Declaration {
        policy: policy(check),
        kinds: check.kinds.iter().map(|kind| kind.name()).collect(),
        needs: format!("{:?}", check.needs),
        only_with_lookups: check.only_with_lookups,
        only_on_create: check.only_on_create,
        lookups: check.lookups.iter().map(lookup).collect(),
        guards_stamps: denies_secrets && !check.lookups.is_empty(),
    }
}

/// Checks that declare the same share a row.
fn rows() -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (check, rules) in reasons() {
        let declaration = declaration(check, &rules);
        let names = rules.iter().map(|rule| rule.name);
        match rows.iter_mut().find(|row| row.declaration == declaration) {
            Some(row) => row.rules.extend(names),
            None => rows.push(Row { rules: names.collect(), declaration }),
        }
    }
    for row in &mut rows {
        row.rules.sort_unstable();
        row.rules.dedup();
    }
    rows
}

fn describe(kind: Kind) -> Value {
    let is_built_in = !kind.group().contains('.') || kind.group() == Kind::Role.group();
    let mut checks = reasons().into_iter().filter(|(check, _)| check.kinds.contains(&kind));
    let is_only_for_lookups = checks.all(|(check, _)| check.only_with_lookups);
    json!({
        "apiVersion": kind.api_version(),
        "group": kind.group(),
        "version": kind.version(),
        "plural": kind.plural(),
        "subresources": kind.subresources(),
        "isNamespaced": kind.is_namespaced(),
        "isCustom": !is_built_in,
        "isOnlyForLookups": is_only_for_lookups,
        "podSpec": workload::pod_spec_path(kind),
    })
}

fn plan() -> String {
    let used = [kinds_of("gate"), kinds_of("guard"), looked_up_kinds()].into_iter().flatten();
    let kinds: BTreeMap<_, _> = used.map(|kind| (kind.name(), describe(kind))).collect();
    // The audit scanner takes these from the policy's resource, not from the module.
    let metadata = yaml(&read("policy-metadata.yml"));
    let annotations = ["io.kubewarden.policy.category", "io.kubewarden.policy.severity"]
        .map(|key| (key, &metadata["annotations"][key]));

    let mut lines = vec![
        "# Generated from the rule registry by `make generated`. src/rules/rule.rs explains the fields."
            .to_owned(),
        format!("annotations: {}", json!(BTreeMap::from(annotations))),
        format!("defaultPresets: {}", json!(presets::DEFAULT)),
        format!("trustedRequesters: {}", json!([ALWAYS_TRUSTED_REQUESTERS])),
        format!("labelled: {}", json!(LABELLED.map(Kind::name))),
        "kinds:".to_owned(),
    ];
    lines.extend(kinds.iter().map(|(name, kind)| format!("  {name}: {kind}")));
    lines.push("checks:".to_owned());
    lines.extend(rows().iter().map(|row| format!("  - {}", serde_json::to_string(row).unwrap())));
    lines.join("\n") + "\n"
}

#[test]
fn the_generated_plan_is_current() {
    assert_generated("deploy/chart/plan.yaml", &plan());
}
