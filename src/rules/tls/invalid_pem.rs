//! The rule `invalid-pem`.

use std::cell::LazyCell;

use super::fields::{self, Pair};
use crate::material::load::UNKNOWN_ALGORITHM;
use crate::rules::core::unchecked;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::ListedOrTls)],
    ..Rule::new("invalid-pem", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "Go's TLS stack could not load a certificate or key field.",
    why: "Kubernetes stores it, and the server fails at its next start. In a trust anchor, every \
        block must be a whole certificate.",
    fix: "The message names the cause and the cure.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf key>, tls.key: <leaf certificate>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    for (field, survey) in fields::anchors(case, data) {
        if let Err(cause) = survey {
            RULE.report(out, field, cause);
        }
    }
    let is_as_stored = LazyCell::new(|| fields::is_as_stored(case));
    for Pair { chain, key } in fields::pairs(case, data) {
        if let Some((field, Err(cause))) = chain {
            RULE.report(out, field, cause);
        }
        match key {
            Some((field, Err(UNKNOWN_ALGORITHM))) => unchecked::RULE.report(out, field, UNKNOWN_ALGORITHM),
            Some((field, Err(cause))) => RULE.report(out, field, cause),
            _ => {}
        }
        // Go passed over a damaged leaf and took the next certificate for it.
        if let (Some((field, Ok(chain))), Some((_, Ok(key)))) = (chain, key)
            && let Some(cause) = chain.skipped
            && fields::owner(data, *is_as_stored, key, &chain.all).is_none()
        {
            RULE.report(out, field, cause);
        }
    }
}
