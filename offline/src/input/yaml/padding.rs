//! Steers the parser past two places where it is not kubectl's, by a character that ends up in no value.
//!
//! - Within brackets libyaml refuses a word that ends in a colon, as in `[--bind=::]`. kubectl takes it.
//! - `libyaml_safer` 0.3 panics on a tag that a comma follows, as in `[!a, b]`. With the padding it is an error.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Decoded text has no byte-order mark of its own.
const PAD: char = '\u{feff}';

/// The padding goes between the two groups. A match within a string or a comment does no harm.
static PLACES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [r"(:)([,\]}])", r"(!)((?:<[^\s!>]*>|[^\s!<,]*),)"];
    patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
});

pub fn insert(yaml: &str) -> Cow<'_, str> {
    let mut padded = Cow::Borrowed(yaml);
    for place in PLACES.iter() {
        if place.is_match(&padded) {
            padded = place.replace_all(&padded, format!("${{1}}{PAD}${{2}}")).into_owned().into();
        }
    }
    padded
}

pub fn remove(value: &mut String) {
    value.retain(|letter| letter != PAD);
}
