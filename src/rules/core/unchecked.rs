//! The rule `unchecked`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule::new("unchecked", DOCS);

const DOCS: Docs = Docs {
    meaning: "A term of the contract could not be tested.",
    why: "Silence would look like a pass. It happens when a signature has an unknown algorithm, or \
        a `ca` or `leaf` has data but neither a certificate nor a key.",
    fix: "Store PEM with a common algorithm, or give the entry the role `credentials`.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: ca}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {ca-cert.pem: hello}",
    ),
};
