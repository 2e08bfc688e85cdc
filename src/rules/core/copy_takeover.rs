//! The rule `copy-takeover`.

use super::copies::{annotation, marks};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::Updates)],
    ..Rule::new("copy-takeover", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A foreign Secret becomes a managed copy, or a copy gets another source.",
    why: "Someone's data is overwritten.",
    fix: "Delete or rename the Secret first.",
    example: Example::new(
        "copies: [{match: {labels: {copy: \"true\"}}, neverAdopts: true}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop, labels: {copy: \"true\"}}
stringData: {password: theirs}",
    )
    .replacing(
        "\
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop}
stringData: {password: ours}",
    ),
};

fn check(case: &Case, _: &Data, out: &mut Findings) {
    let Some(old) = marks(case).next().and_then(|_| case.old_case()) else { return };
    for mark in marks(case) {
        let source = |case| annotation(case, &mark.source).filter(|source| !source.is_empty());
        let (before, after) = (source(&old), source(case));
        if mark.never_adopts && !marks(&old).any(|had| had == mark) {
            let message = "turns a Secret that someone else wrote into a managed copy; delete or rename that Secret first";
            RULE.report(out, "metadata", message);
        } else if let Some(key) =
            mark.source.as_ref().filter(|_| mark.first_source_wins && before.is_some() && before != after)
        {
            let message = "gives a copy another source, but the first source wins; delete the copy first, or choose another target name";
            RULE.report(out, FieldPath::annotation(key), message);
        }
    }
}
