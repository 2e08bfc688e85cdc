//! PEM as Go's `encoding/pem` reads it. The `pem` crate finds blocks that Go passes over, and refuses
//! some that Go reads, such as one with a blank line. It also takes 29 million instructions to decode 140
//! roots, which is more than the whole request may take; this takes under 2.

use std::ops::Range;

use super::lanes::{self, is, within};
use super::{encoding, from, until};

pub const CERTIFICATE: &[u8] = b"CERTIFICATE";

const BEGIN: &[u8] = b"-----BEGIN ";
const END: &[u8] = b"-----END ";
const DASHES: &[u8] = b"-----";

pub struct Block<'a> {
    pub label: &'a [u8],
    pub headers: &'a [u8],
    pub der: Vec<u8>,
    pub span: Range<usize>,
}

impl Block<'_> {
    pub fn is_key(&self) -> bool {
        self.label == b"PRIVATE KEY" || self.label.ends_with(b" PRIVATE KEY")
    }
}

/// Moves the usual lines of a body, 64 characters and a line feed, to `joined` while it has room. Returns
/// the rest, which then starts with no white space. This only saves time: a bundle is little else.
#[inline(always)]
pub fn join_full_lines<'a>(mut text: &'a [u8], joined: &mut Vec<u8>) -> &'a [u8] {
    while let Some((line, after @ [b'\n', b'!'..=b'~', ..])) = text.split_first_chunk()
        && joined.capacity() - joined.len() >= line.len()
        && !lanes::any_of_64(line, |byte| within(byte, 0, b' ') | is(byte, b'-') | is(byte, b':'))
    {
        joined.extend_from_slice(line);
        text = from(after, 1);
    }
    text
}

/// The blocks that Go would decode. It passes over a damaged one without a word, and so does this.
pub fn blocks(text: &[u8]) -> impl Iterator<Item = Block<'_>> {
    let mut at = 0;
    let mut joined = Vec::new();
    std::iter::from_fn(move || {
        // The label, the start of the block, and the start and end of its headers.
        let mut open: Option<(&[u8], usize, Range<usize>)> = None;
        while at < text.len() {
            if open.is_some() {
                at = text.len() - join_full_lines(from(text, at), &mut joined).len();
            }
            let start = at;
            let rest = from(text, at);
            let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            at += length + 1;
            let line = trim(until(rest, length), length < rest.len());
            if line.first() == Some(&b'-') {
                if let Some(label) = line.strip_prefix(BEGIN) {
                    open = label.strip_suffix(DASHES).map(|label| (label, start, at..at));
                    joined.clear();
                    continue;
                }
                if let Some(closed) = line.strip_prefix(END) {
                    if let Some((label, first, headers)) = open.take()
                        && closed.strip_suffix(DASHES) == Some(label)
                        && let Some(der) = encoding::base64(&joined, b" \t\r")
                    {
                        let headers = text.get(headers).unwrap_or_default();
                        return Some(Block { label, headers, der, span: first..at.min(text.len()) });
                    }
                    continue;
                }
            }
            match &mut open {
                Some((_, _, headers)) if headers.end == start && memchr::memchr(b':', line).is_some() => {
                    headers.end = at
                }
                Some(_) => joined.extend_from_slice(line),
                None => {}
            }
        }
        None
    })
}

/// Go drops one carriage return before a line feed, and then spaces and tabs.
fn trim(line: &[u8], has_line_feed: bool) -> &[u8] {
    let mut line = line.strip_suffix(b"\r").filter(|_| has_line_feed).unwrap_or(line);
    while let [rest @ .., b' ' | b'\t'] = line {
        line = rest;
    }
    line
}

/// Whether the text holds anything that looks like the edge of a block.
pub fn has_armour(text: &[u8]) -> bool {
    text.len() > DASHES.len()
        && ["--BEGIN ", "-- BEGIN ", "--END "]
            .iter()
            .any(|edge| memchr::memmem::find(text, edge.as_bytes()).is_some())
}

#[cfg(test)]
mod tests {
    use super::blocks;

    fn bodies(text: &str) -> Vec<Vec<u8>> {
        blocks(text.as_bytes()).map(|block| block.der).collect()
    }

    #[test]
    fn what_go_reads_is_read() {
        for body in ["aGk=\n", "aG\r\n\r\nk= \r\n", "Name: value\naGk=\n", "aGl=\n"] {
            assert_eq!(
                bodies(&format!("text\n-----BEGIN A-----\n{body}-----END A-----")),
                [b"hi"],
                "{body:?}"
            );
        }
    }

    #[test]
    fn a_damaged_block_is_passed_over_and_the_next_is_read() {
        for damaged in [
            " -----BEGIN A-----\naGk=\n-----END A-----",
            "-----BEGIN A-----\naGk=\n-----END B-----",
            "-----BEGIN A-----\naGk\n-----END A-----",
            "-----BEGIN A-----\naGk=",
        ] {
            assert_eq!(
                bodies(&format!("{damaged}\n-----BEGIN A-----\nb2s=\n-----END A-----\n")),
                [b"ok"],
                "{damaged:?}"
            );
        }
    }
}
