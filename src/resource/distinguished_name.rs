//! Reads a `literalSubject` (RFC 4514).

pub const COMMON_NAME: &str = "2.5.4.3";

/// The attribute names that cert-manager knows.
const OIDS: [(&str, &str); 11] = [
    ("CN", COMMON_NAME),
    ("SERIALNUMBER", "2.5.4.5"),
    ("C", "2.5.4.6"),
    ("L", "2.5.4.7"),
    ("ST", "2.5.4.8"),
    ("STREET", "2.5.4.9"),
    ("O", "2.5.4.10"),
    ("OU", "2.5.4.11"),
    ("POSTALCODE", "2.5.4.17"),
    ("DC", "0.9.2342.19200300.100.1.25"),
    ("UID", "0.9.2342.19200300.100.1.1"),
];

/// Far above the longest subject that an issuer would sign.
const LONGEST: usize = 16 << 10;

/// Each attribute's object identifier and value, or `None` if the text is not a name.
pub fn attributes(literal: &str) -> Option<Vec<(&str, String)>> {
    let (mut found, mut rest) = (Vec::new(), Some(literal).filter(|literal| literal.len() <= LONGEST)?);
    while !rest.trim().is_empty() {
        let (name, tail) = rest.split_once('=')?;
        let name = name.trim();
        let oid =
            OIDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(name, |(_, oid)| oid);
        let mut is_escaped = false;
        let ends = |c: char| {
            let ends = !is_escaped && ",+;".contains(c);
            is_escaped = !is_escaped && c == '\\';
            ends
        };
        let (value, tail) = tail.split_once(ends).unwrap_or((tail, ""));
        found.push((
            oid,
            String::from_utf8_lossy(&unescape(value.trim_start().as_bytes())?).trim_end().to_owned(),
        ));
        rest = tail;
    }
    Some(found)
}

fn unescape(mut value: &[u8]) -> Option<Vec<u8>> {
    let hex = |digits| data_encoding::HEXLOWER_PERMISSIVE.decode(digits).ok();
    if let Some(digits) = value.strip_prefix(b"#") {
        // The hex of a DER string: a tag, a short length, and the text.
        return hex(digits.trim_ascii_end())?.get(2..).map(<[u8]>::to_vec);
    }
    let mut plain = Vec::new();
    while let Some((&byte, rest)) = value.split_first() {
        value = rest;
        if byte != b'\\' {
            plain.push(byte);
        } else if let Some(decoded) = rest.get(..2).and_then(hex) {
            plain.extend(decoded);
            value = rest.get(2..)?;
        } else {
            plain.push(*rest.first()?);
            value = rest.get(1..)?;
        }
    }
    Some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_common_name_is_found() {
        let found = attributes(r"CN=a\, b, O=x+cn=c\2ed;2.5.4.3=#0c026566").unwrap();
        let names: Vec<_> =
            found.iter().filter(|(oid, _)| *oid == COMMON_NAME).map(|(_, name)| name).collect();
        assert_eq!(names, ["a, b", "c.d", "ef"]);
        assert_eq!(attributes("no equals sign"), None);
    }
}
