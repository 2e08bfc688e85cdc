//! The rule `wrong-writer`.

use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::Listed)], ..Rule::new("wrong-writer", DOCS) };

const DOCS: Docs = Docs {
    meaning: "Someone outside the engine's writers sets the data.",
    why: "The owner will undo the change, or break on it. The rule is skipped where no user is \
        named or every value is empty.",
    fix: "Change it through the owner.",
    example: Example::new(
        "\
engines:
  - name: db
    writers: [\"system:serviceaccount:db:operator\"]
    secrets: [{match: {names: [db-tls]}, role: leaf}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    )
    .by("alice"),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(matched) = &case.classification.matched else { return };
    let writers = matched.writers();
    let is_foreign = !case.user.is_empty() && !writers.admits(case.user);
    if is_foreign && data.fields.iter().any(|field| !field.value.is_empty()) && !case.keeps_data() {
        let message = format_args!(
            "{} is not a writer of the engine {}; leave this Secret to {}",
            Quoted(case.user),
            Quoted(&matched.engine.name),
            Quoted(&writers.0.to_string())
        );
        RULE.report(out, "data", message);
    }
}
