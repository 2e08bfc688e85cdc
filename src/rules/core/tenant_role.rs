//! Roles that are bound to tenants. A grant hands a Secret out whatever its labels.

use crate::resource::Items;
use crate::resource::rbac::PolicyRule;
use crate::rules::prelude::*;

/// Each name is tried against the whole contract, so their length is work. This is some 20,000 of usual length.
pub fn limit_names(lengths: impl Iterator<Item = usize>, field: &'static str) -> Result<(), Fault> {
    if lengths.map(|length| length + 16).sum::<usize>() <= 800_000 {
        return Ok(());
    }
    Err(Fault::new(field, "names too many Secrets to check; split it"))
}

/// The Role's rules, or none if it is not a tenant's.
pub fn rules<'a>(case: &Case<'a>) -> Result<Vec<PolicyRule<'a>>, Fault> {
    if case.contract.tenant_roles(&case.target()).is_empty() {
        return Ok(Vec::new());
    }
    let rules: Items<PolicyRule> = case.resource.read("rules")?;
    limit_names(rules.iter().flat_map(|rule| rule.resource_names.iter()).map(|name| name.len()), "rules")?;
    Ok(rules.0)
}
