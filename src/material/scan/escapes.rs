//! Undoes backslash escapes (JSON, YAML, Go, Python) and percent escapes. A library's decoder reads one
//! language's whole string, and here escapes of several lie amid other text.

use super::{Obstacle, Scanner};
use crate::material::budget::cost;
use crate::material::{from, until};

/// The length of an escape, and the character that it stands for, if any.
type Escape = Option<(usize, Option<char>)>;

fn hex(digits: Option<&[u8]>) -> Option<char> {
    char::from_u32(
        digits?.iter().try_fold(0, |sum, digit| Some(sum << 4 | char::from(*digit).to_digit(16)?))?,
    )
}

fn backslash(text: &[u8]) -> Escape {
    let simple = |byte: u8| Some((2, Some(char::from(byte))));
    match *text.get(1)? {
        b'n' => simple(b'\n'),
        b'r' => simple(b'\r'),
        b't' => simple(b'\t'),
        b'b' => simple(8),
        b'f' => simple(12),
        byte @ (b'\\' | b'/' | b'"' | b'\'' | b' ' | b'+' | b'=') => simple(byte),
        b'u' => Some((6, Some(hex(text.get(2..6))?))),
        // PostgreSQL writes one `\x` before a whole run of hex.
        b'x' if text.get(2..34).is_some_and(|run| run.iter().all(u8::is_ascii_hexdigit)) => None,
        b'x' => Some((4, Some(hex(text.get(2..4))?))),
        b'\n' | b'\r' => Some((text.len() - from(text, 1).trim_ascii_start().len(), None)),
        _ => None,
    }
}

fn percent(text: &[u8]) -> Escape {
    Some((3, Some(hex(text.get(1..3))?)))
}

/// A form writes a space as `+`, and escapes what JavaScript's `encodeURI` leaves alone. Base64 may
/// stand unescaped in the same text, so only a `+` beside an escape is taken for a space.
fn is_form(text: &[u8]) -> bool {
    let has = |escape: &&str| memchr::memmem::find(text, escape.as_bytes()).is_some();
    !has(&"%20") && ["%3A", "%3D", "%2B", "%2F"].iter().any(has)
}

/// Random bytes are full of what looks like an escape, but not with plain text around it.
fn amid_text(bytes: &[u8], at: usize) -> bool {
    until(from(bytes, at.saturating_sub(8)), 18)
        .iter()
        .all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r'))
}

impl Scanner<'_> {
    /// One level of one kind, so that what it uncovers is searched before it is unescaped again.
    pub(super) fn unescape(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>, Obstacle> {
        if memchr::memchr2(b'\\', b'%', bytes).is_none() {
            return Ok(None);
        }
        for (mark, read) in [(b'\\', backslash as fn(&[u8]) -> Escape), (b'%', percent)] {
            for at in memchr::memchr_iter(mark, bytes) {
                self.spend(cost::STEP)?;
                if read(from(bytes, at)).is_some() {
                    self.spend(cost::CANDIDATE)?;
                    if amid_text(bytes, at) {
                        return self.replace(bytes, mark, read).map(Some);
                    }
                }
            }
        }
        Ok(None)
    }

    fn replace(&self, mut rest: &[u8], mark: u8, read: fn(&[u8]) -> Escape) -> Result<Vec<u8>, Obstacle> {
        self.spend(cost::PASS * rest.len())?;
        let mut plain = Vec::with_capacity(rest.len());
        let is_form = mark == b'%' && is_form(rest);
        while let Some(at) = if rest.first() == Some(&mark) { Some(0) } else { memchr::memchr(mark, rest) } {
            let start = plain.len();
            plain.extend_from_slice(until(rest, at));
            if is_form {
                let between = plain.get_mut(start..).unwrap_or_default();
                between.iter_mut().take_while(|byte| **byte == b'+').for_each(|byte| *byte = b' ');
                between.iter_mut().rev().take_while(|byte| **byte == b'+').for_each(|byte| *byte = b' ');
            }
            let (length, meaning) = read(from(rest, at)).unwrap_or((1, Some(char::from(mark))));
            self.spend(cost::STEP + cost::PASS * length)?;
            // Up to U+00FF is taken for a byte, which is how binary data is put into JSON.
            match meaning.map(|meaning| u8::try_from(meaning).map_err(|_| meaning)) {
                Some(Ok(byte)) => plain.push(byte),
                Some(Err(wide)) => plain.extend_from_slice(wide.encode_utf8(&mut [0; 4]).as_bytes()),
                None => {}
            }
            rest = from(rest, at + length);
        }
        let spaces = rest.iter().take_while(|byte| is_form && **byte == b'+').count();
        plain.resize(plain.len() + spaces, b' ');
        let rest = from(rest, spaces);
        plain.extend_from_slice(rest);
        Ok(plain)
    }
}
