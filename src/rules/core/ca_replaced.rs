//! The rule `ca-replaced`.

use std::collections::HashSet;

use crate::resource::Resource;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::Listed)],
    ..Rule::new("ca-replaced", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A create-once CA gets another key.",
    why: "Everything that it signed stops verifying.",
    fix: "If that is meant, empty the Secret, then fill it.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: ca, createOnce: true}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <other CA certificate>, tls.key: <other CA key>}",
    )
    .replacing(
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <CA certificate>, tls.key: <CA key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    if case.entry().and_then(|entry| entry.create_once) != Some(true) {
        return;
    }
    let Some(old) = case.old().and_then(Resource::data).filter(|old| !old.has_same_data(data)) else {
        return;
    };
    // The new object is searched first, so that the old one cannot use up its budget.
    let keys = &data.contents().keys;
    let before: HashSet<_> =
        old.contents().keys.iter().filter_map(|key| Some(key.parsed.as_ref()?.fingerprint())).collect();
    let other =
        keys.iter().find(|key| key.parsed.as_ref().is_some_and(|key| !before.contains(key.fingerprint())));
    if let Some(field) = other.filter(|_| !before.is_empty()).and_then(|key| data.fields.get(key.value)) {
        let message = "replaces the key of a CA that is created once, which orphans all it signed; if that is meant, empty the Secret first";
        RULE.report(out, field, message);
    }
}
