//! The rule `wrong-minter`.

use crate::contract::schema::Minter;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { default: Action::Deny, checks: &[Check::certificate(check)], ..Rule::new("wrong-minter", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A Certificate would write a Secret that an operator mints.",
    why: "The two would overwrite each other.",
    fix: "Choose another `secretName`.",
    example: Example::new(
        "\
engines:
  - name: db
    mintedBy: operator
    secrets: [{match: {names: [db-tls]}, role: leaf}]",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: db-tls
  dnsNames: [db.shop.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};

fn check(case: &Case, _: &CertificateSpec, out: &mut Findings) {
    let engine = case.classification.matched.as_ref().map(|matched| matched.engine);
    if let Some(engine) = engine.filter(|engine| engine.minted_by == Some(Minter::Operator)) {
        let minter = Quoted(engine.owner.as_ref().unwrap_or(&engine.name));
        let message = format_args!(
            "{minter} mints this Secret itself, and the two would overwrite each other; choose another name"
        );
        RULE.report(out, "spec.secretName", message);
    }
}
