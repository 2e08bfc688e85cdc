//! How text from an object gets into a message.

use std::fmt::{self, Display, Write};

use super::names::is_subdomain;

/// Text from an object: escaped to printable ASCII, and cut short.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 72;
        let mut written = 0;
        for character in self.0.chars() {
            if written >= LONGEST {
                return f.write_str("...");
            }
            if character == ' ' || character.is_ascii_graphic() {
                f.write_char(character)?;
                written += 1;
            } else {
                write!(f, "{}", character.escape_default())?;
                written += character.escape_default().len();
            }
        }
        Ok(())
    }
}

/// An object's name or namespace. One that Kubernetes would refuse is withheld, since a typo can
/// put a secret value in its place.
pub struct QuotedName<'a>(pub &'a str);

impl Display for QuotedName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if is_subdomain(self.0) { Quoted(self.0).fmt(f) } else { f.write_str("(invalid name)") }
    }
}
