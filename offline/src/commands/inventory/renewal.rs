//! Who renews what an object holds, as far as the input tells.

use pki_contract::internals::resource::Kind;

use crate::index::{Holder, Index};
use crate::input::json::Map;

pub const CERT_MANAGER: &str = "cert-manager";
/// Annotations by which cert-manager's CA injector keeps a `caBundle` up to date.
const INJECTIONS: [&str; 2] = ["cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret"];

/// Empty if nothing says so.
pub fn renewer(index: &Index, holder: &Holder) -> String {
    let marks = &holder.marks;
    let secret = index.secret(holder.namespace(), holder.name()).filter(|_| holder.is_secret());
    let has_certificates = index.manifests.has_kind(Kind::Certificate.group(), Kind::Certificate.name());
    if secret.is_some_and(|secret| secret.order.is_some()) {
        CERT_MANAGER.into()
    } else if marks.is_copy {
        "its-source".into()
    } else if marks.is_cert_managers {
        // cert-manager leaves the Secret behind when its Certificate is deleted.
        if has_certificates { "nobody" } else { CERT_MANAGER }.into()
    } else if marks.is_an_operators && !marks.owner.is_empty() {
        marks.owner.clone()
    } else if let Some(owner) = &marks.owner_reference {
        owner.clone()
    } else if !holder.is_secret() && is_injected(holder) {
        CERT_MANAGER.into()
    } else {
        String::new()
    }
}

fn is_injected(holder: &Holder) -> bool {
    let annotations = Map::parse(&holder.object.json).unwrap_or_default().map("metadata").map("annotations");
    INJECTIONS.iter().any(|name| annotations.has(name))
}
