//! The rule `anchor-shape`.

use crate::resource::OPAQUE;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::Listed)],
    ..Rule::new("anchor-shape", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A trust anchor is not an Opaque Secret with CA certificates in ca.crt.",
    why: "Tenants rely on one shape, and any other field may one day hold a key. Self-issued \
        certificates and the entry's `extraKeys` pass.",
    fix: "Move the rest to another Secret.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-trust]}, role: trust-anchor}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-trust, namespace: shop}
stringData: {ca.crt: <CA certificate>, password: hunter2}",
    ),
};

const CA_FIELD: &str = "ca.crt";

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(entry) = case.entry().filter(|_| case.classification.is_anchor()) else { return };
    if case.resource.secret_type() != Some(OPAQUE) {
        RULE.report(out, "type", "a trust anchor is Opaque; create it with that type");
    }
    if data.field(CA_FIELD).is_none_or(|field| field.value.is_empty()) {
        RULE.report(
            out,
            data.path(CA_FIELD),
            "is absent or empty in a trust anchor; put the CA certificate here",
        );
    }
    for field in &data.fields {
        let is_extra = entry.extra_keys.as_ref().is_some_and(|extra| extra.admits(&field.name));
        if &*field.name != CA_FIELD && !is_extra {
            RULE.report(out, field, "does not belong in this trust anchor; move it to another Secret");
        }
    }
    for field in data.slots().iter().filter_map(|slot| slot.certificate) {
        if let Some(at) = data.anchor(field).and_then(|survey| survey.ok()?.first_leaf) {
            let number = at + 1;
            let message = format_args!(
                "certificate {number} is a leaf, which anchors nothing; put its CA here instead"
            );
            RULE.report(out, field, message);
        }
    }
}
