//! JSON text, read only as deep as is needed, so that a List of any length costs only its text.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::SyntaxError;
use super::text::newlines;

/// Each error may cost a reading of all that follows it.
const MOST_ERRORS: usize = 20;

/// The values of a JSON stream, and its errors. After one, it goes on at the next line that starts with a brace.
pub fn values(mut json: &str) -> (Vec<&RawValue>, Vec<SyntaxError>) {
    let (mut values, mut errors, mut lines_passed) = (Vec::new(), Vec::new(), 0);
    loop {
        let mut stream = serde_json::Deserializer::from_str(json).into_iter::<&RawValue>();
        let Err(error) = stream.try_for_each(|value| value.map(|value| values.push(value))) else {
            return (values, errors);
        };
        let line = lines_passed + error.line();
        if errors.len() == MOST_ERRORS {
            errors.push(SyntaxError { line, problem: "has too many errors, and was read no further" });
            return (values, errors);
        }
        let problem = "is not valid JSON; check the commas, quotes and brackets near this line";
        errors.push(SyntaxError { line, problem });
        let broken = json.get(stream.byte_offset()..).unwrap_or_default().trim_start();
        let Some(rest) = broken.find("\n{").and_then(|at| broken.get(at..)) else { return (values, errors) };
        lines_passed += newlines(json.strip_suffix(rest).unwrap_or_default());
        json = rest;
    }
}

/// The items of a JSON array.
pub fn items(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

/// One member of a JSON object. Both parts are slices of the text, and so tell where they stand.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub key: &'a RawValue,
    pub value: &'a RawValue,
}

impl Member<'_> {
    pub fn name(&self) -> String {
        serde_json::from_str(self.key.get()).unwrap_or_default()
    }

    fn is_called(&self, name: &str) -> bool {
        let quoted = self.key.get();
        if quoted.contains('\\') { self.name() == name } else { quoted.trim_matches('"') == name }
    }
}

/// The members of a JSON object. Other kinds may have anything under any name, so nothing is demanded.
#[derive(Default)]
pub struct Map<'a>(pub Vec<Member<'a>>);

impl<'a> Map<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::Deserializer::from_str(json).deserialize_map(Self::default()).ok()
    }

    /// Of a repeated name the last one counts, as in Go.
    pub fn member(&self, name: &str) -> Option<Member<'a>> {
        self.0.iter().rfind(|member| member.is_called(name)).copied()
    }

    /// The value, unless it is absent or null.
    pub fn value(&self, name: &str) -> Option<&'a RawValue> {
        self.member(name).map(|member| member.value).filter(|value| value.get() != "null")
    }

    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// Empty where the value is not a map.
    pub fn map(&self, name: &str) -> Self {
        self.value(name).and_then(|value| Self::parse(value.get())).unwrap_or_default()
    }

    /// The value, if it is a string that is not empty.
    pub fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.value(name)?.get()).ok().filter(|text: &String| !text.is_empty())
    }
}

impl<'a> Visitor<'a> for Map<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry()? {
            self.0.push(Member { key, value });
        }
        Ok(self)
    }
}
