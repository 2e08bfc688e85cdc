//! Holds the Secret that a Karmada resource names to its entry, since the operator mounts it unread.

use super::spec::{self, EXTERNAL};
use crate::contract::{Classification, MatchedEntry};
use crate::resource::{Freshness, Lookup, Miss, QuotedName};
use crate::rules::case::confirmed;
use crate::rules::core::{self, lookup_failed};
use crate::rules::findings::Finding;
use crate::rules::prelude::*;
use crate::rules::tls;

const SECRET: Lookup = Lookup::of(Kind::Secret);

pub static EXTENSION: Extension = Extension {
    reports: &[
        &core::missing_field::RULE,
        &core::wrong_role::RULE,
        &core::wrong_usage::RULE,
        &core::wrong_lifetime::RULE,
        &core::unchecked::RULE,
        &tls::wrong_signer::RULE,
        &tls::invalid_pem::RULE,
        &tls::key_mismatch::RULE,
        &tls::unusable_certificate::RULE,
        &tls::broken_chain::RULE,
        &tls::expired::RULE,
        &tls::not_yet_valid::RULE,
        &tls::renewal_due::RULE,
        &tls::weak_crypto::RULE,
    ],
    check: spec::check(check).looking_up(&[SECRET]).only_with_lookups(),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let Some(name) = spec::external_etcd(case)?.map(|etcd| etcd.secret_ref.0.name) else { return Ok(()) };
    let field = || FieldPath::new(EXTERNAL).then("secretRef");
    let fine = |answer: &Result<Vec<Finding>, Miss>| {
        answer.as_ref().map_or_else(|miss| *miss != Miss::Failed, Vec::is_empty)
    };
    match confirmed(fine, |freshness| judge_secret(case, &name, freshness)) {
        Ok(findings) => {
            for inner in findings {
                let message = format!("in Secret {}, {}: {}", QuotedName(&name), inner.field, inner.message);
                out.push(Finding { field: field(), message, ..inner });
            }
        }
        Err(Miss::Failed) => lookup_failed::report(out, field(), "the Secret"),
        Err(Miss::NotFound | Miss::Unknown) => {}
    }
    Ok(())
}

/// The operator mounts the Secret from the resource's own namespace, whatever `secretRef.namespace` says.
fn judge_secret(case: &Case, name: &str, freshness: Freshness) -> Result<Vec<Finding>, Miss> {
    let json = case.get(&SECRET, case.namespace(), name, freshness)?;
    let secret = case.parse(&SECRET, &json)?;
    let case = Case::new(case.context(), &secret);
    let matched = case.contract.engines(case.namespace()).find_map(|(source, engine)| {
        let entry = engine
            .secrets
            .iter()
            .find(|entry| entry.referenced_by.as_deref() == Some(Kind::Karmada.name()))?;
        Some(MatchedEntry::new(source, engine, entry, &case.target(), false))
    });
    let case = Case { classification: Classification { matched, exposure: Vec::new() }, ..case };
    let mut found = Findings::default();
    for check in EXTENSION.reports.iter().flat_map(|rule| rule.checks) {
        check.run(&case, &mut found).map_err(|_| Miss::Failed)?;
    }
    Ok(found.into_list())
}
