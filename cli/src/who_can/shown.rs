//! How much of the answer fits text and a diagram.

use pki_contract_offline::commands::who_can::{Answer, KeyAnswer, Subjects};

const GUARDED_KEYS: usize = 8;
const OTHER_KEYS: usize = 3;
const SUBJECTS: usize = 10;

pub struct Shown<'a> {
    pub answer: &'a Answer,
    pub sections: Vec<Section<'a>>,
    /// The guarded keys that are only named: those that add a way, and those that add none.
    pub more_guarded: Vec<&'a KeyAnswer>,
    pub quiet_guarded: Vec<&'a KeyAnswer>,
    pub more_others: usize,
    /// How many subjects of each group are shown.
    pub subjects: usize,
}

/// One key, or all of them.
pub struct Section<'a> {
    pub key: Option<&'a KeyAnswer>,
    pub subjects: &'a Subjects,
}

impl<'a> Shown<'a> {
    pub fn new(answer: &'a Answer, shows_all: bool) -> Self {
        let limit = |usual| if shows_all { usize::MAX } else { usual };
        let is_one =
            answer.keys.len() == 1 && answer.every_key.access.is_empty() && answer.every_key.trusted == 0;
        let adds_a_way = |key: &&KeyAnswer| {
            is_one || shows_all || !key.pushed_by.is_empty() || !key.subjects.access.is_empty()
        };
        let (guarded, others): (Vec<_>, Vec<_>) = answer.keys.iter().partition(|key| key.guarded);
        let (mut guarded, quiet_guarded): (Vec<_>, Vec<_>) = guarded.into_iter().partition(adds_a_way);
        let more_guarded = guarded.split_off(guarded.len().min(limit(GUARDED_KEYS)));
        let shown_others: Vec<_> =
            others.iter().copied().filter(adds_a_way).take(limit(OTHER_KEYS)).collect();
        let more_others = others.len() - shown_others.len();
        let every_key = (!is_one && !answer.keys.is_empty())
            .then_some(Section { key: None, subjects: &answer.every_key });
        let keys = guarded
            .into_iter()
            .chain(shown_others)
            .map(|key| Section { key: Some(key), subjects: &key.subjects });
        let sections = every_key.into_iter().chain(keys).collect();
        Self { answer, sections, more_guarded, quiet_guarded, more_others, subjects: limit(SUBJECTS) }
    }
}

impl Section<'_> {
    pub fn title(&self) -> String {
        self.key.map_or("Every key".into(), full_name)
    }

    pub fn pushed_by(&self) -> &[String] {
        self.key.map_or(&[], |key| &key.pushed_by)
    }
}

pub fn full_name(key: &KeyAnswer) -> String {
    format!("{}/{}", key.namespace, key.name)
}
