//! The rule `key-reused`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule { is_offline: true, ..Rule::new("key-reused", DOCS) };

const DOCS: Docs = Docs {
    meaning: "One private key lies in two namespaces.",
    why: "Each namespace can pose as the other. A leaf's key that a known copier has marked as a \
        copy passes.",
    fix: "Issue a certificate for each namespace.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}
---
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: blog}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};
