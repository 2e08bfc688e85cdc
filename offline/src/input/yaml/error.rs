//! A parser's error, as a line and a cause that a person can act on.

use libyaml_safer::Error;

use crate::input::SyntaxError;
use crate::input::text::LineCounter;

pub const ODD_SPACE: &str =
    "has a no-break or invisible space, as text copied from a web page does; replace it with a plain space";

/// YAML takes these for letters, so a line that is indented with them starts a key at the top level.
pub fn is_odd_space(letter: char) -> bool {
    !letter.is_ascii() && letter.is_whitespace() || letter == '\u{200b}'
}

pub fn explain(error: &Error, yaml: &str) -> SyntaxError {
    let mut lines = LineCounter::new(yaml, 1);
    let Some(mark) = error.problem_mark() else {
        let is_refused = |letter: char| {
            letter.is_control() && !"\t\n\u{85}".contains(letter) || "\u{fffe}\u{ffff}".contains(letter)
        };
        let problem = "has control characters, such as a terminal's colour codes; save it without them";
        return SyntaxError { line: lines.at(yaml.find(is_refused).unwrap_or(0)), problem };
    };
    // A key without a colon or a quote without its end shows only further down.
    let shows_late =
        matches!(error.problem(), "could not find expected ':'" | "found unexpected end of stream");
    let mark = error.context_mark().filter(|_| shows_late).unwrap_or(mark);
    let mut line = lines.at(mark.index as usize);
    let text_of = |line: usize| yaml.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    // `a:` and an odd space is no key but the start of a text, which fails at the next line's colon.
    if text_of(line - 1).contains(is_odd_space) {
        line = (line - 1).max(1);
    }
    let text = text_of(line);
    let problem = if text.trim_start_matches(' ').starts_with('\t') {
        "is not valid YAML; indent with spaces, not tabs"
    } else if text.contains(is_odd_space) {
        ODD_SPACE
    } else if text.starts_with("```") {
        "has a Markdown fence; remove the lines with three backticks"
    } else if yaml.lines().take(line).any(|line| line == "NOTES:") {
        "has Helm's NOTES after the manifests; use `helm template` or `helm get manifest`"
    } else if yaml.contains("{{") {
        "is not valid YAML or JSON; if it is a template, render it first"
    } else if error.problem().starts_with("mapping values are not allowed") {
        "is not valid YAML; check this line's indentation and colons, and remove any prompt or message above it"
    } else {
        "is not valid YAML or JSON; check the quotes, brackets and indentation near this line"
    };
    SyntaxError { line, problem }
}
