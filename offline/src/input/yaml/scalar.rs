//! What a scalar means to kubectl, which follows YAML 1.1.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Number, Value};

/// The value, unless it is the text itself.
pub fn resolve(text: &str, is_plain: bool, tag: Option<&str>) -> Option<Value> {
    let Some(tag) = tag else { return if is_plain { plain(text) } else { None } };
    match tag.strip_prefix("tag:yaml.org,2002:")? {
        "binary" => {
            let bytes = BASE64_STANDARD.decode(text.replace([' ', '\n'], "")).ok()?;
            Some(String::from_utf8_lossy(&bytes).into())
        }
        "bool" | "int" | "float" | "null" => plain(text),
        _ => None,
    }
}

fn plain(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => {
            Some(true.into())
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => {
            Some(false.into())
        }
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            number(&text.replace('_', "")).map(Value::Number)
        }
        _ => None,
    }
}

fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0o" | "0O", digits)) => (digits, 8),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
    };
    match u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')) {
        Some(size) if text.starts_with('-') => 0i64.checked_sub_unsigned(size).map(Number::from),
        Some(size) => Some(size.into()),
        None => Number::from_f64(text.parse().ok()?),
    }
}
