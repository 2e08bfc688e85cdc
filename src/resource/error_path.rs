//! The path of the value at which deserialising failed, worked out from the error's position.
//! `serde_path_to_error` would do it, but adds 60 KB to a module that is near its size limit.

use super::field_path::FieldPath;

/// No schema here nests deeper.
const DEEPEST: usize = 16;
/// Longer than any key that Kubernetes takes.
const LONGEST_KEY: usize = 320;

/// Where the reader is in one map or list.
#[derive(Clone, Copy)]
enum Level<'a> {
    EmptyMap,
    EmptyList,
    Key(&'a [u8]),
    Index(usize),
}

/// The string that starts here, after its opening quote, and what follows its closing one.
fn split_string(json: &[u8]) -> (&[u8], &[u8]) {
    let mut is_escaped = false;
    let mut parts = json.splitn(2, |byte| {
        let ends = !is_escaped && *byte == b'"';
        is_escaped = !is_escaped && *byte == b'\\';
        ends
    });
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

/// `root` is the path of the JSON itself.
pub fn error_path(json: &str, error: &serde_json::Error, root: FieldPath) -> FieldPath {
    let line_start: usize =
        json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let mut rest = json.as_bytes().get(..line_start + error.column()).unwrap_or(json.as_bytes());
    let mut levels = [Level::EmptyMap; DEEPEST];
    // serde_json may have read the brackets after the value at fault, so `shown` lags behind `depth`.
    let (mut depth, mut shown, mut wants_key) = (0usize, 0, false);
    while let Some((&byte, tail)) = rest.split_first() {
        let text;
        (text, rest) = if byte == b'"' { split_string(tail) } else { (&[][..], tail) };
        match (byte, levels.get_mut(depth.wrapping_sub(1))) {
            (..=b' ' | b':', _) => continue,
            (b'}' | b']', _) => {
                depth = depth.saturating_sub(1);
                continue;
            }
            (b',', Some(Level::Index(at))) => *at += 1,
            (b',', _) => {}
            (_, Some(level @ Level::EmptyList)) => *level = Level::Index(0),
            (b'"', Some(level @ (Level::EmptyMap | Level::Key(_)))) if wants_key => *level = Level::Key(text),
            _ => {}
        }
        wants_key = matches!(byte, b'{' | b',');
        if matches!(byte, b'{' | b'[') {
            if let Some(level) = levels.get_mut(depth) {
                *level = if byte == b'[' { Level::EmptyList } else { Level::EmptyMap };
            }
            depth += 1;
        }
        shown = depth;
    }
    let message = error.to_string();
    // The fault lies in a whole map, which the reader has left by now.
    if message.starts_with("missing field") {
        shown = depth;
    }
    // A list could be bytes, so the reader has entered it by the time that it is refused as a long string.
    let is_list_at_fault = message.starts_with("invalid type: sequence, expected a long string");
    levels.iter().take(shown).fold(root, |path, level| match level {
        Level::Key(key) => path.key(&String::from_utf8_lossy(key.get(..LONGEST_KEY).unwrap_or(key))),
        Level::Index(at) => path.index(*at),
        // It stopped before a first item that is of the wrong type.
        Level::EmptyList if depth == shown && !is_list_at_fault => path.index(0),
        Level::EmptyList | Level::EmptyMap => path,
    })
}
