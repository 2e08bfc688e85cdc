//! The rule `committed-key`: private keys in any file.

use std::sync::Arc;

use pki_contract::internals::contract::schema::Action;
use pki_contract::internals::material::Budget;
use pki_contract::internals::material::scan::{FoundKey, scan_one};
use pki_contract::internals::rules::custody::committed_key::RULE;

use super::{Excepted, Finding, Report};
use crate::input::{PassedOver, Reason};
use crate::{Manifests, Place, Policy, decode};

/// The detector gives no position, so each key's line costs more searches. Any further keys share a finding.
const MOST_LOCATED: usize = 16;

struct Key {
    file: Arc<str>,
    line: usize,
    form: &'static str,
}

/// The keys in the files that it has been shown.
#[derive(Default)]
pub struct KeySearch {
    keys: Vec<Key>,
    pub files: usize,
    /// The files with a part that could not be opened.
    pub passed_over: Vec<PassedOver>,
}

impl KeySearch {
    pub fn search(&mut self, file: &str, bytes: &[u8]) {
        self.files += 1;
        let file: Arc<str> = file.into();
        let text = decode(bytes);
        // Decoding UTF-8 can only damage binary data, but the detector does not read UTF-16.
        let is_utf16 = text.is_some() && bytes.contains(&0);
        let content = text.as_ref().filter(|_| is_utf16).map_or(bytes, |text| text.as_bytes());
        let found = scan_one(content, &Budget::default());
        if !found.unopened.is_empty() {
            self.passed_over.push(PassedOver { reason: Reason::NotSearched, file: file.clone(), line: 0 });
        }
        let Some(key) = found.keys.iter().find(|key| is_usable(key)) else { return };
        let mut located = text.as_deref().map(locate).unwrap_or_default();
        if located.is_empty() {
            located.push((1, key.form));
        }
        self.keys.extend(located.into_iter().map(|(line, form)| Key { file: file.clone(), line, form }));
    }
}

/// Source code and manuals often hold a header alone.
fn is_usable(key: &FoundKey) -> bool {
    !key.is_encrypted() && !key.is_bare_header()
}

fn first_form(text: &str) -> Option<&'static str> {
    let found = scan_one(text.as_bytes(), &Budget::default());
    found.keys.iter().find(|key| is_usable(key)).map(|key| key.form)
}

/// The line and the form of each key. The last key starts on the last line from which a key is still found.
fn locate(text: &str) -> Vec<(usize, &'static str)> {
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let mut starts: Vec<usize> = std::iter::once(0).chain(breaks).collect();
    let (mut keys, mut rest) = (Vec::new(), text);
    while let Some(form) = first_form(rest) {
        if keys.len() == MOST_LOCATED {
            keys.push((1, form));
            break;
        }
        let form_from = |start: &usize| first_form(rest.get(*start..)?);
        let line = starts.partition_point(|start| form_from(start).is_some()).max(1);
        let before = starts.get(line - 1).and_then(|start| rest.get(..*start)).unwrap_or_default();
        let line = line - lines_back_to_header(before);
        starts.truncate(line);
        let start = starts.pop().unwrap_or(0);
        keys.push((line, form_from(&start).unwrap_or(form)));
        rest = rest.get(..start).unwrap_or_default();
    }
    keys.reverse();
    keys
}

/// A key's base64 is found even without its header, which then stands above.
fn lines_back_to_header(before: &str) -> usize {
    let is_base64 =
        |line: &str| line.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    match before.lines().rev().enumerate().find(|(_, line)| !is_base64(line)) {
        Some((back, line)) if line.contains("-BEGIN ") && !line.contains("-END ") => back + 1,
        _ => 0,
    }
}

impl Report {
    /// An exception names such a key by its file's path, or by the object in whose lines it lies. So that
    /// neither it nor a baseline depends on how a folder was typed, `path_of` spells each file in one way.
    pub fn add_committed_keys(
        &mut self,
        policy: &Policy,
        manifests: &Manifests,
        search: &KeySearch,
        path_of: impl Fn(&str) -> String,
        now: i64,
    ) {
        self.has_searched_files = true;
        let action = match RULE.action(&policy.0) {
            Action::Off => return,
            Action::Warn => "warn",
            Action::Deny | Action::Quarantine => "deny",
        };
        let mut places: Vec<&Place> = manifests.objects.iter().map(|object| &object.place).collect();
        places.sort_by_key(|place| (&place.file, place.line));
        for Key { file, line, form } in &search.keys {
            let path = path_of(file).replace(std::path::MAIN_SEPARATOR, "/");
            let silencer = policy.0.exception(RULE.name, "", &path, now).or_else(|| {
                let place = object_at(&places, file, *line)?;
                policy.0.exception(RULE.name, &place.namespace, &place.name, now)
            });
            let finding = Finding {
                rule: RULE.name,
                action,
                place: Place {
                    kind: "File".into(),
                    namespace: String::new(),
                    name: path,
                    file: file.clone(),
                    line: *line,
                },
                field: "content".into(),
                message: format!(
                    "holds an unencrypted private key ({form}); replace the key, and keep the new one encrypted or out of Git"
                ),
                field_line: *line,
            };
            match policy.0.settings.exceptions.iter().enumerate().find(|(_, each)| Some(*each) == silencer) {
                Some((exception, silencer)) => {
                    self.excepted.push(Excepted { finding, exception, reason: silencer.reason.to_string() });
                }
                None => self.findings.push(finding),
            }
        }
    }
}

/// The last object to start at or above the line, unless another shares its line. `places` are sorted.
fn object_at<'a>(places: &[&'a Place], file: &str, line: usize) -> Option<&'a Place> {
    let above = places.get(..places.partition_point(|place| (&*place.file, place.line) <= (file, line)))?;
    match above {
        [.., other, last] if (&other.file, other.line) == (&last.file, last.line) => None,
        [.., last] if *last.file == *file => Some(last),
        _ => None,
    }
}
