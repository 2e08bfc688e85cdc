//! The rule `key-mismatch`.

use super::fields::{self, Pair};
use crate::material::Certificate;
use crate::material::load::UNKNOWN_ALGORITHM;
use crate::material::scan::FoundKey;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::ListedOrTls)],
    ..Rule::new("key-mismatch", DOCS)
};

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
    let pairs = fields::pairs(case, data);
    check_by_content(case, data, &pairs, out);
    let is_as_stored = fields::is_as_stored(case);
    for pair in pairs {
        let (Some((field, Ok(chain))), Some((key_field, key))) = (pair.chain, pair.key) else { continue };
        let owner = match key {
            Ok(key) => fields::owner(data, is_as_stored, key, &chain.all),
            Err(UNKNOWN_ALGORITHM) => chain.all.iter().position(Certificate::has_unknown_key),
            Err(_) => continue,
        };
        let message = match owner {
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

/// Without names to go by, a mismatch is certain only if the Secret's one key fits none of its certificates.
fn check_by_content(case: &Case, data: &Data, pairs: &[Pair], out: &mut Findings) {
    let is_settled = |pair: &Pair| pair.is_invalid() || pair.chain.is_some() && pair.key.is_some();
    if !fields::is_ca_or_leaf(case) || pairs.iter().any(is_settled) {
        return;
    }
    let contents = data.contents();
    let [FoundKey { value, parsed: Some(key), .. }] = contents.keys.as_slice() else { return };
    let (Some(key_field), own) = (data.fields.get(*value), case.certificates_under_terms(data)) else {
        return;
    };
    let Some(own) = own.first().filter(|own| !own.field.is_in_slot() || !key_field.is_in_slot()) else {
        return;
    };
    let certificates = contents.certificates.iter().map(|found| &found.certificate);
    let owner = fields::owner(data, fields::is_as_stored(case), key, certificates);
    if owner.is_none() && contents.unopened.is_empty() {
        let message = format_args!(
            "does not belong to the certificate in {}; write the two from the same issuance",
            own.field
        );
        RULE.report(out, key_field, message);
    }
}
