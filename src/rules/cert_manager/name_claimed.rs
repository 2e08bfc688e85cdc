//! The rule `name-claimed`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule { is_offline: true, ..Rule::new("name-claimed", DOCS) };

const DOCS: Docs = Docs {
    meaning: "Two namespaces ask one ClusterIssuer for the same DNS name.",
    why: "Each can pose as the other. Both get the finding, since no file says which is right.",
    fix: "Drop the name from one of them, and limit `dnsNames` under `certificates`.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [shop.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: blog}
spec:
  secretName: web
  dnsNames: [shop.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};
