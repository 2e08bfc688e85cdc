//! The rule `secret-conflict`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule { is_offline: true, ..Rule::new("secret-conflict", DOCS) };

const DOCS: Docs = Docs {
    meaning: "Two Certificates write one Secret, or a Certificate writes its own Issuer's CA Secret.",
    why: "They overwrite each other for ever, or a leaf replaces the CA.",
    fix: "Give each Certificate a `secretName` of its own.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [a.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: second, namespace: shop}
spec:
  secretName: web
  dnsNames: [b.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};
