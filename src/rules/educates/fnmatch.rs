//! Python's `fnmatch`, which adds `?` and `[a-z]` to the star. Unlike a glob crate it can be stopped by the budget.

use crate::material::{Budget, Work};

/// Beyond this, a `[` opens no class.
const LONGEST_CLASS: usize = 64;

/// `None` when the budget runs out.
pub fn fits(glob: &str, text: &str, budget: &Budget) -> Option<bool> {
    let (mut glob, mut text, mut star) = (glob.as_bytes(), text.as_bytes(), None);
    loop {
        let steps = if glob.starts_with(b"[") { glob.len().min(LONGEST_CLASS) * 2 } else { 2 };
        if !budget.spend(Work::Matching, steps) {
            return None;
        }
        if let [b'*', rest @ ..] = glob {
            (glob, star) = (rest, Some((rest, text)));
        } else if let Some((&byte, tail)) = text.split_first()
            && let Some(rest) = step(glob, byte)
        {
            (glob, text) = (rest, tail);
        } else if let (false, Some((rest, [_, tail @ ..]))) = (text.is_empty(), star) {
            (glob, text, star) = (rest, tail, Some((rest, tail)));
        } else {
            return Some(glob.is_empty() && text.is_empty());
        }
    }
}

/// What is left of the glob if its first item fits the byte.
fn step(glob: &[u8], byte: u8) -> Option<&[u8]> {
    let (&first, rest) = glob.split_first()?;
    let negated = rest.starts_with(b"!");
    let class = rest.get(usize::from(negated)..).filter(|_| first == b'[').and_then(|class| {
        class.split_at_checked(class.iter().skip(1).take(LONGEST_CLASS).position(|&end| end == b']')? + 1)
    });
    let Some((mut class, after)) = class else { return (first == b'?' || first == byte).then_some(rest) };
    let mut listed = false;
    while let [low, b'-', high, more @ ..] | [low @ high, more @ ..] = class {
        listed |= (low..=high).contains(&&byte);
        class = more;
    }
    after.get(1..).filter(|_| listed != negated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fnmatch_has_classes() {
        for (glob, text, expected) in [
            ("dev-?", "dev-1", true),
            ("dev-?", "dev-12", false),
            ("dev-[0-4x]", "dev-3", true),
            ("dev-[0-4x]", "dev-x", true),
            ("dev-[0-4x]", "dev-7", false),
            ("[!d]*", "dev", false),
            ("[!d]*", "prod", true),
            ("a[", "a[", true),
            ("a*b*c", "abbcbc", true),
            ("a*b", "abc", false),
        ] {
            assert_eq!(fits(glob, text, &Budget::default()), Some(expected), "{glob} on {text}");
        }
    }
}
