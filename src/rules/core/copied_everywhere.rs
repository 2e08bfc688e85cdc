//! The rule `copied-everywhere`.

use super::copies::{self, annotation};
use super::copy_targets::{patterns_fit_strangers, selector_fits_strangers};
use crate::contract::schema::OptIn;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[Check::of(&[Kind::Secret, Kind::Certificate], check)],
    ..Rule::new("copied-everywhere", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A key may be copied to every namespace.",
    why: "Anyone with a namespace gets it. A pattern counts as every namespace if it fits \
        unrelated sample names, and so does a selector that needs no label. A pattern that \
        cannot be evaluated is not cleared.",
    fix: "Name the namespaces, or require consent.",
    example: Example::new(
        "presets: [replicators]",
        "\
apiVersion: v1
kind: Secret
metadata:
  name: web
  namespace: shop
  annotations: {replicator.v1.mittwald.de/replicate-to: \".*\"}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let has_key = || case.resource.data().is_none_or(|data| !data.contents().keys.is_empty());
    for opt_in in copies::opt_ins(case).filter(|_| has_key()) {
        let message = match reaches_everywhere(case, opt_in) {
            Some(false) => continue,
            Some(true) => "lets every namespace have this private key; name the namespaces that need it",
            None => {
                "copies a private key by patterns that cannot be evaluated, so they may fit every namespace; use fewer and plainer regular expressions, parted by commas"
            }
        };
        RULE.report(out, copies::opt_in_field(case, opt_in), message);
    }
    Ok(())
}

/// Where a replicator has both a list and a selector, either is enough.
fn reaches_everywhere(case: &Case, opt_in: &OptIn) -> Option<bool> {
    let patterns = annotation(case, &opt_in.namespaces).unwrap_or_default().trim();
    let selector = annotation(case, &opt_in.selector).unwrap_or_default();
    if selector_fits_strangers(selector) {
        Some(true)
    } else if patterns.is_empty() {
        Some(copies::is_one_of(selector, &opt_in.selects_all))
    } else {
        patterns_fit_strangers(patterns, case.resource.budget)
    }
}
