//! The settings that the input is judged by.

use pki_contract::internals::contract::Contract;
use pki_contract::internals::rules::{Clock, Context, settings};

use crate::input::single_document;

/// Settings that passed validation.
pub struct Policy(pub(crate) Contract);

impl Policy {
    /// Reads a settings file in YAML or JSON. An empty one gives the defaults.
    pub fn new(settings: &[u8]) -> Result<Self, String> {
        settings::load(&single_document(settings)?).map(Self)
    }

    pub(crate) fn context(&self, now: i64) -> Context<'_> {
        Context { contract: &self.0, clock: Clock::At(now), cluster: None }
    }
}
