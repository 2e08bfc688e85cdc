//! Baselines of format 1, in which only a finding's message says what it is about.

use std::collections::BTreeMap;
use std::sync::Arc;

use pki_contract::internals::resource::Quoted;
use pki_contract::internals::rules::About;
use pki_contract::internals::rules::custody::key_reach;

use super::identity::Identity;
use crate::check::Reported;

/// Nobody accepts these without knowing it, so "and 3 more" is not taken to mean one of them.
const EVERYONE: [&str; 3] =
    ["Group/system:authenticated", "Group/system:unauthenticated", "Group/system:serviceaccounts"];

/// The entries by rule, object and field.
pub struct Sentences(BTreeMap<Identity, Vec<Sentence>>);

struct Sentence {
    text: String,
    /// The file and the line of the finding that it has silenced.
    silenced: Option<(Arc<str>, usize)>,
    /// For `key-reach`, which had one finding for all of a binding's subjects.
    reach: Option<(Listed, Listed)>,
}

/// As in `a, b and 3 more`.
struct Listed {
    named: Vec<String>,
    more: usize,
}

impl Sentences {
    pub fn new(entries: impl Iterator<Item = (Identity, String)>) -> Self {
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for (identity, text) in entries {
            let reach = subjects_and_keys(&text).filter(|_| identity.rule == key_reach::RULE.name);
            by_place.entry(place_of(identity)).or_default().push(Sentence { text, silenced: None, reach });
        }
        Self(by_place)
    }

    pub fn silence(&mut self, findings: &mut Vec<Reported>) {
        findings.retain(|reported| {
            let mut identity = Identity::of(reported);
            // Format 1 took an object that a kustomization will place to be in `default`.
            if reported.place.has_unknown_namespace() {
                identity.namespace = "default".into();
            }
            // Format 1 went by the message only for an item of a list.
            let name = reported.finding.about.name.as_deref().filter(|_| identity.field.contains('['));
            let mut sentences = self.0.get_mut(&place_of(identity)).into_iter().flatten();
            !sentences.any(|sentence| sentence.silences(reported, name))
        });
    }

    pub fn into_stale(self) -> impl Iterator<Item = Identity> {
        self.0.into_iter().flat_map(|(identity, sentences)| {
            std::iter::repeat_n(
                identity,
                sentences.iter().filter(|sentence| sentence.silenced.is_none()).count(),
            )
        })
    }
}

impl Sentence {
    fn silences(&mut self, reported: &Reported, name: Option<&str>) -> bool {
        let (about, spot) = (&reported.finding.about, (reported.place.file.clone(), reported.field_line));
        // One finding stood for all the keys in a field.
        let is_free = self.silenced.as_ref().is_none_or(|known| *known == spot && about.pin.is_some());
        let is_known = match (&mut self.reach, &about.subject) {
            (Some((subjects, keys)), subject) => {
                let unnamed_keys = about.keys.iter().filter(|key| !keys.names(key)).count();
                unnamed_keys <= keys.more && subject.as_ref().is_none_or(|subject| subjects.take(subject))
            }
            _ => is_free && name.is_none_or(|name| has_word(&self.text, name)),
        };
        if is_known {
            self.silenced = Some(spot);
        }
        is_known
    }
}

impl Listed {
    fn parse(words: &str) -> Self {
        let mut named: Vec<_> = words.split(", ").flat_map(|part| part.split(" and ")).collect();
        let more = named.last().and_then(|last| last.strip_suffix(" more")?.parse().ok());
        named.truncate(named.len() - usize::from(more.is_some()));
        // A key may have the name of its `custody` item after it, in brackets.
        let named = named.iter().map(|item| item.split_once(" (").map_or(*item, |(name, _)| name).to_owned());
        Self { named: named.collect(), more: more.unwrap_or(0) }
    }

    fn names(&self, item: &str) -> bool {
        self.named.iter().any(|named| named == item || *named == Quoted(item).to_string())
    }

    fn take(&mut self, subject: &str) -> bool {
        if self.names(subject) {
            return true;
        }
        let is_among_more = self.more > 0 && !EVERYONE.contains(&subject);
        self.more -= usize::from(is_among_more);
        is_among_more
    }
}

/// From `lets SUBJECTS get the key of KEYS, by ...`.
fn subjects_and_keys(text: &str) -> Option<(Listed, Listed)> {
    let (subjects, rest) = text.strip_prefix("lets ")?.split_once(" get the key of ")?;
    Some((Listed::parse(subjects), Listed::parse(rest.rsplit_once(", by `")?.0)))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |letter: char| letter.is_alphanumeric() || "-.*".contains(letter);
    text.match_indices(word).any(|(at, _)| {
        let (before, after) =
            (text.get(..at).unwrap_or_default(), text.get(at + word.len()..).unwrap_or_default());
        !before.ends_with(is_part) && !after.starts_with(is_part)
    })
}

fn place_of(identity: Identity) -> Identity {
    // Its one finding lay on the first subject, or on the whole list.
    let field = if identity.rule == key_reach::RULE.name { String::new() } else { identity.field };
    Identity { field, about: About::default(), date: None, ..identity }
}
