//! Bytes as people save them, to YAML documents and JSON values.

use serde_json::value::RawValue;

use super::yaml::Broken;

/// Each error may cost a reading of all that follows it.
const MOST_JSON_ERRORS: usize = 20;

/// UTF-8 or UTF-16, with or without a byte-order mark, to text with plain line ends.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>())
    };
    let mut text = match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => wide(u16::from_be_bytes),
        _ => simdutf8::basic::from_utf8(bytes)
            .map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned),
    };
    // Concatenated files have a mark at the start of each, and DOS ends a file with Control-Z.
    for (old, new) in [("\r\n", "\n"), ("\r", "\n"), ("\u{feff}", ""), ("\u{1a}", "")] {
        if memchr::memmem::find(text.as_bytes(), old.as_bytes()).is_some() {
            text = text.replace(old, new);
        }
    }
    (!text.contains('\0')).then_some(text)
}

/// YAML's documents, each with its first line. `---` at the start of a line always begins one.
pub fn split(text: &str) -> Vec<(usize, &str)> {
    let is_marker = |at: &usize| text.as_bytes().get(at + 3).is_none_or(u8::is_ascii_whitespace);
    let ends = memchr::memmem::find_iter(text.as_bytes(), b"\n---")
        .map(|at| at + 1)
        .filter(is_marker)
        .chain([text.len()]);
    let (mut start, mut line) = (0, 1);
    let parts = ends.map(|end| {
        let part = text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default();
        let next = line + newlines(part);
        (std::mem::replace(&mut line, next), part)
    });
    // A directive belongs to the document after it, which is read without.
    let is_directive = |line: &str| line.is_empty() || line.starts_with(['%', '#']);
    parts
        .map(|(line, part)| match part.rsplit_once("\n...\n") {
            Some((_, after)) if after.lines().all(is_directive) => {
                (line, part.strip_suffix(after).unwrap_or(part))
            }
            _ => (line, part),
        })
        .filter(|(_, part)| !part.lines().all(is_directive))
        .collect()
}

pub fn newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// The values of a JSON stream, and its errors. After one, it goes on at the next line that starts with a brace.
pub fn values(mut json: &str) -> (Vec<&RawValue>, Vec<Broken>) {
    let (mut values, mut errors, mut lines_passed) = (Vec::new(), Vec::new(), 0);
    loop {
        let mut stream = serde_json::Deserializer::from_str(json).into_iter::<&RawValue>();
        let Err(error) = stream.try_for_each(|value| value.map(|value| values.push(value))) else {
            return (values, errors);
        };
        let line = lines_passed + error.line();
        if errors.len() == MOST_JSON_ERRORS {
            errors.push((line, "has too many errors, and was read no further"));
            return (values, errors);
        }
        errors.push((line, "is not valid JSON; check the commas, quotes and brackets near this line"));
        let broken = json.get(stream.byte_offset()..).unwrap_or_default().trim_start();
        let Some(rest) = broken.find("\n{").and_then(|at| broken.get(at..)) else { return (values, errors) };
        lines_passed += newlines(json.strip_suffix(rest).unwrap_or_default());
        json = rest;
    }
}
