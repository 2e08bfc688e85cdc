//! A settings file that is added to in place, so that its comments and layout stay.

use std::str::FromStr;

use serde_json::Value;
use yaml_edit::{Mapping, Sequence, YamlFile, YamlNode};

use crate::input::{single_document, text};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const BY_HAND: &str = "cannot be added to in place; write out its aliases and merge keys, or copy what \
    is new from `pki-contract init`";

pub enum Step {
    Key(&'static str),
    Index(usize),
}

pub struct Document {
    file: YamlFile,
    root: Mapping,
    has_mark: bool,
    before: Value,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let before = as_value(bytes)?;
        // Decoding would also change the line ends, so it is kept for UTF-16.
        let text = String::from_utf8(bytes.into()).ok().or_else(|| text::decode(bytes)).unwrap_or_default();
        let unmarked = text.strip_prefix(BYTE_ORDER_MARK);
        // The library's error may quote the file.
        let file = YamlFile::from_str(unmarked.unwrap_or(&text)).map_err(|_| BY_HAND)?;
        let root = file.documents().find_map(|document| document.as_mapping());
        let root = root.ok_or(
            "has no settings to update; if `>` has just emptied it, restore it and write to another file",
        )?;
        Ok(Self { file, root, has_mark: unmarked.is_some(), before })
    }

    /// Adds the items of a YAML list to the list `key` of the map at `path`, or makes that list.
    pub fn append(&self, path: &[Step], key: &str, items: &str) -> Result<(), String> {
        let mut node = YamlNode::Mapping(self.root.clone());
        for step in path {
            let next = match step {
                Step::Key(key) => node.as_mapping().and_then(|map| map.get(*key)),
                Step::Index(at) => node.as_sequence().and_then(|list| list.get(*at)),
            };
            node = next.ok_or(BY_HAND)?;
        }
        let (map, items) = (node.as_mapping().ok_or(BY_HAND)?, sequence(items)?);
        match map.get_sequence(key) {
            Some(list) => items.values().for_each(|item| list.push(item)),
            None => map.set(key, items),
        }
        Ok(())
    }

    /// As `append`, at the head of a list of the top level.
    pub fn prepend(&self, key: &str, items: &str) -> Result<(), String> {
        let Some(list) = self.root.get_sequence(key) else {
            return self.append(&[], key, items);
        };
        sequence(items)?.values().enumerate().for_each(|(at, item)| list.insert(at, item));
        Ok(())
    }

    /// Fails if a setting was lost, as a list is that an alias or a merge key brought in.
    pub fn text(&self) -> Result<String, String> {
        let text = format!("{}{}", if self.has_mark { BYTE_ORDER_MARK } else { "" }, self.file);
        match as_value(text.as_bytes()).is_ok_and(|after| includes(&after, &self.before)) {
            true => Ok(text),
            false => Err(BY_HAND.into()),
        }
    }
}

fn as_value(bytes: &[u8]) -> Result<Value, String> {
    serde_json::from_str(&single_document(bytes)?).map_err(|_| BY_HAND.into())
}

fn sequence(yaml: &str) -> Result<Sequence, &'static str> {
    YamlFile::from_str(yaml).ok().and_then(|file| file.document()?.as_sequence()).ok_or(BY_HAND)
}

fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Null) => true,
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, value)| whole.get(key).is_some_and(|kept| includes(kept, value)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            let mut rest = whole.iter();
            part.iter().all(|item| rest.any(|kept| includes(kept, item)))
        }
        _ => whole == part,
    }
}
