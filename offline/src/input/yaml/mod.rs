//! YAML to JSON, read as kubectl reads it. Each value stays on its line, so that whatever reads the
//! JSON can name lines of the YAML. No tree is built, so a List of any length costs only its text.

mod lax;
mod scalar;

use std::collections::{BTreeSet, HashMap};

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

use pki_contract::internals::resource::json::Members;

/// A line, and a cause that quotes nothing.
pub type Broken = (usize, &'static str);

#[derive(Default)]
struct Open {
    is_map: bool,
    start: usize,
    anchor: usize,
    /// Items so far. In a map, keys and values both count.
    count: usize,
    keys: BTreeSet<String>,
    /// It has a merge key or a repeated key.
    needs_rewrite: bool,
}

#[derive(Default)]
struct Writer {
    json: String,
    line: usize,
    open: Vec<Open>,
    anchors: HashMap<usize, String>,
    /// Bytes that anchors, aliases and merges may still copy.
    copies: usize,
}

/// One JSON value for each document.
pub fn to_json(yaml: &str) -> Result<String, Broken> {
    let mut writer = Writer::new(yaml);
    for event in Parser::new_from_str(yaml) {
        match event {
            Ok((event, span)) => {
                writer.event(event, span.start.line()).map_err(|cause| (span.start.line(), cause))?
            }
            Err(error) => {
                let cause = match error.info() {
                    info if info.contains("tab") => "is not valid YAML; indent with spaces, not tabs",
                    _ if yaml.contains("{{") => {
                        "is not valid YAML or JSON; if it is a template, render it first"
                    }
                    _ => {
                        "is not valid YAML or JSON; check the quotes, brackets and indentation near this line"
                    }
                };
                return lax::to_json(yaml).ok_or((error.marker().line().min(yaml.lines().count()), cause));
            }
        }
    }
    Ok(writer.json)
}

impl Writer {
    fn new(yaml: &str) -> Self {
        let json = String::with_capacity(yaml.len());
        Self { json, line: 1, copies: 10 * yaml.len() + (1 << 20), ..Self::default() }
    }

    fn event(&mut self, event: Event, line: usize) -> Result<(), &'static str> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_key = self.separate(line);
                let start = self.json.len();
                match scalar::resolve(&text, style, tag.as_deref()).filter(|_| !is_key) {
                    Some(value) => self.json += &value.to_string(),
                    None => self.json += &serde_json::to_string(&text).unwrap_or_default(),
                }
                if is_key {
                    self.key(text.into_owned())?;
                }
                self.remember(anchor, start)
            }
            Event::Alias(anchor) => {
                self.separate(line);
                let json = self.anchors.get(&anchor).ok_or("has an alias inside its own anchor")?;
                self.json += json;
                self.copy(json.len())
            }
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                if self.separate(line) {
                    return Err("has a map or a list as a key; if it is a template, render it first");
                }
                let is_map = matches!(event, Event::MappingStart(..));
                self.open.push(Open { is_map, start: self.json.len(), anchor, ..Open::default() });
                self.json.push(if is_map { '{' } else { '[' });
                Ok(())
            }
            Event::MappingEnd | Event::SequenceEnd => {
                let open = self.open.pop().unwrap_or_default();
                self.json.push(if open.is_map { '}' } else { ']' });
                if open.needs_rewrite {
                    self.rewrite(open.start)?;
                }
                self.remember(open.anchor, open.start)
            }
            _ => Ok(()),
        }
    }

    /// Writes what goes before the next value, and says whether that value is a key.
    fn separate(&mut self, line: usize) -> bool {
        let (separator, is_key) = match self.open.last_mut() {
            None => (" ", false),
            Some(open) => {
                let is_value = open.is_map && open.count % 2 == 1;
                open.count += 1;
                (
                    if is_value {
                        ":"
                    } else if open.count > 1 {
                        ","
                    } else {
                        ""
                    },
                    open.is_map && !is_value,
                )
            }
        };
        self.json += separator;
        self.json.extend(std::iter::repeat_n('\n', line.saturating_sub(self.line)));
        self.line = self.line.max(line);
        is_key
    }

    fn key(&mut self, key: String) -> Result<(), &'static str> {
        let is_top = self.open.len() == 1;
        let Some(open) = self.open.last_mut() else { return Ok(()) };
        let is_merge = key == "<<";
        // Charts often repeat a label, and the last one counts. At the top, a whole object or setting would be lost.
        let loses_much = is_top && !is_merge && (key == "kind" || !open.keys.contains("kind"));
        let is_repeated = !open.keys.insert(key);
        if is_repeated && loses_much {
            return Err("repeats a top-level key; is a `---` missing between two objects?");
        }
        open.needs_rewrite |= is_merge || is_repeated;
        Ok(())
    }

    fn copy(&mut self, bytes: usize) -> Result<(), &'static str> {
        self.copies =
            self.copies.checked_sub(bytes).ok_or("has aliases that expand to over ten times its size")?;
        Ok(())
    }

    fn remember(&mut self, anchor: usize, start: usize) -> Result<(), &'static str> {
        if anchor == 0 {
            return Ok(());
        }
        self.anchors.insert(anchor, self.json.get(start..).unwrap_or_default().replace('\n', ""));
        self.copy(self.json.len() - start)
    }

    /// Resolves merge keys and repeated keys in the map that has just ended. In kubectl, against the
    /// specification, a merge overrides the keys before it.
    fn rewrite(&mut self, start: usize) -> Result<(), &'static str> {
        let written = self.json.split_off(start);
        self.copy(written.len())?;
        let members: Members<Value> = serde_json::from_str(&written).map_err(|_| "nests too deeply")?;
        let mut map = Map::new();
        for (key, value) in members.0 {
            if &*key != "<<" {
                map.insert(key.0.into_owned(), value);
                continue;
            }
            let sources = if let Value::Array(maps) = value { maps } else { vec![value] };
            for source in sources.into_iter().rev() {
                let Value::Object(source) = source else {
                    return Err("has a merge key whose value is not a map");
                };
                map.extend(source);
            }
        }
        self.json += &Value::Object(map).to_string();
        self.json.extend(written.matches('\n'));
        Ok(())
    }
}
