//! Text for people. What comes from an object stays text in every output.

/// Text from an object, made safe for a terminal: no control, invisible or reordering characters.
pub fn printable(text: &str) -> String {
    let escape = |c: char| {
        if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() {
            c.to_string()
        } else {
            c.escape_default().to_string()
        }
    };
    text.chars().map(escape).collect()
}

/// Text from an object, made safe for a label in a Mermaid diagram, and cut short.
pub fn mermaid_text(text: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_alphanumeric() || " ./-_".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().take(200).map(escape).collect()
}

/// `1 object`, `2 objects`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
