//! Globs, matched without recursion so that no pattern can exhaust the stack or the clock.

use super::schema::{Globs, Text};

/// `*` fits any text.
pub fn fits(glob: &str, text: &str) -> bool {
    let (mut glob, mut text) = (glob.as_bytes(), text.as_bytes());
    // Most globs are settled by their two ends, however long the text.
    while let ([first, glob_rest @ ..], [same, text_rest @ ..]) = (glob, text)
        && *first != b'*'
    {
        if first != same {
            return false;
        }
        (glob, text) = (glob_rest, text_rest);
    }
    while let ([glob_rest @ .., last], [text_rest @ .., same]) = (glob, text)
        && *last != b'*'
    {
        if last != same {
            return false;
        }
        (glob, text) = (glob_rest, text_rest);
    }
    walk(glob, text, false)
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

/// `issuer` is `Kind/name`. People write it as kubectl takes and prints it: the kind in any case, with or without
/// cert-manager's group, or the name alone.
pub fn fits_issuer(glob: &str, issuer: &str) -> bool {
    let (lower_glob, lower_issuer) = (glob.to_ascii_lowercase(), issuer.to_ascii_lowercase());
    if glob.contains('/') {
        return fits(&lower_glob.replace(".cert-manager.io/", "/"), &lower_issuer);
    }
    fits(glob, issuer) || lower_issuer.split_once('/').is_some_and(|(_, name)| fits(&lower_glob, name))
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

    pub fn admits_issuer(&self, issuer: &str) -> bool {
        !self.is_given() || any_fits(&self.0, |glob| fits_issuer(glob, issuer))
    }

    /// `template` with each `*` replaced by what a `*` of this list matched in `text`.
    pub fn fill(&self, text: &str, template: &Text) -> Option<String> {
        if !template.contains('*') {
            return Some(template.to_string());
        }
        self.0.iter().find_map(|glob| transfer(glob, text, template))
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
                assert_eq!(fits_dns(&glob, text), slowly(g, t, true), "{glob} on {text}");
            }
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
