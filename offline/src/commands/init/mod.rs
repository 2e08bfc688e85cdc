//! `init`: commented settings for the cluster at hand. They describe it and bless no leak in it.

mod custody;
mod document;
mod issuers;
mod known;
mod presets;
mod readers;
mod text;
mod trusted;
mod update;
mod yaml;

use serde::Serialize;

use crate::index::Index;
use crate::reach::Reach;
use crate::{Manifests, Policy};
pub use custody::CustodyItem;
pub use issuers::{Limits, PublicIssuer};
use known::Known;
pub use presets::PresetInUse;
pub use trusted::{Controller, Trust, Undecided};
pub use update::Update;

/// Settings for a cluster, and the reasons for them. `to_string` gives the file.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub presets: Vec<PresetInUse>,
    pub custody: Vec<CustodyItem>,
    pub limits: Limits,
    pub public_issuers: Vec<PublicIssuer>,
    pub trust: Trust,
    /// How many Secrets and Certificates could not be read.
    pub malformed: usize,
}

impl Draft {
    /// The same for any order of the input.
    pub fn of(manifests: &Manifests) -> Result<Self, String> {
        let known = Known::load()?;
        let (presets, custody) = presets::in_use(&known, manifests)?;
        let mut draft = Self { presets, custody, ..Self::default() };
        // The rest is read under what is known so far: the presets say which keys are CAs', and where.
        let policy = draft.policy()?;
        let index = Index::new(&policy, manifests);
        let reach = Reach::new(&index);
        draft.trust = Trust::of(&known, &draft.presets, &reach);
        let mut shared = custody::of_shared(&index);
        readers::add(&index, &reach, &draft.trust, &mut shared);
        draft.custody.extend(shared);
        draft.limits = Limits::lacked(&index);
        draft.public_issuers = PublicIssuer::lacked(&known, &index);
        draft.malformed = index.malformed.len();
        draft.policy()?;
        Ok(draft)
    }

    fn policy(&self) -> Result<Policy, String> {
        Policy::new(self.to_string().as_bytes())
            .map_err(|error| format!("the settings came out invalid: {error}"))
    }
}
