//! The rule `missing-field`.

use crate::resource::OwnCertificate;
use crate::resource::certificate::NEXT_PRIVATE_KEY;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::Listed)],
    ..Rule::new("missing-field", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A data key that the entry requires is absent.",
    why: "The program that needs it mounts the Secret unread, and fails only when it starts.",
    fix: "Add the key.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, requires: [ca.crt]}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(required) = case.entry().and_then(|entry| entry.requires.as_ref()) else { return };
    // cert-manager's first write holds the next key alone, and its temporary certificate has no CA.
    let is_next_key = case.labels.get(NEXT_PRIVATE_KEY) == Some("true")
        && matches!(&data.fields[..], [only] if &*only.name == "tls.key");
    let is_temporary = || {
        !case.classification.is_anchor()
            && data.own_certificates(false).iter().any(OwnCertificate::is_temporary)
    };
    for name in required.iter().filter(|name| data.field(name).is_none()) {
        if !(is_next_key || &**name == "ca.crt" && is_temporary()) {
            RULE.report(out, data.path(name), "is absent, and the entry requires it; add it");
        }
    }
}
