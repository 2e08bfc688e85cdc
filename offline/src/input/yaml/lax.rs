//! A second reading, by libyaml, of what YAML 1.2 refuses. kubectl's parser descends from libyaml, and
//! lets brackets and quoted strings go on at any indent. This is not the first reading because it
//! holds all of a document's events in memory.

use std::fmt;

use saphyr_parser::{Event, ScalarStyle};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::Writer;
use crate::input::text::newlines;
use pki_contract::internals::resource::Str;

/// libyaml takes quadratic time over nested brackets.
const MOST_BRACKETS: usize = 10_000;

pub fn to_json(yaml: &str) -> Option<String> {
    if memchr::memchr2_iter(b'[', b'{', yaml.as_bytes()).count() > MOST_BRACKETS {
        return None;
    }
    let mut relay = Relay { writer: Writer::new(yaml), yaml, passed: 0, line: 1 };
    yaml_serde::Deserializer::from_str(yaml).try_for_each(|document| relay.deserialize(document)).ok()?;
    Some(relay.writer.json)
}

/// Turns serde's calls back into events. A borrowed string tells where in the text it stands.
struct Relay<'de> {
    writer: Writer,
    yaml: &'de str,
    passed: usize,
    line: usize,
}

impl Relay<'_> {
    /// Moves on to the text if it is borrowed, and says how it was written.
    fn locate(&mut self, text: &str) -> ScalarStyle {
        let offset = text.as_ptr().addr().wrapping_sub(self.yaml.as_ptr().addr());
        if let Some(between) = self.yaml.get(self.passed..offset) {
            (self.passed, self.line) = (offset, self.line + newlines(between));
        }
        match self.yaml.get(..offset) {
            Some(before) if !before.ends_with(['"', '\'']) => ScalarStyle::Plain,
            _ => ScalarStyle::DoubleQuoted,
        }
    }

    /// Aliases arrive expanded, so everything counts as a copy.
    fn send<E: Error>(&mut self, event: Event) -> Result<(), E> {
        let size = if let Event::Scalar(text, ..) = &event { text.len() } else { 0 };
        self.writer.copy(size + 1).and_then(|()| self.writer.event(event, self.line)).map_err(E::custom)
    }

    fn plain<E: Error>(&mut self, value: impl ToString) -> Result<(), E> {
        self.send(Event::Scalar(value.to_string().into(), ScalarStyle::Plain, 0, None))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Relay<'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Relay<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value without a tag of its own")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.plain("null")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.plain(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.plain(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.plain(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.plain(value)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let style = self.locate(text);
        self.send(Event::Scalar(text.into(), style, 0, None))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.send(Event::SequenceStart(0, None))?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.send(Event::SequenceEnd)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut next = members.next_key::<Str>()?;
        // A map starts on the line of its first key.
        if let Some(first) = &next {
            self.locate(first);
        }
        self.send(Event::MappingStart(0, None))?;
        while let Some(key) = next {
            self.visit_str(&key)?;
            members.next_value_seed(&mut *self)?;
            next = members.next_key()?;
        }
        self.send(Event::MappingEnd)
    }
}
