//! The rule `uninspectable`.

use super::exposure::keyless_holder;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[
        Check::secret(check).only_for(Writes::HandedOut),
        Check::config_map(check).needing(Needs::TrustBundles),
    ],
    ..Rule::new("uninspectable", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "An exposed Secret or a trust anchor holds something that cannot be opened.",
    why: "A key cannot be ruled out. [Keys and certificates](keys.md) says which formats are \
        opened.",
    fix: "Store the content unpacked, or as gzip.",
    example: Example::new(
        "exposed: [{labels: {shared: \"true\"}}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-ca, namespace: shop, labels: {shared: \"true\"}}
data: {backup.xz: /Td6WFoAAATm1rRGAAAAABzfRCEftvN9AQAAAAAEWVo=}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(holder) = keyless_holder(case) else { return };
    let mut report = |field: FieldPath, what: &str| {
        let message =
            format_args!("{holder} holds {what}, so a key cannot be ruled out; store the content unpacked");
        RULE.report(out, field, message);
    };
    for (at, what) in &data.contents().unopened {
        if let Some(field) = data.fields.get(*at) {
            report(field.into(), what);
        }
    }
    let annotations = &case.resource.meta.annotations;
    for (at, what) in &data.annotation_contents(annotations).unopened {
        report(FieldPath::annotation(annotations.at(*at).unwrap_or_default().0), what);
    }
}
