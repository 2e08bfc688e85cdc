//! An object's kind, name and namespace. A typo can put a secret value into any of them, so what
//! Kubernetes would refuse is never kept for a message.

use pki_contract::internals::resource::{Kind, is_subdomain};

use super::placeholder;

pub const INVALID_NAME: &str = "(invalid name)";
pub const INVALID_NAMESPACE: &str = "(invalid namespace)";

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// Why the API server would refuse a kind that is not in the core's table. Taking it for another
/// project's kind would look like a clean result.
pub fn kind_problem(api_version: Option<&str>, kind: &str) -> Option<&'static str> {
    let known = Kind::NAMES.iter().chain(&["AdmissionReview"]).find(|known| known.eq_ignore_ascii_case(kind));
    let Some(api_version) = api_version else {
        return known.map(|_| "has an object with no apiVersion; add it");
    };
    let is_word = kind.len() <= 63 && kind.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !is_word || known.is_some_and(|known| *known != kind) {
        return Some("has an object with a misspelt kind; mind its case and any stray character");
    }
    match (group_of(api_version), kind) {
        ("", "Status") => Some("is the API server's answer in place of objects; did the request fail?"),
        ("meta.k8s.io", _) => Some("has a table or metadata in place of whole objects; use `-o yaml`"),
        // Ingresses and workloads once lived there.
        ("extensions", _) => None,
        // Another project's kind of the same name has a dot in its group.
        (group, _) if known.is_some() && !group.contains('.') => {
            Some("has an object whose apiVersion is not its kind's; mend it")
        }
        _ => None,
    }
}

pub fn name(group: &str, name: String) -> String {
    let is_valid = match group {
        // These take nearly any name, such as `system:auth-delegator`.
        "rbac.authorization.k8s.io" | "certificates.k8s.io" => {
            name.len() <= 253 && !name.contains(['/', '%'])
        }
        // The APIService of the core group is `v1.`.
        "apiregistration.k8s.io" => is_subdomain(name.trim_end_matches('.')),
        _ => is_subdomain(&placeholder::filled(&name)),
    };
    if is_valid { name } else { INVALID_NAME.into() }
}

/// `generateName`, to which the API server adds five characters.
pub fn name_prefix(group: &str, prefix: String) -> String {
    let whole = format!("{prefix}x");
    if name(group, whole.clone()) == whole { prefix } else { INVALID_NAME.into() }
}

pub fn namespace(namespace: String) -> String {
    let filled = placeholder::filled(&namespace);
    let is_label = is_subdomain(&filled) && filled.len() <= 63 && !filled.contains('.');
    if is_label { namespace } else { INVALID_NAMESPACE.into() }
}
