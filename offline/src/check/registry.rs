//! Every check that needs several objects, and the rules that only these report.

use pki_contract::internals::rules::{Rule, registry};

use super::findings::Findings;
use super::rules;
use super::scene::Scene;

/// A check sees the input and what admission says of it, never another check's findings. So the order
/// here is only that in which rules are shown.
pub static CHECKS: &[&Check] = &[
    &rules::committed_key::CHECK,
    &rules::expired::CHECK,
    &rules::expiring::CHECK,
    &rules::frozen_mount::CHECK,
    &rules::inline_key::CHECK,
    &rules::key_reach::CHECK,
    &rules::key_reused::CHECK,
    &rules::missing_reference::CHECK,
    &rules::name_claimed::CHECK,
    &rules::outlives_issuer::CHECK,
    &rules::route::CHECK,
    &rules::secret_conflict::CHECK,
    &rules::shim::CHECK,
    &rules::stale_certificate::CHECK,
    &rules::unplaced::CHECK,
    &rules::unread::CHECK,
    &rules::unsafe_rotation::CHECK,
    &rules::untrusted_certificate::CHECK,
    &rules::webhook_deadlock::CHECK,
    &rules::wrong_name::CHECK,
];

pub struct Check {
    /// The rules that admission does not have. `make generated` tells the module their names, so that it
    /// takes them in settings. A check may report admission's rules too.
    pub declares: &'static [&'static Rule],
    pub run: for<'a> fn(&Scene<'_, 'a>, &mut Findings<'a>),
}

pub fn offline_rules() -> impl Iterator<Item = &'static Rule> {
    CHECKS.iter().flat_map(|check| check.declares).copied()
}

/// Every rule, in the order in which findings are shown.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    registry::RULES.iter().copied().chain(offline_rules())
}

pub fn find(name: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.name == name)
}
