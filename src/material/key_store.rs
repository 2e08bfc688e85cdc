//! Recognises a key store that was taken for text on its way, by a template, a shell or Git.

use memchr::memmem;

use super::der::{Der, SEQUENCE};
use super::{Cause, from, until};

const RECODED: Cause = "was read as text, which replaced its bytes outside ASCII";
const NEW_LINE_ENDS: Cause = "was read as text, which changed the bytes that look like line ends";

/// What a conversion puts for a byte that is not UTF-8.
const REPLACEMENTS: [&[u8]; 2] = ["\u{fffd}\u{fffd}\u{fffd}\u{fffd}".as_bytes(), b"????"];
/// The first bytes of JKS and JCEKS, read as Latin-1 and written as UTF-8.
const LATIN_1_MAGIC: [&[u8]; 2] =
    ["\u{fe}\u{ed}\u{fe}\u{ed}".as_bytes(), "\u{ce}\u{ce}\u{ce}\u{ce}".as_bytes()];
const JAVA_VERSION: &[u8] = &[0, 0, 0, 2, 0, 0];

/// PKCS#12 starts with its version and the identifier of PKCS#7's `data`, whose first bytes are ASCII.
const PKCS12_VERSION: &[u8] = &[2, 1, 3, SEQUENCE];
const DATA_START: &[u8] = b"\x06\x09\x2a";
const DATA_MIDDLE: &[u8] = b"\x86\x48\x86\xf7";

/// What happened to a PKCS#12 or Java store that no program can open any more.
pub fn text_damage(value: &[u8]) -> Option<Cause> {
    if value.first() == Some(&SEQUENCE) {
        return pkcs12_damage(value);
    }
    let mut after_magic =
        REPLACEMENTS.iter().chain(&LATIN_1_MAGIC).filter_map(|magic| value.strip_prefix(*magic));
    after_magic.any(|rest| rest.starts_with(JAVA_VERSION)).then_some(RECODED)
}

fn pkcs12_damage(value: &[u8]) -> Option<Cause> {
    // A length has up to four bytes, and each may have become three.
    let after = |text, part: &[u8]| Some(from(text, memmem::find(until(text, 17), part)? + part.len()));
    let Some(rest) = after(after(value, PKCS12_VERSION)?, DATA_START)?.strip_prefix(DATA_MIDDLE) else {
        return Some(RECODED);
    };
    // The identifier goes on with a carriage return. One line end after the store does no harm.
    let (length, body) = Der(value).header(SEQUENCE)?;
    let line_feeds = memchr::memchr_iter(b'\n', body).count();
    let has_grown = body.len() == length + line_feeds
        && until(body, length).contains(&b'\n')
        && memmem::find_iter(body, b"\r\n").count() == line_feeds;
    (has_grown || !rest.starts_with(b"\r")).then_some(NEW_LINE_ENDS)
}
