//! Reads a `literalSubject` as cert-manager does. `x509-cert`'s reader keeps strictly to RFC 4514, and
//! so refuses `CN=a, O=b` and `CN=a;O=b`, which cert-manager signs.

use x509_parser::asn1_rs::{Any, FromBer};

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

/// Each attribute's object identifier and value, or what is wrong with the text.
pub fn attributes(literal: &str) -> Result<Vec<(String, String)>, &'static str> {
    if literal.len() > LONGEST {
        return Err("is over 16 KiB, too long to check; shorten it");
    }
    split(literal).ok_or("is not a distinguished name; write it as in CN=db,O=Example")
}

/// Go reads each part as a number, so `2.5.4.010` is `2.5.4.10`.
pub fn canonical_oid(oid: &str) -> String {
    let parts: Result<Vec<_>, _> =
        oid.split('.').take(128).map(|part| part.parse::<u64>().map(|number| number.to_string())).collect();
    parts.map_or_else(|_| oid.to_owned(), |parts| parts.join("."))
}

fn split(mut rest: &str) -> Option<Vec<(String, String)>> {
    let text = |escaped: &str| {
        Some(String::from_utf8_lossy(&unescape(escaped.trim_start().as_bytes())?).trim_end().to_owned())
    };
    let mut found = Vec::new();
    while !rest.trim().is_empty() {
        let (name, tail) = rest.split_once('=')?;
        let name = text(name)?;
        let known = OIDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
        let oid = known.map_or_else(|| canonical_oid(&name), |(_, oid)| (*oid).to_owned());
        let mut is_escaped = false;
        let ends = |c: char| {
            let ends = !is_escaped && ",+;".contains(c);
            is_escaped = !is_escaped && c == '\\';
            ends
        };
        let (value, tail) = tail.split_once(ends).unwrap_or((tail, ""));
        found.push((oid, text(value)?));
        rest = tail;
    }
    Some(found)
}

fn unescape(mut value: &[u8]) -> Option<Vec<u8>> {
    let hex = |digits| data_encoding::HEXLOWER_PERMISSIVE.decode(digits).ok();
    if let Some(digits) = value.strip_prefix(b"#") {
        // The hex of an encoded string.
        return Any::from_ber(&hex(digits.trim_ascii_end())?).ok().map(|(_, string)| string.data.to_vec());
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
            found.iter().filter(|(oid, _)| oid == COMMON_NAME).map(|(_, name)| name).collect();
        assert_eq!(names, ["a, b", "c.d", "ef"]);
        assert!(attributes("no equals sign").is_err());
    }

    #[test]
    fn no_spelling_hides_an_organization() {
        for literal in ["2.5.4.010=a", r"\4f=a", " o = a ", "O=#0c810161"] {
            assert_eq!(attributes(literal), Ok(vec![("2.5.4.10".into(), "a".into())]), "{literal}");
        }
    }
}
