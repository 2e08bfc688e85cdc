//! Every check that needs several objects, and the rules that only these report.

use pki_contract::internals::contract::Contract;
use pki_contract::internals::contract::schema::Action;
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
    &rules::idle_custody::CHECK,
    &rules::inline_key::CHECK,
    &rules::key_reach::CHECK,
    &rules::key_reused::CHECK,
    &rules::missing_reference::CHECK,
    &rules::name_claimed::CHECK,
    &rules::not_covered::CHECK,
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
    /// It is not run if all of these are off, and always if none is listed. `make generated` tells the module
    /// the names of those that admission does not have, so that it takes them in settings.
    pub reports: &'static [&'static Rule],
    pub run: for<'a> fn(&Scene<'_, 'a>, &mut Findings<'a>),
}

impl Check {
    pub fn is_off(&self, contract: &Contract) -> bool {
        !self.reports.is_empty() && self.reports.iter().all(|rule| rule.action(contract) == Action::Off)
    }
}

pub fn offline_rules() -> impl Iterator<Item = &'static Rule> {
    CHECKS.iter().flat_map(|check| check.reports).copied().filter(|rule| registry::find(rule.name).is_none())
}

/// Every rule, in the order in which findings are shown.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    registry::RULES.iter().copied().chain(offline_rules())
}

pub fn find(name: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.name == name)
}
