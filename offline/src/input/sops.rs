//! Objects that SOPS has encrypted. Each such value reads `ENC[AES256_GCM,data:...]`.

use super::json::Map;

const PREFIX: &str = "\"ENC[AES256_GCM,data:";

pub fn is_sops(object: &Map) -> bool {
    object.map("sops").has("mac")
}

pub fn is_encrypted(json: &str) -> bool {
    json.starts_with(PREFIX) && json.ends_with("]\"")
}

/// By default SOPS encrypts every value, and then not even the kind is known.
pub fn hides_identity(object: &Map) -> bool {
    let parts = [object.value("apiVersion"), object.value("kind"), object.map("metadata").value("name")];
    parts.iter().flatten().any(|part| is_encrypted(part.get()))
}

/// The keys under `data` and `stringData` whose values are encrypted.
pub fn encrypted_keys(object: &Map) -> Vec<String> {
    let members = ["data", "stringData"].into_iter().flat_map(|section| object.map(section).0);
    members.filter(|member| is_encrypted(member.value.get())).map(|member| member.name()).collect()
}

/// The object with each encrypted value emptied, so that what was left in the clear is still judged.
pub fn without_ciphertext(json: &str) -> String {
    let is_ciphertext = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "+/=,:".contains(c));
    let mut pieces = json.split(PREFIX);
    let mut emptied = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("]\"") {
            // After a backslash the quote lies inside another string.
            Some((inside, rest)) if is_ciphertext(inside) && !emptied.ends_with('\\') => {
                emptied.extend(["\"\"", rest]);
            }
            _ => emptied.extend([PREFIX, piece]),
        }
    }
    emptied
}
