//! `granted-key` and `granted-all` for an ApplicationDefinition.

use std::collections::{BTreeSet, HashSet};

use super::definition::{Definition, Fields, Item, Secrets};
use super::lineage;
use crate::resource::{KeyHolder, KeyHolders, QuotedName};
use crate::rules::core::{granted_all, granted_key, tenant_role};
use crate::rules::prelude::*;

pub static EXTENSION: Extension = Extension {
    reports: &[&granted_key::RULE, &granted_all::RULE],
    check: Check::of(&[Kind::ApplicationDefinition], check)
        .needing(Needs::Listed(Kind::ApplicationDefinition)),
};

/// Stands in for whatever name a tenant chooses.
const ANY_WORD: &str = "x";

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let definition: Definition = case.resource.read("spec")?;
    let Secrets { exclude, include } = &*definition.secrets;
    let kind = definition.kind();
    let fields = Fields { name: ANY_WORD, kind: &kind, namespace: ANY_WORD };
    let templates = include.iter().chain(exclude.iter()).flat_map(Item::names);
    // A short template can give a long name, and the name is what costs.
    let lengths = templates.map(|template| {
        fields.render(template, Some(ANY_WORD)).unwrap_or_default().len().max(template.len())
    });
    tenant_role::limit_names(lengths, "spec.secrets")?;
    // Only an exclusion without a selector is sure to hold, since the Secret's labels are not known here.
    let sure = exclude.iter().filter(|item| !item.has_selector());
    if sure.clone().any(|item| item.resource_names.is_none()) {
        return Ok(());
    }
    let excluded: HashSet<_> =
        sure.flat_map(Item::names).filter_map(|name| fields.render(name, None)).collect();
    for (at, item) in include.iter().enumerate() {
        let field = || FieldPath::new("spec.secrets.include").index(at);
        // Unlike in a Role, an empty list of names selects nothing here.
        if item.resource_names.is_none() && !item.has_selector() {
            let message =
                "has neither names nor a selector, so it may expose every Secret of the application; add one";
            granted_all::RULE.report(out, field(), message);
        }
        let mut is_reported = false;
        for (number, template) in item.names().iter().enumerate() {
            let name = fields.render(template, Some(ANY_WORD)).filter(|name| !excluded.contains(name));
            if let Some(message) = name.and_then(|name| granted_key::by_entry(case, &name, template)) {
                let field = field().then("resourceNames").index(number);
                granted_key::RULE.report_item(out, field, &Quoted(template), &message);
                is_reported = true;
            }
        }
        let Some(holders) = case.key_holders().filter(|_| !is_reported) else { continue };
        for holder in
            candidates(&definition, &kind, item, holders).into_iter().filter_map(|at| holders.at(at))
        {
            if selects_holder(&definition, &kind, item, holder) {
                let name = format_args!("{}/{}", QuotedName(&holder.namespace), QuotedName(&holder.name));
                granted_key::RULE.report_item(out, field(), &name, &granted_key::by_content(holder));
            }
        }
    }
    Ok(())
}

/// All holders that `selects_holder` could accept and few others, so that no definition walks every Secret.
fn candidates(definition: &Definition, kind: &str, item: &Item, holders: &KeyHolders) -> BTreeSet<usize> {
    let by_label: Vec<_> =
        item.match_labels.iter().map(|(key, value)| holders.labelled(key, value)).collect();
    let shortest = |lists: &[&[usize]]| {
        lists.iter().chain(&by_label).min_by_key(|list| list.len()).map_or(Vec::new(), |list| list.to_vec())
    };
    let of_application = holders.labelled(lineage::APPLICATION_KIND, &definition.application.kind);
    let mut found = BTreeSet::new();
    if item.resource_names.is_none() {
        found.extend(shortest(&[of_application]));
    }
    let open = Fields { name: "*", kind, namespace: "*" };
    for template in item.names() {
        let Some(pattern) = open.render(template, None) else { continue };
        let (head, tail) =
            (pattern.split('*').next().unwrap_or_default(), pattern.rsplit('*').next().unwrap_or_default());
        let by_end = holders.ending_with(tail);
        found.extend(shortest(&[holders.starting_with(head), by_end, of_application]));
        // A Secret that names no application needs some prefix to be told by.
        let starts_with_name = Fields { namespace: ANY_WORD, ..open }
            .render(template, None)
            .is_some_and(|name| name.starts_with('*'));
        if !starts_with_name {
            found.extend(shortest(&[holders.starting_with(head), by_end]));
        } else if !definition.release.prefix.is_empty() {
            found.extend(shortest(&[holders.starting_with(&definition.release.prefix), by_end]));
        }
    }
    found
}

/// A Secret from a cluster names its application in labels. One from a chart does not yet, so the
/// application is read from its name, which must then start with the definition's release prefix.
fn selects_holder(definition: &Definition, kind: &str, item: &Item, holder: &KeyHolder) -> bool {
    let selects = |name: &str| {
        let fields = Fields { name, kind, namespace: &holder.namespace };
        item.selects(&holder.name, &holder.labels, &fields) == Some(true)
            && !definition.excludes(&holder.name, &holder.labels, &fields)
    };
    if let Some(owner) = holder.labels.get(lineage::APPLICATION_KIND) {
        return owner == &*definition.application.kind
            && holder.labels.get(lineage::APPLICATION_NAME).is_some_and(selects);
    }
    let has_prefix =
        !definition.release.prefix.is_empty() && holder.name.starts_with(&*definition.release.prefix);
    item.names().iter().any(|template| {
        let open = Fields { name: "*", kind, namespace: &holder.namespace }
            .render(template, None)
            .unwrap_or_default();
        match open.split_once('*') {
            None => open == holder.name && selects(ANY_WORD),
            Some((head, tail)) => {
                let name = holder.name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
                (has_prefix || !head.is_empty()) && name.is_some_and(selects)
            }
        }
    })
}
