//! Finds an object that has both a key type and a private member. It follows braces and names
//! rather than parsing, because a JWK is often one line of a larger text, or YAML.

use crate::material::{from, until};

const HAS_TYPE: u8 = 1;
const HAS_PRIVATE_PART: u8 = 2;

/// RFC 7518's private members, and `priv` of the post-quantum types. `k` is a symmetric key.
const PRIVATE_MEMBERS: [&[u8]; 7] = [b"d", b"p", b"q", b"dp", b"dq", b"qi", b"priv"];

fn is_quote(byte: &u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

fn is_base64url(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_+/".contains(byte)
}

/// The name before a colon, if it is short enough to matter.
fn member_name(before: &[u8]) -> &[u8] {
    let before = before.trim_ascii_end();
    let before = before.split_last().filter(|(last, _)| is_quote(last)).map_or(before, |(_, rest)| rest);
    from(before, before.len() - before.iter().rev().take(5).take_while(|byte| is_base64url(byte)).count())
}

/// The length of a short quoted value, in which a brace opens and closes nothing.
fn quoted_length(value: &[u8]) -> Option<usize> {
    let inside = value.strip_prefix(b"\"")?;
    let length = memchr::memchr(b'"', until(inside, 256))? + 2;
    let is_whole = matches!(from(value, length).trim_ascii_start().first(), Some(b',' | b'}'));
    // Once unescaped, a JWK that was a string's content looks like a value itself.
    (is_whole && !until(value, length).windows(3).any(|word| word == b"kty")).then_some(length)
}

pub fn has_private_part(text: &[u8]) -> bool {
    let (mut outer, mut members, mut at) = (Vec::new(), 0, 0);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'{' => outer.push(std::mem::take(&mut members)),
            b'}' => members = outer.pop().unwrap_or(0),
            b':' => {
                let value = from(text, at).trim_ascii_start();
                let name = member_name(until(text, at - 1));
                if name == b"kty" {
                    members |= HAS_TYPE;
                } else if PRIVATE_MEMBERS.contains(&name) {
                    let is_quoted =
                        matches!(value, [quote, first, ..] if is_quote(quote) && is_base64url(first));
                    if is_quoted || value.get(..32).is_some_and(|bare| bare.iter().all(is_base64url)) {
                        members |= HAS_PRIVATE_PART;
                    }
                }
                if members == HAS_TYPE | HAS_PRIVATE_PART {
                    return true;
                }
                at = text.len() - value.len() + quoted_length(value).unwrap_or(0);
            }
            _ => {}
        }
    }
    false
}
