//! `unchecked` for an object whose namespace is not known, and that would be denied in one that the contract names.

use std::collections::BTreeSet;

use pki_contract::internals::contract::schema::{Action, Phase};
use pki_contract::internals::contract::{Contract, glob};
use pki_contract::internals::material::Budget;
use pki_contract::internals::rules::core::unchecked;
use pki_contract::internals::rules::{Context, Finding, registry};
use pki_contract::internals::verdict::{Verdict, Write};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::check::prelude::*;
use crate::check::repository::RENDER;
use crate::input::Document;

pub static CHECK: Check = Check { reports: &[], run };

/// Each try is one more verdict on the object, so this keeps the work linear.
const MOST_TRIED: usize = 64;

/// A namespace or a glob in the contract, with the globs for names that stand beside it.
type Scope = (String, Vec<String>);

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (contract, manifests) = (scene.index.contract, scene.index.manifests);
    let is_unplaced = |document: &&Document| {
        let is_assumed = manifests.is_namespace_assumed && !document.names_namespace;
        document.kind.is_namespaced() && (is_assumed || document.place.has_unknown_namespace())
    };
    let unplaced: Vec<&Document> = manifests.documents.iter().filter(is_unplaced).collect();
    if unplaced.is_empty() {
        return;
    }
    let scopes = scopes(contract);
    let doubts: Vec<_> = unplaced.par_iter().map(|document| doubt(scene, &scopes, document)).collect();
    for (document, finding) in unplaced.into_iter().zip(doubts) {
        if let Some(finding) = finding {
            out.add(document, finding);
        }
    }
}

fn doubt(scene: &Scene, scopes: &BTreeSet<Scope>, document: &Document) -> Option<Finding> {
    // A finding on a placeholder itself is dropped.
    let field = if document.place.namespace.contains('$') { "metadata" } else { "metadata.namespace" };
    let (state, fix) = match document.place.has_unknown_namespace() {
        true => ("is known only once the object is rendered", RENDER),
        false => ("is absent", "name the namespace in the file, or give it for the whole input"),
    };
    let contract = scene.index.contract;
    // A Certificate goes by the name of its Secret, and a Role by those that it grants.
    let may_fit = |names: &[String]| {
        names.is_empty()
            || document.kind != Kind::Secret
            || names.iter().any(|name| glob::fits(&name.replace("{release}", "*"), &document.place.name))
    };
    let globs: BTreeSet<_> =
        scopes.iter().filter(|(_, names)| may_fit(names)).map(|(glob, _)| glob).collect();
    let globs = globs.into_iter().map(|glob| (glob, glob.replace('*', "x")));
    let mut globs = globs.filter(|(_, namespace)| registry::judges(contract, document.kind, namespace));
    for (glob, namespace) in globs.by_ref().take(MOST_TRIED) {
        if let Some(rule) = denying_rule(scene, document, &namespace) {
            let message =
                format_args!("{state}, and in {} the object would break `{rule}`; {fix}", Quoted(glob));
            return Some(unchecked::RULE.finding(field, message).about(About::name(rule)));
        }
    }
    let message = format_args!("{state}, and the contract names too many namespaces to try each; {fix}");
    globs.next().map(|_| unchecked::RULE.finding(field, message))
}

/// A rule that the object breaks in this namespace only. One that `warnOnly` holds back counts too.
fn denying_rule(scene: &Scene, document: &Document, namespace: &str) -> Option<&'static str> {
    let (write, budget) = (Write { namespace, ..document.write() }, Budget::offline());
    let context = Context { cluster: None, ..scene.context() };
    let verdict = Verdict::of(context, Phase::All, &write, &write.parse(&budget));
    let findings = verdict
        .denials
        .iter()
        .chain(&verdict.warnings)
        .filter(|finding| !document.is_unknown_at(&finding.field));
    let mut rules = findings.filter_map(|finding| registry::find(finding.rule));
    let denies =
        |rule: &Rule| context.contract.named_action(rule.name).unwrap_or(rule.default) != Action::Warn;
    rules.find(|rule| denies(rule) && !scene.admission_reports(document, rule, None)).map(|rule| rule.name)
}

/// Many terms have `namespaces`, so the settings are searched as data, and a new term needs no line here.
fn scopes(contract: &Contract) -> BTreeSet<Scope> {
    let (mut found, mut waiting) =
        (BTreeSet::new(), Vec::from_iter(contract.sources("").map(|source| json!(source.terms))));
    let texts = |list: Option<&Value>| -> Vec<String> {
        let items = list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        items.filter(|glob| !glob.starts_with('!')).map(String::from).collect()
    };
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(mut members) => {
                // An exception can only take a denial away.
                members.remove("exceptions");
                let names = texts(members.get("names"));
                found.extend(texts(members.get("namespaces")).into_iter().map(|glob| (glob, names.clone())));
                waiting.extend(members.into_values());
            }
            _ => {}
        }
    }
    found
}
