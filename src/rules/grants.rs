//! `granted-key` and `granted-all` for Roles. A grant by name hands a Secret out whatever its labels.

use std::fmt::Display;

use super::{Case, Findings, Quoted};
use crate::contract::schema::{Role, Rule};
use crate::resource::{Fault, Items, KeyHolder, Str, views};

views! {
    struct PolicyRule<'a> {
        api_groups: Items<Str<'a>>,
        resources: Items<Str<'a>>,
        resource_names: Items<Str<'a>>,
        verbs: Items<Str<'a>>,
    }
}

/// Each name is tried against the whole contract, so their length is work. This is some 20,000 of usual length.
pub(super) fn limit_names<'a>(names: impl Iterator<Item = &'a Str<'a>>, field: &str) -> Result<(), Fault> {
    if names.map(|name| name.len() + 16).sum::<usize>() <= 800_000 {
        return Ok(());
    }
    Err(Fault { field: field.into(), problem: "names too many Secrets to check; split it" })
}

pub(super) fn check_role(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    if case.contract.tenant_roles(&case.subject()).is_empty() {
        return Ok(());
    }
    let namespace = &*case.resource.meta.namespace;
    let covers =
        |list: &[Str], wanted: &[&str]| list.iter().any(|item| &**item == "*" || wanted.contains(&&**item));
    let rules: Vec<PolicyRule> = case.resource.parse_spec()?;
    limit_names(rules.iter().flat_map(|rule| rule.resource_names.iter()), "rules")?;
    for (at, rule) in rules.iter().enumerate() {
        // A patch answers with the whole object, so it reads too.
        if !(covers(&rule.api_groups, &[""])
            && covers(&rule.resources, &["secrets"])
            && covers(&rule.verbs, &["get", "list", "watch", "patch"]))
        {
            continue;
        }
        if rule.resource_names.is_empty() && covers(&rule.verbs, &["get", "list", "watch"]) {
            let message = "lets the tenant read every Secret in the namespace, CA keys included; list resourceNames, or drop the rule";
            out.add(Rule::GrantedAll, format_args!("rules[{at}]"), message);
        }
        for (number, name) in rule.resource_names.iter().enumerate() {
            let field = format_args!("rules[{at}].resourceNames[{number}]");
            if !check_name(case, name, name, field, out) {
                let holders = key_holders(case);
                let named = holders.iter().skip(holders.partition_point(|holder| *holder.name < **name));
                if let Some(holder) = named
                    .take_while(|holder| holder.name == **name)
                    .find(|holder| holder.namespace == namespace)
                {
                    report_holder(holder, field, out);
                }
            }
        }
    }
    Ok(())
}

/// Reports a name that the contract lists as key-bearing, and says whether it did.
pub(super) fn check_name(
    case: &Case,
    name: &str,
    as_written: &str,
    field: impl Display,
    out: &mut Findings,
) -> bool {
    let listed = (name.len() <= 253)
        .then(|| case.contract.entry_by_name(&case.resource.meta.namespace, name))
        .flatten();
    let Some((engine, entry)) =
        listed.filter(|(_, entry)| entry.role != Role::TrustAnchor && entry.exposable_kubeconfigs.is_none())
    else {
        return false;
    };
    let message = format_args!(
        "grants \"{}\", which holds a private key ({} of {}); grant the trust anchor instead",
        Quoted(as_written),
        entry.role,
        Quoted(&engine.name)
    );
    out.add(Rule::GrantedKey, field, message);
    true
}

pub(super) fn key_holders<'a>(case: &Case<'a>) -> &'a [KeyHolder<'a>] {
    case.cluster.map_or(&[], |cluster| cluster.key_holders())
}

pub(super) fn report_holder(holder: &KeyHolder, field: impl Display, out: &mut Findings) {
    let (namespace, name) = (Quoted(&holder.namespace), Quoted(&holder.name));
    out.add(
        Rule::GrantedKey,
        field,
        format_args!("grants {namespace}/{name}, which holds a private key; grant a key-free copy instead"),
    );
}
