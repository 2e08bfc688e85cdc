//! Every rule, and running those that a write concerns.

use super::case::Case;
use super::findings::{Finding, Findings};
use super::rule::{Check, Extension, Rule};
use super::{cert_manager, change, core, cozystack, custody, educates, flux, karmada, tls};
use crate::contract::Contract;
use crate::contract::schema::Action;
use crate::resource::Kind;

/// In the order in which findings are shown.
pub static RULES: &[&Rule] = &[
    &core::exposed_key::RULE,
    &core::uninspectable::RULE,
    &core::anchor_shape::RULE,
    &core::anchor_owner_ref::RULE,
    &core::ca_source::RULE,
    &core::granted_key::RULE,
    &core::granted_all::RULE,
    &cozystack::stale_exposure::RULE,
    &custody::key_away::RULE,
    &custody::stale_pin::RULE,
    &custody::key_mounted::RULE,
    &custody::key_reach::RULE,
    &tls::invalid_pem::RULE,
    &tls::key_mismatch::RULE,
    &tls::unusable_certificate::RULE,
    &tls::broken_chain::RULE,
    &tls::expired::RULE,
    &tls::not_yet_valid::RULE,
    &tls::renewal_due::RULE,
    &tls::weak_crypto::RULE,
    &core::missing_field::RULE,
    &core::wrong_role::RULE,
    &core::wrong_usage::RULE,
    &core::wrong_lifetime::RULE,
    &tls::wrong_signer::RULE,
    &cert_manager::wrong_minter::RULE,
    &core::wrong_writer::RULE,
    &cert_manager::wrong_tier::RULE,
    &cert_manager::certificate_limit::RULE,
    &cert_manager::request_limit::RULE,
    &cert_manager::renewal_loop::RULE,
    &change::ca_replaced::RULE,
    &core::copy_takeover::RULE,
    &educates::copy_unauthorized::RULE,
    &core::ca_key_copied::RULE,
    &core::copied_everywhere::RULE,
    &flux::wildcard_namespace::RULE,
    &flux::cross_namespace::RULE,
    &core::inline_key::RULE,
    // These come after all that read the new object, so that the old one gets only what is left of the budget.
    &change::ca_lost::RULE,
    &change::trust_dropped::RULE,
    &change::lossy_renewal::RULE,
    &core::unchecked::RULE,
    &core::lookup_failed::RULE,
    &core::malformed::RULE,
];

pub static EXTENSIONS: &[&Extension] = &[
    &cozystack::grants::EXTENSION,
    &cozystack::projection::EXTENSION,
    &educates::copier::EXTENSION,
    &karmada::inline_data::EXTENSION,
    &karmada::etcd_secret::EXTENSION,
];

/// Labels that belong to a platform, and which the settings may not stamp.
pub static RESERVED_LABELS: &[&str] = &[cozystack::lineage::TENANT_RESOURCE, cozystack::lineage::MANAGED];

pub fn find(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

/// What the settings may name: these rules, and those of the offline crate, which `make generated` lists.
pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    RULES.iter().map(|rule| rule.name).chain(include_str!("offline-rules.txt").lines())
}

pub fn checks() -> impl Iterator<Item = &'static Check> {
    RULES.iter().flat_map(|rule| rule.checks).chain(EXTENSIONS.iter().map(|extension| &extension.check))
}

/// Whether any rule of this contract looks at the kind.
pub fn judges(contract: &Contract, kind: Kind, namespace: &str) -> bool {
    checks().any(|check| check.is_for(contract, kind, namespace))
}

/// The findings of the wanted rules, in the order of `RULES`.
pub fn check(case: &Case, wanted: &dyn Fn(&Rule) -> bool) -> Vec<Finding> {
    let (mut out, mut faults) = (Findings::default(), case.resource.faults.clone());
    let mut run = |check: &Check| {
        // Two rules that read one field meet the same fault.
        if let Err(fault) = check.run(case, &mut out)
            && !faults.contains(&fault)
        {
            faults.push(fault);
        }
    };
    let is_of_kind = |check: &Check| check.kinds.contains(&case.resource.kind);
    // All rules draw on one budget, so those that deny go first.
    for denies in [true, false] {
        for rule in RULES.iter().filter(|rule| (rule.default == Action::Deny) == denies) {
            rule.checks.iter().filter(|check| is_of_kind(check) && wanted(rule)).for_each(&mut run);
        }
    }
    for Extension { reports, check } in EXTENSIONS {
        if is_of_kind(check) && reports.iter().any(|rule| wanted(rule)) {
            run(check);
        }
    }
    let mut findings = out.into_list();
    if findings.is_empty() && faults.is_empty() {
        return findings;
    }
    findings.extend(faults.into_iter().map(core::malformed::finding));
    findings.retain(|finding| find(finding.rule).is_some_and(wanted));
    in_order(findings)
}

/// In the order of `RULES`, and within a rule as given.
pub fn in_order(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut ordered = Vec::with_capacity(findings.len());
    for rule in RULES {
        ordered.extend(findings.extract_if(.., |finding| finding.rule == rule.name));
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_belongs_to_one_rule() {
        assert_eq!(names().collect::<std::collections::BTreeSet<_>>().len(), names().count());
    }

    #[test]
    fn a_kind_is_judged_only_where_the_contract_has_a_use_for_it() {
        let judged = |settings: &str, namespace: &str| -> Vec<Kind> {
            let contract = crate::rules::settings::load(settings).unwrap();
            Kind::ALL.iter().copied().filter(|kind| judges(&contract, *kind, namespace)).collect()
        };
        assert_eq!(judged(r#"{"presets": []}"#, "a"), [Kind::Secret, Kind::ConfigMap, Kind::Certificate]);
        let flux = r#"{"presets": [{"name": "flux", "namespaces": ["a"]}]}"#;
        assert!(judged(flux, "a").contains(&Kind::Alert) && !judged(flux, "b").contains(&Kind::Alert));
    }
}
