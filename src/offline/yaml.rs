//! YAML to JSON, read as kubectl reads it. Each value stays on its line, so that whatever reads the
//! JSON can name lines of the YAML. No tree is built, so a List of any length costs only its text.

use std::collections::{BTreeSet, HashMap};

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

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
    let mut writer = Writer { line: 1, copies: 10 * yaml.len() + (1 << 20), ..Writer::default() };
    writer.json.reserve(yaml.len());
    for event in Parser::new_from_str(yaml) {
        let (event, span) = event.map_err(|error| {
            let cause = match error.info() {
                info if info.contains("tab") => "is not valid YAML; indent with spaces, not tabs",
                _ if yaml.contains("{{") => "is not valid YAML or JSON; if it is a template, render it first",
                _ => "is not valid YAML or JSON; check the quotes, brackets and indentation near this line",
            };
            (error.marker().line().min(yaml.lines().count()), cause)
        })?;
        writer.event(event, span.start.line()).map_err(|cause| (span.start.line(), cause))?;
    }
    Ok(writer.json)
}

impl Writer {
    fn event(&mut self, event: Event, line: usize) -> Result<(), &'static str> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_key = self.separate(line);
                let start = self.json.len();
                let is_typed =
                    !is_key && style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix != "str");
                match is_typed.then(|| plain(&text)).flatten() {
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
        let is_repeated = !open.keys.insert(key);
        // Charts often repeat a label, and the last one counts. At the top, a whole object would be lost.
        if is_repeated && is_top {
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

    /// Resolves merge keys and repeated keys in the map that has just ended.
    fn rewrite(&mut self, start: usize) -> Result<(), &'static str> {
        let written = self.json.split_off(start);
        self.copy(written.len())?;
        let mut map: Map<String, Value> = serde_json::from_str(&written).map_err(|_| "nests too deeply")?;
        let merged =
            map.remove("<<").map(|merged| if let Value::Array(maps) = merged { maps } else { vec![merged] });
        for source in merged.into_iter().flatten() {
            let Value::Object(source) = source else {
                return Err("has a merge key whose value is not a map");
            };
            for (key, value) in source {
                map.entry(key).or_insert(value);
            }
        }
        self.json += &Value::Object(map).to_string();
        self.json.extend(written.matches('\n'));
        Ok(())
    }
}

/// An unquoted scalar that YAML 1.1 reads as something other than a string.
fn plain(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => {
            Some(true.into())
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => {
            Some(false.into())
        }
        _ => text.parse::<serde_json::Number>().ok().map(Value::Number),
    }
}
