//! The attributes of a subject or an issuer. `x509-parser` stops without an error at an empty part of a
//! name, and would hide all that follows it; Go reads on, and so does this.

use super::der::{Der, SEQUENCE, SET};

const COMMON_NAME: &[u8] = b"\x55\x04\x03";
const ORGANIZATION: &[u8] = b"\x55\x04\x0a";

const UTF8_STRING: u8 = 12;
const NUMERIC_STRING: u8 = 18;
const PRINTABLE_STRING: u8 = 19;
const T61_STRING: u8 = 20;
const IA5_STRING: u8 = 22;
const VISIBLE_STRING: u8 = 26;
const UNIVERSAL_STRING: u8 = 28;
const BMP_STRING: u8 = 30;

pub struct Attribute<'a> {
    pub oid: &'a [u8],
    pub value: Text<'a>,
}

/// An ASN.1 string: its tag and its bytes.
pub struct Text<'a>(pub u8, pub &'a [u8]);

/// `None` if any part of the name is malformed.
pub fn attributes(name: &[u8]) -> Option<Vec<Attribute<'_>>> {
    let mut parts = Der(name).enter(SEQUENCE)?;
    let mut attributes = Vec::new();
    while !parts.is_empty() {
        let mut part = parts.enter(SET)?;
        while !part.is_empty() {
            let mut attribute = part.enter(SEQUENCE)?;
            let oid = attribute.take_oid()?;
            let (tag, bytes) = attribute.take_any()?;
            attributes.push(Attribute { oid, value: Text(tag, bytes) });
        }
    }
    Some(attributes)
}

/// The last common name, as in Go, or the empty string.
pub fn common_name(name: &[u8]) -> String {
    last(name, COMMON_NAME)
}

/// What to call it: the common name, or else the organisation, or else the empty string.
pub fn label(name: &[u8]) -> String {
    Some(common_name(name)).filter(|name| !name.is_empty()).unwrap_or_else(|| last(name, ORGANIZATION))
}

fn last(name: &[u8], oid: &[u8]) -> String {
    let attributes = attributes(name).unwrap_or_default();
    let last = attributes.iter().rfind(|attribute| attribute.oid == oid);
    last.and_then(|attribute| attribute.value.decode()).unwrap_or_default().replace('\0', "")
}

impl Text<'_> {
    pub fn decode(&self) -> Option<String> {
        let Self(tag, bytes) = *self;
        match tag {
            UTF8_STRING | NUMERIC_STRING | PRINTABLE_STRING | IA5_STRING | VISIBLE_STRING => {
                String::from_utf8(bytes.to_vec()).ok()
            }
            // Go takes it for Latin-1.
            T61_STRING => Some(bytes.iter().copied().map(char::from).collect()),
            BMP_STRING => {
                // Go drops a terminator.
                let (units, []) = bytes.strip_suffix(&[0, 0]).unwrap_or(bytes).as_chunks() else {
                    return None;
                };
                units.iter().map(|unit| char::from_u32(u16::from_be_bytes(*unit).into())).collect()
            }
            UNIVERSAL_STRING => {
                let (units, []) = bytes.as_chunks() else { return None };
                units.iter().map(|unit| char::from_u32(u32::from_be_bytes(*unit))).collect()
            }
            _ => None,
        }
    }

    /// Whether Go accepts it in a certificate's name.
    pub fn is_valid_to_go(&self) -> bool {
        let Self(tag, bytes) = *self;
        let is_printable =
            |byte: &u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'&'..=b':' | b' ' | b'=' | b'?');
        let is_character = |c: char| !matches!(c, '\u{fdd0}'..='\u{fdef}' | '\u{fffe}' | '\u{ffff}');
        match tag {
            UTF8_STRING => std::str::from_utf8(bytes).is_ok(),
            NUMERIC_STRING => bytes.iter().all(|byte| matches!(byte, b'0'..=b'9' | b' ')),
            PRINTABLE_STRING => bytes.iter().all(is_printable),
            T61_STRING => true,
            IA5_STRING => bytes.is_ascii(),
            BMP_STRING => self.decode().is_some_and(|text| text.chars().all(is_character)),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_in_every_encoding() {
        let encodings: [(u8, &[u8]); 5] = [
            (UTF8_STRING, b"\xc3\xa9"),
            (T61_STRING, b"\xe9"),
            (BMP_STRING, b"\0\xe9"),
            (BMP_STRING, b"\0\xe9\0\0"),
            (UNIVERSAL_STRING, b"\0\0\0\xe9"),
        ];
        for (tag, bytes) in encodings {
            assert_eq!(Text(tag, bytes).decode().as_deref(), Some("\u{e9}"), "{tag}");
        }
    }

    #[test]
    fn a_name_with_no_common_name_is_called_by_its_organisation() {
        assert_eq!(label(b"\x30\x0d\x31\x0b\x30\x09\x06\x03\x55\x04\x0a\x0c\x02io"), "io");
    }

    #[test]
    fn an_empty_part_hides_nothing() {
        assert_eq!(common_name(b"\x30\x0f\x31\x00\x31\x0b\x30\x09\x06\x03\x55\x04\x03\x0c\x02db"), "db");
    }
}
