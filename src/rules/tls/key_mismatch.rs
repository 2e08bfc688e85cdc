//! The rule `key-mismatch`.

use super::fields;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { default: Action::Deny, checks: &[Check::secret(check)], ..Rule::new("key-mismatch", DOCS) };

const DOCS: Docs = Docs {
    meaning: "The key does not belong to the first certificate.",
    why: "No handshake can succeed.",
    fix: "Write both from one issuance, with the leaf first.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <CA key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    for pair in fields::pairs(case, data) {
        let (Some((field, Ok(chain))), Some((key_field, Ok(key)))) = (pair.chain, pair.key) else { continue };
        let message = match fields::owner(chain, key, data) {
            Some(0) => continue,
            Some(at) => {
                format!("belongs to a later certificate (number {}) in {field}; put the leaf first", at + 1)
            }
            // The key's own certificate is damaged, which is `invalid-pem`.
            None if chain.skipped.is_some() => continue,
            None => format!(
                "does not belong to the first certificate in {field}; write the two from the same issuance"
            ),
        };
        RULE.report(out, key_field, message);
    }
}
