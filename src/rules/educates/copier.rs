//! `copied-everywhere` for a SecretCopier.

use std::collections::HashSet;

use super::spec::{Reference, Rules};
use crate::resource::Resource;
use crate::rules::core::copied_everywhere;
use crate::rules::prelude::*;

pub static EXTENSION: Extension = Extension {
    reports: &[&copied_everywhere::RULE],
    check: Check::of(&[Kind::SecretCopier], check)
        .needing(Needs::Listed(Kind::SecretCopier))
        .widened_by(spreads_more),
};

/// The number and the source of each rule that copies to all namespaces unasked.
fn unbounded_rules(copier: &Resource) -> Result<Vec<(usize, String)>, Fault> {
    let spec: Rules = copier.read("spec")?;
    let rules = spec.rules.iter().enumerate();
    let unbounded = rules.filter(|(_, rule)| {
        rule.copy_authorization.shared_secret.is_none() && rule.target_namespaces.reaches_everywhere()
    });
    let source =
        |secret: &Reference| [&secret.namespace, "/", secret.name.as_deref().unwrap_or_default()].concat();
    Ok(unbounded.map(|(at, rule)| (at, source(&rule.source_secret))).collect())
}

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    for (at, source) in unbounded_rules(case.resource)? {
        let message = "copies a Secret into every namespace without consent; narrow targetNamespaces, or set copyAuthorization";
        let field = FieldPath::new("spec.rules").index(at).then("targetNamespaces");
        let about = || About::object(format_args!("Secret/{}", Quoted(&source)));
        copied_everywhere::RULE.report_about(out, field, &about, &message);
    }
    Ok(())
}

fn spreads_more(old: &Case, new: &Case) -> bool {
    let sources = |case: &Case| -> HashSet<String> {
        unbounded_rules(case.resource).into_iter().flatten().map(|(_, source)| source).collect()
    };
    !sources(new).is_subset(&sources(old))
}
