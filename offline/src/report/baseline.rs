//! Findings that are already known, from an earlier `check --output json`.

use std::collections::BTreeMap;
use std::mem;

use serde::Deserialize;

use super::first_format::Sentences;
use super::identity::Identity;
use crate::check::Reported;
use crate::input::text::decode;

/// The `version` of the JSON output. The first format has none.
pub const FORMAT: u32 = 2;

/// Each entry silences one finding, so that a second copy of a known object is new.
#[derive(Default)]
pub struct Baseline {
    /// The keys of each entry, by the rest of its identity.
    known: BTreeMap<Identity, Vec<Vec<String>>>,
    /// Present in place of `known` for the first format.
    sentences: Option<Sentences>,
}

#[derive(Deserialize)]
struct Stored {
    version: Option<u32>,
    findings: Vec<StoredFinding>,
}

#[derive(Deserialize)]
struct StoredFinding {
    #[serde(flatten)]
    identity: Identity,
    #[serde(default)]
    message: String,
}

impl Baseline {
    pub fn new(bytes: &[u8]) -> Result<Self, &'static str> {
        let stored = decode(bytes).and_then(|text| serde_json::from_str::<Stored>(&text).ok());
        let Stored { version, findings } =
            stored.ok_or("is not a baseline; write one with `check --output json`")?;
        let findings = findings.into_iter().map(|each| (each.identity.without_what_moves(), each.message));
        match version {
            None => Ok(Self { sentences: Some(Sentences::new(findings)), ..Self::default() }),
            Some(FORMAT) => Ok(Self::of(findings.map(|(identity, _)| identity))),
            Some(_) => {
                Err("was written by a later version; upgrade pki-contract, or write the baseline again")
            }
        }
    }

    pub fn of(identities: impl IntoIterator<Item = Identity>) -> Self {
        let mut baseline = Self::default();
        for mut identity in identities {
            let keys = mem::take(&mut identity.about.keys);
            baseline.known.entry(identity).or_default().push(keys);
        }
        baseline
    }

    /// It knows findings by their sentences, which tell fewer of them apart.
    pub fn has_first_format(&self) -> bool {
        self.sentences.is_some()
    }

    /// Takes the known findings out of the list, and says how many they were.
    pub fn silence(&mut self, findings: &mut Vec<Reported>) -> usize {
        let before = findings.len();
        match &mut self.sentences {
            Some(sentences) => sentences.silence(findings),
            None => findings.retain(|finding| !self.take(Identity::of(finding))),
        }
        before - findings.len()
    }

    /// A subject that now reaches fewer keys is no news. One that reaches another key is.
    fn take(&mut self, mut identity: Identity) -> bool {
        let keys = mem::take(&mut identity.about.keys);
        let Some(entries) = self.known.get_mut(&identity) else { return false };
        let covers = |known: &Vec<String>| keys.iter().all(|key| known.binary_search(key).is_ok());
        entries.iter().position(covers).map(|at| entries.swap_remove(at)).is_some()
    }

    /// The entries that have silenced nothing.
    pub fn into_stale(self) -> Vec<Identity> {
        let known =
            self.known.into_iter().flat_map(|(identity, left)| std::iter::repeat_n(identity, left.len()));
        known.chain(self.sentences.into_iter().flat_map(Sentences::into_stale)).collect()
    }
}
