//! Merge keys (`<<`) and repeated keys, which JSON must not have.

use std::collections::HashMap;

use crate::input::json::{self, Map};

/// A member of a map as it was written: `"key":value`, after the line breaks that precede it.
pub struct Written<'a> {
    pub key: &'a str,
    pub is_merge: bool,
    pub json: &'a str,
}

/// The members of the map, without braces, each key once. The last of a key counts: in kubectl, against
/// the specification, a merge overrides the keys before it. What stays keeps its line.
pub fn resolve(written: &[Written]) -> Result<String, &'static str> {
    let mut members = Vec::new();
    for member in written {
        if member.is_merge {
            members.extend(merged(member.json)?);
        } else {
            members.push((Some(member.key.to_owned()), member.json.to_owned()));
        }
    }
    let last: HashMap<_, _> = members.iter().enumerate().map(|(at, (key, _))| (key, at)).collect();
    let (mut resolved, mut separator) = (String::new(), "");
    for (at, (key, json)) in members.iter().enumerate() {
        if key.is_some() && last.get(key) == Some(&at) {
            resolved.extend([separator, json]);
            separator = ",";
        } else {
            resolved.extend(json.matches('\n'));
        }
    }
    Ok(resolved)
}

/// What `"<<":value` brings, on the line of the `<<`. Pieces without a key are only line breaks.
fn merged(member: &str) -> Result<Vec<(Option<String>, String)>, &'static str> {
    let (before, value) = member.split_once(':').unwrap_or_default();
    let sources =
        json::items(value).map_or(vec![value], |items| items.iter().map(|item| item.get()).collect());
    let mut pieces = vec![(None, before.to_owned())];
    // Of a list of maps, the first wins.
    for source in sources.into_iter().rev() {
        let source = Map::parse(source).ok_or("has a merge key whose value is not a map")?;
        for member in source.0 {
            let json = format!("{}:{}", member.key, member.value).replace('\n', "");
            pieces.push((Some(member.name()), json));
        }
    }
    pieces.push((None, value.to_owned()));
    Ok(pieces)
}
