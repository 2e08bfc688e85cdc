//! Generates the chart's plan: what the registry declares, in a file that Helm can read.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::{assert_generated, read, yaml};
use crate::contract::schema::{Action, EntryRole};
use crate::contract::validation::USAGES;
use crate::contract::{ALWAYS_TRUSTED_REQUESTERS, presets};
use crate::resource::{Kind, Lookup, Material, csi, workload};
use crate::rules::change::{CONTROL_PLANE_WRITERS, GENERATED_COPY_LABELS};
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

/// While policy-server is down a cluster must still start Pods, grant rights and write ConfigMaps that the
/// contract does not name. Those go to the guard, which fails open.
fn policy(check: &Check, kind: Kind) -> &'static str {
    let fails_open = match kind {
        Kind::ConfigMap => check.needs != Needs::TrustBundles,
        Kind::RoleBinding | Kind::ClusterRoleBinding => true,
        _ => workload::pod_spec_path(kind).is_some(),
    };
    if fails_open { "guard" } else { "gate" }
}

/// Which policy is sent which operations on a kind, for one check.
fn routes(check: &Check, kind: Kind) -> Vec<(&'static str, &'static [&'static str])> {
    let writes: &[&str] = if check.only_on_create { &["CREATE"] } else { &["CREATE", "UPDATE"] };
    let mut routes = vec![(policy(check, kind), writes)];
    if check.on_delete {
        routes.push(("guard", &["DELETE"]));
    }
    routes
}

pub fn kinds_of(policy_name: &str) -> BTreeSet<Kind> {
    let of_check = |check: &'static Check| {
        check.kinds.iter().copied().filter(move |kind| policy(check, *kind) == policy_name)
    };
    reasons().into_iter().flat_map(|(check, _)| of_check(check)).collect()
}

pub fn looked_up_kinds() -> BTreeSet<Kind> {
    reasons().into_iter().flat_map(|(check, _)| check.lookups).map(|lookup| lookup.kind).collect()
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration {
    policy: &'static str,
    kinds: Vec<&'static str>,
    operations: &'static [&'static str],
    needs: String,
    only_with_lookups: bool,
    /// It makes its look-ups when the settings do not mention `lookups`.
    looks_up_by_default: bool,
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

/// One for each policy and set of operations that the check's kinds go to.
fn declarations(check: &Check, rules: &[&Rule]) -> Vec<Declaration> {
    let lookup = |lookup: &Lookup| json!({"kind": lookup.kind.name(), "lists": lookup.lists, "namedBy": lookup.named_by});
    let denies_secrets =
        check.kinds.contains(&Kind::Secret) && rules.iter().any(|rule| rule.default == Action::Deny);
    let is_role = |lookup: &Lookup| matches!(lookup.kind, Kind::Role | Kind::ClusterRole);
    let mut kinds_by_route = BTreeMap::<_, Vec<_>>::new();
    for kind in check.kinds {
        for route in routes(check, *kind) {
            kinds_by_route.entry(route).or_default().push(kind.name());
        }
    }
    let declaration = |((policy, operations), kinds)| Declaration {
        policy,
        kinds,
        operations,
        needs: format!("{:?}", check.needs),
        only_with_lookups: check.only_with_lookups,
        looks_up_by_default: !check.lookups.is_empty() && check.lookups.iter().all(is_role),
        lookups: check.lookups.iter().map(lookup).collect(),
        guards_stamps: denies_secrets && !check.lookups.is_empty(),
    };
    kinds_by_route.into_iter().map(declaration).collect()
}

/// Checks that declare the same share a row.
fn rows() -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for (check, rules) in reasons() {
        for declaration in declarations(check, &rules) {
            let names = rules.iter().map(|rule| rule.name);
            match rows.iter_mut().find(|row| row.declaration == declaration) {
                Some(row) => row.rules.extend(names),
                None => rows.push(Row { rules: names.collect(), declaration }),
            }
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
    let words = json!({
        "material": Material::ALL.map(Material::word),
        "roles": Vec::from_iter(EntryRole::ALL.iter().map(|role| role.word())),
        "usages": Vec::from_iter(USAGES.split(", ")),
    });
    let ca_labels =
        json!({"pki-contract/material": Material::CaKey.word(), "pki-contract/role": EntryRole::Ca.word()});

    let mut lines = vec![
        "# Generated from the rule registry by `make generated`. src/rules/rule.rs explains the fields."
            .to_owned(),
        format!("annotations: {}", json!(BTreeMap::from(annotations))),
        format!("defaultPresets: {}", json!(presets::DEFAULT)),
        format!("trustedRequesters: {}", json!([ALWAYS_TRUSTED_REQUESTERS])),
        format!("labelled: {}", json!(LABELLED.map(Kind::name))),
        format!("minimumKubewardenVersion: {}", metadata["minimumKubewardenVersion"]),
        format!("words: {words}"),
        format!("caLabels: {ca_labels}"),
        format!("controlPlane: {}", json!(CONTROL_PLANE_WRITERS)),
        format!("generatedLabels: {}", json!(GENERATED_COPY_LABELS)),
        format!("csiDriver: {}", json!(csi::DRIVER)),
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
