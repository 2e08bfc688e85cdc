//! Patterns that controllers written in Go match names with.

use regex::Regex;

/// Go accepts some patterns that this crate does not, such as `\Qa.b\E`. What those match is unknown.
pub struct Pattern(Option<Regex>);

impl Pattern {
    pub fn regex(pattern: &str) -> Self {
        Self(Regex::new(pattern).ok())
    }

    /// With `*`, `?`, `[a-z]`, `[!a-z]` and `{a,b}`.
    pub fn glob(glob: &str) -> Self {
        let (mut regex, mut braces, mut is_class) = (String::new(), 0, false);
        for letter in glob.replace("[!", "[^").chars() {
            match letter {
                '\\' => return Self(None),
                _ if is_class || letter == '[' => regex.push(letter),
                '*' => regex += ".*",
                '?' => regex.push('.'),
                '{' => regex.push('('),
                '}' if braces > 0 => regex.push(')'),
                ',' if braces > 0 => regex.push('|'),
                _ => regex += &regex::escape(&letter.to_string()),
            }
            is_class = letter == '[' || is_class && letter != ']';
            braces += i32::from(letter == '{') - i32::from(letter == '}');
        }
        Self::regex(&format!("^{regex}$"))
    }

    /// Absent where that is unknown.
    pub fn fits(&self, text: &str) -> Option<bool> {
        self.0.as_ref().map(|regex| regex.is_match(text))
    }
}

/// Present if one of the answers is or may be yes, and then says whether that is certain.
pub fn any(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    answers.into_iter().filter(|answer| *answer != Some(false)).map(|answer| answer.is_some()).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_whole_names() {
        for (glob, fitting, other) in [
            ("team-*", "team-a", "my-team-a"),
            ("a.?", "a.b", "axb"),
            ("{dev,prod}-[a-c]", "prod-b", "prod-d"),
            ("n[!0-4]", "n7", "n3"),
        ] {
            let pattern = Pattern::glob(glob);
            assert_eq!([pattern.fits(fitting), pattern.fits(other)], [Some(true), Some(false)], "{glob}");
        }
    }

    #[test]
    fn what_only_go_compiles_may_match() {
        assert_eq!(any([Pattern::regex(r"\Qa\E").fits("b"), Some(false)]), Some(false));
        assert_eq!([any([None, Some(true)]), any([Some(false)])], [Some(true), None]);
    }
}
