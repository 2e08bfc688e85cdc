//! Lines of commented YAML in which text from objects stays text. No YAML library writes comments.

use crate::printable;

/// Words that some YAML reader takes for a boolean or for null.
const NOT_TEXT: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
const LONGEST_COMMENT: usize = 300;

#[derive(Default)]
pub struct Yaml(pub String);

impl Yaml {
    /// Any text from an object in it must have gone through `scalar` or `list`.
    pub fn line(&mut self, line: &str) {
        self.0 += line;
        self.0.push('\n');
    }

    /// A line that ends in a comment, or with only spaces before it, a comment on its own.
    pub fn commented(&mut self, line: &str, comment: &str) {
        let gap = if line.trim().is_empty() { "" } else { "  " };
        let comment: String = comment.chars().take(LONGEST_COMMENT).collect();
        self.line(&format!("{line}{gap}# {}", printable(&comment)));
    }

    /// An empty line, and the comment that introduces what follows.
    pub fn section(&mut self, comment: &[&str]) {
        if !self.0.is_empty() {
            self.line("");
        }
        for line in comment {
            self.commented("", line);
        }
    }
}

/// A JSON string is a YAML string too.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-./".contains(c))
        && !NOT_TEXT.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| scalar(item.as_ref())).collect();
    format!("[{}]", items.join(", "))
}
