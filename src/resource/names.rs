//! Which names and keys Kubernetes takes.

/// Far longer than any. Every glob of the contract is tried on a name, so its length is work.
pub(super) const LONGEST_NAME: usize = 1024;

/// An object's name.
pub fn is_subdomain(text: &str) -> bool {
    let edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(edge) && label.ends_with(edge) && label.chars().all(|c| edge(c) || c == '-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

fn is_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}

/// A key in the data of a Secret or a ConfigMap.
pub fn is_data_key(text: &str) -> bool {
    (1..=253).contains(&text.len()) && text.chars().all(is_key_character)
}

pub fn is_label_value(text: &str) -> bool {
    let edge = |c: char| c.is_ascii_alphanumeric();
    text.is_empty()
        || text.len() <= 63
            && text.starts_with(edge)
            && text.ends_with(edge)
            && text.chars().all(is_key_character)
}

/// The key of a label or an annotation.
pub fn is_qualified_name(text: &str) -> bool {
    let name = match text.split_once('/') {
        Some((prefix, name)) if is_subdomain(prefix) => name,
        _ => text,
    };
    !name.is_empty() && is_label_value(name)
}

/// A role's name that can go into a URL as it is. Kubernetes takes nearly any text as a role's name.
pub fn is_plain_path_segment(text: &str) -> bool {
    (1..=253).contains(&text.len())
        && !matches!(text, "." | "..")
        && text.chars().all(|c| is_key_character(c) || ":@+=".contains(c))
}
