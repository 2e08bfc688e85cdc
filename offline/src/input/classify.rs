//! Tells a manifest from the other YAML and JSON in a folder.

use std::sync::LazyLock;

use regex::Regex;

/// An action of Go's templates or Jinja's, where a key or a value should start.
static TEMPLATE_ACTION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"^\s*(- +)*([^\s#'"][^'"]*:\s+\[?)?\{[{%#]"#).ok());

pub fn mentions_a_type(text: &str) -> bool {
    // In JSON an escape could spell either word.
    let is_escaped = text.trim_start().starts_with(['{', '['])
        && ["\\u006", "\\u007"].iter().any(|start| text.contains(start));
    text.contains("apiVersion") && text.contains("kind") || is_escaped && text.contains("\"metadata\"")
}

/// Whether a template's action explains an error on this line. A parser may stumble a little after one.
pub fn has_action_near(lines: &[&str], line: usize) -> bool {
    let near = lines.iter().take(line).skip(line.saturating_sub(3));
    TEMPLATE_ACTION.as_ref().is_some_and(|action| near.into_iter().any(|line| action.is_match(line)))
}
