//! `--repository`: the private keys in any file, manifest or not.

use std::collections::HashSet;
use std::sync::Arc;

use pki_contract::internals::material::Budget;
use pki_contract::internals::material::scan::{Contents, FoundKey, scan_one};

use super::text::decode;

/// A key's text ends within this many bytes of its first line, unless it lies in an archive.
const LONGEST_KEY: usize = 64 << 10;

/// An unencrypted private key in a file.
#[derive(Debug)]
pub struct CommittedKey {
    pub file: Arc<str>,
    /// From the repository's root, with forward slashes, however the file was named.
    pub path: String,
    pub line: usize,
    pub form: &'static str,
    /// As `publicKeys` spells it. Some forms, such as age's, have none.
    pub pin: Option<String>,
}

/// A file that may hold a key, since all or a part of it could not be searched.
#[derive(Debug)]
pub struct UnsearchedFile {
    pub file: Arc<str>,
    /// As `CommittedKey::path`.
    pub path: String,
    /// It follows the file's name in a sentence: `holds an xz archive`.
    pub why: String,
}

/// What the files that it has been shown hold.
#[derive(Debug, Default)]
pub struct KeySearch {
    pub files: usize,
    pub keys: Vec<CommittedKey>,
    pub unsearched: Vec<UnsearchedFile>,
}

impl KeySearch {
    pub fn search(&mut self, file: &str, path: &str, bytes: &[u8]) {
        self.files += 1;
        // Decoding UTF-8 can only damage binary data, but the detector does not read UTF-16.
        let wide_text = bytes.contains(&0).then(|| decode(bytes)).flatten();
        let found = scan(wide_text.as_ref().map_or(bytes, |text| text.as_bytes()));
        if let Some((_, obstacle)) = found.unopened.first() {
            self.give_up(file, path, format!("holds {obstacle}"));
        }
        if !found.keys.iter().any(is_usable) {
            return;
        }
        let mut located = decode(bytes).as_deref().map(locate).unwrap_or_default();
        let mut seen: HashSet<_> = located.iter().map(|(_, key)| key.pin.clone()).collect();
        // Binary data has no lines.
        let others = identify(&found).filter(|key| seen.insert(key.pin.clone()));
        located.splice(..0, others.map(|key| (1, key)));
        let file: Arc<str> = file.into();
        self.keys.extend(located.into_iter().map(|(line, IdentifiedKey { form, pin })| CommittedKey {
            file: file.clone(),
            path: path.into(),
            line,
            form,
            pin,
        }));
    }

    pub fn give_up(&mut self, file: &str, path: &str, why: String) {
        self.unsearched.push(UnsearchedFile { file: file.into(), path: path.into(), why });
    }
}

struct IdentifiedKey {
    form: &'static str,
    pin: Option<String>,
}

fn scan(bytes: &[u8]) -> Contents {
    scan_one(bytes, &Budget::for_file(bytes.len()))
}

/// Source code and manuals often hold a header alone.
fn is_usable(key: &FoundKey) -> bool {
    !key.is_encrypted() && !key.is_bare_header()
}

fn identify(found: &Contents) -> impl Iterator<Item = IdentifiedKey> {
    found.keys.iter().filter(|key| is_usable(key)).map(|key| {
        let pin = key.parsed.as_ref().and_then(|parsed| parsed.pin(&Budget::offline()));
        IdentifiedKey { form: key.form, pin: pin.map(|pin| pin.to_string()) }
    })
}

/// Each key with its line. The detector gives no position, but the last key starts on the last line from
/// which a key is still found. So this works upwards in growing steps, and cuts off what it has done.
fn locate(text: &str) -> Vec<(usize, IdentifiedKey)> {
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts: Vec<usize> = std::iter::once(0).chain(breaks).collect();
    let start_of = |line: usize| starts.get(line).copied().unwrap_or(text.len());
    let lines = |first: usize, end: usize| text.get(start_of(first)..start_of(end)).unwrap_or_default();
    let has_key = |text: &str| scan(text.as_bytes()).keys.iter().any(is_usable);

    let mut keys = Vec::new();
    // Lines count from 0 here. No key that is still to be found starts at or below `done`.
    let (mut done, mut end, mut step) = (starts.len(), starts.len(), 1);
    while done > 0 {
        let top = done.saturating_sub(step);
        if !has_key(lines(top, end)) {
            end = end.min(starts.partition_point(|start| *start < start_of(top) + LONGEST_KEY));
            (done, step) = (top, step.saturating_mul(2));
            continue;
        }
        let below = starts.get(top + 1..done).unwrap_or_default();
        let body =
            top + below.partition_point(|start| has_key(text.get(*start..start_of(end)).unwrap_or_default()));
        let first = body - lines_back_to_header(lines(0, body));
        let found = scan(lines(first, end).as_bytes());
        let on_this_line: Vec<_> = identify(&found).map(|key| (first + 1, key)).collect();
        keys.extend(on_this_line.into_iter().rev());
        (done, end, step) = (first, first, 1);
    }
    keys.reverse();
    keys
}

/// A key's base64 is found even without its header, which then stands above.
fn lines_back_to_header(before: &str) -> usize {
    let is_base64 =
        |line: &str| line.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    let mut near = before.lines().rev().take(LONGEST_KEY / 64).enumerate();
    match near.find(|(_, line)| !is_base64(line)) {
        Some((back, line)) if line.contains("-BEGIN ") && !line.contains("-END ") => back + 1,
        _ => 0,
    }
}
