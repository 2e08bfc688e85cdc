//! The path of the value at which deserialising failed, worked out from the error's position.
//! Tracking it on the way, as `serde_path_to_error` does, slows every request and adds a tenth to the module.

use std::fmt::Write;

/// No schema here nests deeper.
const DEEPEST: usize = 16;

#[derive(Clone, Copy)]
enum Step<'a> {
    /// In a container, before its first value.
    Opened {
        is_list: bool,
    },
    Index(usize),
    Key(&'a [u8]),
}

pub fn error_path(json: &str, error: &serde_json::Error, root: &str) -> String {
    let line_start: usize =
        json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let mut rest = json.as_bytes().get(..line_start + error.column()).unwrap_or(json.as_bytes());
    let mut steps = [Step::Opened { is_list: false }; DEEPEST];
    // serde_json may have read the brackets after the value at fault, so `shown` lags behind `depth`.
    let (mut depth, mut shown, mut wants_key) = (0usize, 0, false);
    while let Some((&byte, tail)) = rest.split_first() {
        rest = tail;
        let mut text: &[u8] = &[];
        if byte == b'"' {
            let mut is_escaped = false;
            let ends = |byte: &u8| {
                let ends = !is_escaped && *byte == b'"';
                is_escaped = !is_escaped && *byte == b'\\';
                ends
            };
            let mut parts = rest.splitn(2, ends);
            (text, rest) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        }
        match (byte, steps.get_mut(depth.wrapping_sub(1))) {
            (..=b' ' | b':', _) => continue,
            (b'}' | b']', _) => {
                depth = depth.saturating_sub(1);
                continue;
            }
            (b',', Some(Step::Index(at))) => *at += 1,
            (b',', _) => {}
            (_, Some(step @ Step::Opened { is_list: true })) => *step = Step::Index(0),
            (b'"', Some(step @ (Step::Opened { .. } | Step::Key(_)))) if wants_key => *step = Step::Key(text),
            _ => {}
        }
        wants_key = matches!(byte, b'{' | b',');
        if matches!(byte, b'{' | b'[') {
            steps.get_mut(depth).into_iter().for_each(|step| *step = Step::Opened { is_list: byte == b'[' });
            depth += 1;
        }
        shown = depth;
    }
    let shown = if error.to_string().starts_with("missing field") { depth } else { shown };
    let mut path = root.to_owned();
    for step in steps.iter().take(shown) {
        let _ = match step {
            Step::Key(key) => {
                let key = String::from_utf8_lossy(key.get(..256).unwrap_or(key));
                write!(path, "{}{key}", if path.is_empty() { "" } else { "." })
            }
            Step::Index(at) => write!(path, "[{at}]"),
            // It stopped before a first item that is of the wrong type.
            Step::Opened { is_list: true } if depth == shown => write!(path, "[0]"),
            Step::Opened { .. } => Ok(()),
        };
    }
    path
}
