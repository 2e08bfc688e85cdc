//! The rule `committed-key`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule { is_offline: true, ..Rule::new("committed-key", DOCS) };

const DOCS: Docs = Docs {
    meaning: "With --repository, a private key lies unencrypted in a file.",
    why: "Everyone who can clone the repository has it, also after it is deleted.",
    fix: "Replace the key, and keep the new one encrypted or out of Git.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};
