//! The rule `lookup-failed`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule::new("lookup-failed", DOCS);

const DOCS: Docs = Docs {
    meaning: "A look-up that a rule needed failed.",
    why: "That rule went unchecked. An object that it needs may also not exist yet, such as the \
        `signedBy` CA or the role of a binding. While the settings leave `lookups` out, it never denies.",
    fix: "Check the policy's `contextAwareResources` and the policy server's RBAC, or create the \
        object first.",
    example: Example::new(
        "\
lookups: true
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, signedBy: db-ca}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

/// The host refused to read `what`.
pub fn report(out: &mut Findings, field: impl Into<FieldPath>, what: &str) {
    let fix = "check the policy's contextAwareResources and the policy server's RBAC";
    RULE.report(out, field, format_args!("could not read {what}; {fix}"));
}
