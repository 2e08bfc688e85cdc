//! The parser's events, written out as JSON.

use std::collections::{HashMap, HashSet};

use libyaml_safer::{EventData, ScalarStyle};

use super::merge::{self, Written};
use super::{AliasBudget, error, scalar};

/// libyaml's time for each token grows with the depth. The schemas in CustomResourceDefinitions reach about 50.
const DEEPEST: usize = 256;

type Done = Result<(), &'static str>;

struct MapKey {
    text: String,
    is_merge: bool,
    /// Where its member starts in the JSON.
    start: usize,
}

/// A map or a list that has not ended yet.
#[derive(Default)]
struct Open {
    is_map: bool,
    start: usize,
    anchor: Option<String>,
    /// Items so far. In a map, keys and values both count.
    count: usize,
    keys: Vec<MapKey>,
}

/// What the next value is to its parent.
#[derive(Clone, Copy)]
enum Position {
    Key { start: usize },
    Value,
}

pub struct Writer<'a> {
    json: String,
    line: usize,
    open: Vec<Open>,
    anchors: HashMap<String, String>,
    top_keys: HashSet<String>,
    budget: &'a mut AliasBudget,
}

impl<'a> Writer<'a> {
    pub fn new(size: usize, budget: &'a mut AliasBudget) -> Self {
        let json = String::with_capacity(size);
        Self { json, line: 1, open: Vec::new(), anchors: HashMap::new(), top_keys: HashSet::new(), budget }
    }

    pub fn finish(self) -> String {
        self.json
    }

    pub fn write(&mut self, event: EventData, line: usize) -> Done {
        match event {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                self.scalar(value, style == ScalarStyle::Plain, tag.as_deref(), anchor, line)
            }
            EventData::Alias { anchor } => self.alias(&anchor, line),
            EventData::MappingStart { anchor, .. } => self.start(true, anchor, line),
            EventData::SequenceStart { anchor, .. } => self.start(false, anchor, line),
            EventData::MappingEnd | EventData::SequenceEnd => self.end(),
            _ => Ok(()),
        }
    }

    /// Writes the punctuation and the line breaks that go before the next value.
    fn separate(&mut self, line: usize) -> Position {
        let mut position = Position::Value;
        match self.open.last_mut() {
            None => self.json.push(' '),
            Some(open) => {
                if open.is_map && open.count % 2 == 1 {
                    self.json.push(':');
                } else if open.count > 0 {
                    self.json.push(',');
                }
                if open.is_map && open.count % 2 == 0 {
                    position = Position::Key { start: self.json.len() };
                }
                open.count += 1;
            }
        }
        self.json.extend(std::iter::repeat_n('\n', line.saturating_sub(self.line)));
        self.line = self.line.max(line);
        position
    }

    fn scalar(
        &mut self,
        text: String,
        is_plain: bool,
        tag: Option<&str>,
        anchor: Option<String>,
        line: usize,
    ) -> Done {
        let position = self.separate(line);
        let start = self.json.len();
        match position {
            Position::Key { .. } if is_plain && text.starts_with(error::is_odd_space) => {
                return Err(error::ODD_SPACE);
            }
            Position::Key { start } => {
                self.key(MapKey { is_merge: is_plain && text == "<<", text, start })?
            }
            Position::Value => match scalar::resolve(&text, is_plain, tag) {
                Some(value) => self.json += &value.to_string(),
                None => self.json += &quoted(&text),
            },
        }
        self.remember(anchor, start)
    }

    fn key(&mut self, key: MapKey) -> Done {
        self.json += &quoted(&key.text);
        // Charts often repeat a label, and the last one counts. At the top, a whole object or setting would be lost.
        if self.open.len() == 1 && !key.is_merge {
            let loses_much = key.text == "kind" || !self.top_keys.contains("kind");
            if !self.top_keys.insert(key.text.clone()) && loses_much {
                return Err("repeats a top-level key; is a `---` missing between two objects?");
            }
        }
        if let Some(open) = self.open.last_mut() {
            open.keys.push(key);
        }
        Ok(())
    }

    fn alias(&mut self, anchor: &str, line: usize) -> Done {
        let position = self.separate(line);
        let json = self.anchors.get(anchor).ok_or("has an alias with no whole anchor before it")?;
        self.budget.copy(json)?;
        match position {
            Position::Value => self.json += json,
            Position::Key { .. } if json.starts_with(['{', '[']) => return Err(COMPLEX_KEY),
            Position::Key { start } => {
                let text = serde_json::from_str(json).unwrap_or_else(|_| json.clone());
                self.key(MapKey { text, is_merge: false, start })?;
            }
        }
        Ok(())
    }

    fn start(&mut self, is_map: bool, anchor: Option<String>, line: usize) -> Done {
        if let Position::Key { .. } = self.separate(line) {
            return Err(COMPLEX_KEY);
        }
        match self.open.len() {
            0 => self.top_keys.clear(),
            DEEPEST => return Err("nests more than 256 levels deep"),
            _ => {}
        }
        self.open.push(Open { is_map, start: self.json.len(), anchor, ..Open::default() });
        self.json.push(if is_map { '{' } else { '[' });
        Ok(())
    }

    fn end(&mut self) -> Done {
        let open = self.open.pop().unwrap_or_default();
        let mut seen = HashSet::with_capacity(open.keys.len());
        if open.keys.iter().any(|key| key.is_merge || !seen.insert(&key.text)) {
            self.resolve(&open)?;
        }
        self.json.push(if open.is_map { '}' } else { ']' });
        self.remember(open.anchor, open.start)
    }

    /// Writes the members of the map again, without merge keys and repeated keys.
    fn resolve(&mut self, map: &Open) -> Done {
        // A comma stands between one member and the next.
        let ends = map.keys.iter().skip(1).map(|next| next.start - 1).chain([self.json.len()]);
        let mut members = Vec::new();
        for (key, end) in map.keys.iter().zip(ends) {
            let json = self.json.get(key.start..end).unwrap_or_default();
            members.push(Written { key: &key.text, is_merge: key.is_merge, json });
        }
        let resolved = merge::resolve(&members)?;
        self.budget.copy(&resolved)?;
        self.json.truncate(map.start + 1);
        self.json += &resolved;
        Ok(())
    }

    fn remember(&mut self, anchor: Option<String>, start: usize) -> Done {
        let Some(anchor) = anchor else { return Ok(()) };
        let json = self.json.get(start..).unwrap_or_default();
        self.budget.copy(json)?;
        self.anchors.insert(anchor, json.replace('\n', ""));
        Ok(())
    }
}

const COMPLEX_KEY: &str = "has a map or a list as a key; if it is a template, render it first";

fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}
