//! Globs, matched without recursion so that no pattern can exhaust the stack or the clock.

use super::schema::{Globs, Text};

/// `*` fits any text.
pub fn fits(glob: &str, text: &str) -> bool {
    walk(glob.as_bytes(), text.as_bytes(), false)
}

/// `*` stays within a label and `**` spans labels. Both arguments are in lower case.
pub fn fits_dns(glob: &str, name: &str) -> bool {
    walk(glob.as_bytes(), name.as_bytes(), true)
}

/// After a mismatch only the last star needs to take more, or the last `**` once a `*` meets a dot.
fn walk(mut glob: &[u8], mut text: &[u8], by_label: bool) -> bool {
    let (mut narrow, mut wide) = (None, None);
    loop {
        match (glob, text) {
            ([], []) => return true,
            ([b'*'], _) if !by_label => return true,
            ([b'*', b'*', rest @ ..], _) => (glob, narrow, wide) = (rest, None, Some((rest, text))),
            ([b'*', rest @ ..], _) if by_label => (glob, narrow) = (rest, Some((rest, text))),
            ([b'*', rest @ ..], _) => (glob, wide) = (rest, Some((rest, text))),
            ([a, rest @ ..], [b, tail @ ..]) if a == b => (glob, text) = (rest, tail),
            _ => match (narrow, wide) {
                (Some((rest, [taken, tail @ ..])), _) if *taken != b'.' => {
                    (glob, text, narrow) = (rest, tail, Some((rest, tail)));
                }
                (_, Some((rest, [_, tail @ ..]))) => {
                    (glob, text, narrow, wide) = (rest, tail, None, Some((rest, tail)));
                }
                _ => return false,
            },
        }
    }
}

/// Some glob of the list fits, and no exclusion does.
pub fn any_fits<G: std::ops::Deref<Target = str>>(globs: &[G], fits: impl Fn(&str) -> bool) -> bool {
    globs.iter().any(|glob| !glob.starts_with('!') && fits(glob))
        && !globs.iter().any(|glob| glob.strip_prefix('!').is_some_and(&fits))
}

/// Writes into the stars of `template`, in order, what the stars of `glob` matched in `text`.
fn transfer(glob: &str, text: &str, template: &str) -> Option<String> {
    let (head, rest) = glob.split_once('*')?;
    let (middle, tail) = rest.rsplit_once('*').map_or((None, rest), |(middle, tail)| (Some(middle), tail));
    let mut rest = text.strip_prefix(head)?.strip_suffix(tail)?;
    let mut captures = Vec::new();
    for literal in middle.into_iter().flat_map(|middle| middle.split('*')) {
        let (capture, after) = rest.split_once(literal)?;
        captures.push(capture);
        rest = after;
    }
    captures.push(rest);
    let mut captures = captures.into_iter();
    let mut literals = template.split('*');
    let first = literals.next()?.to_owned();
    literals.try_fold(first, |filled, literal| Some(filled + captures.next()? + literal))
}

impl Globs {
    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    /// A list that was not given admits anything.
    pub fn admits(&self, text: &str) -> bool {
        !self.is_given() || any_fits(&self.0, |glob| fits(glob, text))
    }

    /// `template` with each `*` replaced by what a `*` of this list matched in `text`.
    pub fn fill(&self, text: &str, template: &Text) -> Option<String> {
        if !template.contains('*') {
            return Some(template.to_string());
        }
        self.0.iter().find_map(|glob| transfer(glob, text, template))
    }
}

/// Python's `fnmatch`, which adds `?` and `[a-z]` to the star.
pub fn fits_fnmatch(glob: &str, text: &str) -> bool {
    /// What is left of the glob if its first item fits the byte.
    fn step(glob: &[u8], byte: u8) -> Option<&[u8]> {
        let (&first, rest) = glob.split_first()?;
        let negated = rest.starts_with(b"!");
        let class = rest.get(usize::from(negated)..).filter(|_| first == b'[').and_then(|class| {
            class.split_at_checked(class.iter().skip(1).take(64).position(|&end| end == b']')? + 1)
        });
        let Some((mut class, after)) = class else { return (first == b'?' || first == byte).then_some(rest) };
        let mut listed = false;
        while let [low, b'-', high, more @ ..] | [low @ high, more @ ..] = class {
            listed |= (low..=high).contains(&&byte);
            class = more;
        }
        after.get(1..).filter(|_| listed != negated)
    }

    let (mut glob, mut text, mut star) = (glob.as_bytes(), text.as_bytes(), None);
    loop {
        if let [b'*', rest @ ..] = glob {
            (glob, star) = (rest, Some((rest, text)));
        } else if let Some((&byte, tail)) = text.split_first()
            && let Some(rest) = step(glob, byte)
        {
            (glob, text) = (rest, tail);
        } else if let (false, Some((rest, [_, tail @ ..]))) = (text.is_empty(), star) {
            (glob, text, star) = (rest, tail, Some((rest, tail)));
        } else {
            return glob.is_empty() && text.is_empty();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The definition, at exponential cost.
    fn slowly(glob: &[u8], text: &[u8], by_label: bool) -> bool {
        match glob {
            [] => text.is_empty(),
            [b'*', b'*', rest @ ..] => (0..=text.len()).any(|n| slowly(rest, &text[n..], by_label)),
            [b'*', rest @ ..] => (0..=text.len())
                .any(|n| !(by_label && text[..n].contains(&b'.')) && slowly(rest, &text[n..], by_label)),
            [first, rest @ ..] => text.first() == Some(first) && slowly(rest, &text[1..], by_label),
        }
    }

    fn all_words(alphabet: &str, longest: usize) -> Vec<String> {
        (0..longest).fold(vec![String::new()], |words, _| {
            let longer = words.iter().flat_map(|word| alphabet.chars().map(move |c| format!("{word}{c}")));
            longer.chain([String::new()]).collect()
        })
    }

    #[test]
    fn every_short_glob_matches_as_defined() {
        let texts = all_words("a.", 6);
        for glob in all_words("a.*", 6) {
            for text in &texts {
                let (g, t) = (glob.as_bytes(), text.as_bytes());
                assert_eq!(fits(&glob, text), slowly(g, t, false), "{glob} on {text}");
                assert_eq!(fits_fnmatch(&glob, text), slowly(g, t, false), "{glob} on {text}");
                assert_eq!(fits_dns(&glob, text), slowly(g, t, true), "{glob} on {text}");
            }
        }
    }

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
        ] {
            assert_eq!(fits_fnmatch(glob, text), expected, "{glob} on {text}");
        }
    }

    #[test]
    fn stars_carry_over() {
        assert_eq!(transfer("vault-*-tls", "vault-a-b-tls", "vault-*-ca").as_deref(), Some("vault-a-b-ca"));
        assert_eq!(transfer("*-db-*", "shop-db-7", "*-ca-*").as_deref(), Some("shop-ca-7"));
        assert_eq!(transfer("*-tls", "a-tls", "*-*-ca"), None);
        assert_eq!(transfer("*-tls", "a-crt", "*-ca"), None);
    }
}
