//! What the rules on Pods and bindings do with an object that is too large, or not what its kind says.

use crate::contract::Contract;
use crate::material::Work;
use crate::rules::core::unchecked;
use crate::rules::prelude::*;

/// The API server refuses such an object itself. Should it ever take a shape that is unknown here, a
/// denial as `malformed` would keep Pods from starting, so this is `unchecked`.
pub fn report_unread(out: &mut Findings, Fault { field, problem }: Fault) {
    unchecked::RULE.report(out, field, problem);
}

/// How many globs it can take to find the items that name a Secret.
pub fn count_globs(contract: &Contract) -> usize {
    contract.all("", |terms| &terms.custody).map(|item| item.namespaces.0.len() + item.names.0.len()).sum()
}

/// Pays for trying that many globs on each text.
#[must_use]
pub fn spend_on_globs<'t>(case: &Case, globs: usize, texts: impl IntoIterator<Item = &'t str>) -> bool {
    // Most globs are settled by their first or last few bytes.
    let steps: usize = texts.into_iter().map(|text| 2 + text.len() / 4).sum();
    case.resource.budget.spend(Work::Matching, steps.saturating_mul(globs))
}
