//! What the settings make of a finding. Admission and the offline rules both ask here.

use crate::contract::schema::{Action, Exception};
use crate::rules::{Context, Rule};

#[derive(Clone, Copy)]
pub enum Outcome<'a> {
    Off,
    Excepted(&'a Exception),
    Warn,
    Deny,
}

impl<'a> Outcome<'a> {
    /// For a finding about the object of this namespace and name.
    pub fn of(
        rule: &Rule,
        Context { contract, clock, .. }: Context<'a>,
        namespace: &str,
        name: &str,
    ) -> Self {
        match (rule.action(contract), contract.exception(rule.name, namespace, name, clock.now())) {
            (Action::Off, _) => Self::Off,
            (_, Some(exception)) => Self::Excepted(exception),
            (Action::Warn, _) => Self::Warn,
            // A quarantine that could act has done so by now, so what is left of it denies.
            (Action::Deny | Action::Quarantine, _) => Self::Deny,
        }
    }
}
