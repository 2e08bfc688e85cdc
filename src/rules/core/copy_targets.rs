//! Whether a replicator's patterns or selector reach namespaces that nobody had in mind.

use regex_lite::{Regex, RegexBuilder};

use crate::material::{Budget, Work};

/// Names that no list has on purpose, half of them plain letters. What fits half of these fits strangers.
const STRANGERS: [&str; 8] =
    ["qzvx", "hbwkrtylmu", "fjo", "ycnpdsgeia", "m7-kq2", "wxe-uzb-09", "3ta-vlh", "r5-jd-oyc8n"];
/// Kubernetes gives every namespace this label.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Bytes of compiled pattern: for each byte of its text, and for all that its counted repeats add.
const SIZE_PER_BYTE: usize = 128;
const SIZE_OF_REPEATS: usize = 32 << 10;
/// Steps to compile a pattern and try it on the strangers: for any pattern, and for each byte of that size.
const STEPS_PER_PATTERN: usize = 2_000;
const STEPS_PER_SIZE: usize = 3;

/// Takes a list of regular expressions, parted by commas. `None` if one cannot be evaluated.
pub fn patterns_fit_strangers(patterns: &str, budget: &Budget) -> Option<bool> {
    let is_plain = |pattern: &&str| pattern.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let mut strangers = STRANGERS.to_vec();
    for pattern in patterns.split(',').map(str::trim).filter(|pattern| !is_plain(pattern)) {
        let regex = compile(pattern, budget)?;
        strangers.retain(|name| !regex.is_match(name));
    }
    Some(strangers.len() <= STRANGERS.len() / 2)
}

fn compile(pattern: &str, budget: &Budget) -> Option<Regex> {
    let size = SIZE_PER_BYTE * (pattern.len() + 8) + if pattern.contains('{') { SIZE_OF_REPEATS } else { 0 };
    if !budget.spend(Work::Matching, STEPS_PER_PATTERN + size.saturating_mul(STEPS_PER_SIZE)) {
        return None;
    }
    // kubernetes-replicator anchors without a group, so `a|` fits every name. reflector's reading fits no more.
    let (start, end) =
        (if pattern.starts_with('^') { "" } else { "^" }, if pattern.ends_with('$') { "" } else { "$" });
    // Alone, `*` is no pattern, though it would pass for one after the `^`.
    let anchored =
        Some(format!("{start}{pattern}{end}")).filter(|_| !pattern.starts_with(['*', '+', '?']))?;
    RegexBuilder::new(&anchored).size_limit(size).build().ok()
}

/// Whether a label selector, written as for `kubectl -l`, fits a namespace that nobody has labelled.
pub fn selector_fits_strangers(selector: &str) -> bool {
    let mut is_in_set = false;
    let mut requirements = selector.split(|c| {
        is_in_set = c == '(' || is_in_set && c != ')';
        c == ',' && !is_in_set
    });
    requirements.all(|requirement| match requirement.trim().strip_prefix('!') {
        Some(absent) => absent.trim() != NAME_LABEL,
        None => {
            let operator = requirement.split([' ', '\t', '(']).filter(|word| !word.is_empty()).nth(1);
            requirement.trim() == NAME_LABEL || requirement.contains("!=") || operator == Some("notin")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_evaluated() {
        let fits = |patterns| patterns_fit_strangers(patterns, &Budget::default());
        for wide in [
            ".*",
            "^.+$",
            "[0-9a-z-]+",
            r"\S*",
            "[a-z]+",
            "(?i).*",
            "dev, .*",
            "a|",
            "[^k].*",
            "[a-m].*,[n-z].*",
            "(.*)",
        ] {
            assert_eq!(fits(wide), Some(true), "{wide}");
        }
        for narrow in [
            "default,monitoring",
            "team-.*",
            "^team-(a|.+)$",
            ".*-prod",
            "dev|prod",
            "team-*",
            "a,,b",
            "t[0-9]{3}",
        ] {
            assert_eq!(fits(narrow), Some(false), "{narrow}");
        }
        for unreadable in ["^(?!kube-).*", "team-[", "*", "(a{999}){999}"] {
            assert_eq!(fits(unreadable), None, "{unreadable}");
        }
    }

    #[test]
    fn selectors_that_ask_for_no_label_fit_strangers() {
        for wide in [NAME_LABEL, "!private", "tier!=system", "tier notin (a, b),!c"] {
            assert!(selector_fits_strangers(wide), "{wide}");
        }
        for narrow in [
            "",
            "team",
            "team=a",
            "tier!=x,team in (a,b)",
            "kubernetes.io/metadata.name=a",
            "!kubernetes.io/metadata.name",
        ] {
            assert!(!selector_fits_strangers(narrow), "{narrow}");
        }
    }
}
