//! The rule `anchor-owner-ref`.

use super::copies;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::Listed)], ..Rule::new("anchor-owner-ref", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A trust anchor is owned by a Secret, or a managed copy has no owner.",
    why: "A platform finds an anchor's tenant through its owner. With the wrong owner, or none, it \
        is never shown to the tenant or never collected.",
    fix: "Let the application or its projection own it.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-trust]}, role: trust-anchor}]",
        "\
apiVersion: v1
kind: Secret
metadata:
  name: db-trust
  namespace: shop
  ownerReferences: [{apiVersion: v1, kind: Secret, name: db-ca}]
stringData: {ca.crt: <CA certificate>}",
    ),
};

fn check(case: &Case, _: &Data, out: &mut Findings) {
    if !case.classification.is_anchor() {
        return;
    }
    let owners = &case.resource.meta.owner_references;
    let message = if owners.iter().any(|owner| (&*owner.api_version, &*owner.kind) == ("v1", "Secret")) {
        "a trust anchor owned by a Secret is never shown to the tenant; let the application or its projection own it"
    } else if owners.is_empty() && copies::marks(case).any(|mark| mark.needs_owner) {
        "a managed copy with no owner is never shown and never collected; add an owner reference"
    } else {
        return;
    };
    RULE.report(out, "metadata.ownerReferences", message);
}
