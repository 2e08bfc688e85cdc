//! The only mutation: quarantine, stamps, and the labels that describe an object.

use crate::contract::schema::{Action, Date, Stamp};
use crate::contract::{Contract, LABEL_PREFIX};
use crate::resource::certificate::{CERTIFICATE_NAME, NEXT_PRIVATE_KEY};
use crate::resource::{Data, HELM_RELEASE, Kind, Material, Pairs};
use crate::rules::core::ca_source;
use crate::rules::{Case, Finding, Rule, registry};

/// Changes the labels, and returns a warning for each finding that was quarantined.
pub fn update<'a>(contract: &'a Contract, case: &Case, labels: &mut Pairs<'a>) -> Vec<Finding> {
    let resource = case.resource;
    let mut quarantined = Vec::new();
    match resource.kind {
        Kind::Secret => {
            labels.remove_prefixed(LABEL_PREFIX);
            let is_labelled = resource.secret_type() != Some(HELM_RELEASE);
            let mut is_stamped = false;
            // A Secret that is hidden may become sound enough for a stamp, and a later rule may go by the stamp.
            for rule in registry::RULES.iter().filter(|rule| rule.quarantine.is_some()) {
                let findings = quarantine(contract, case, rule, labels);
                if is_labelled && !(is_stamped && findings.is_empty()) {
                    stamp(contract, case, labels);
                    is_stamped = true;
                }
                quarantined.extend(findings);
            }
            if is_labelled {
                describe(case, labels);
            }
        }
        // ingress-shim resets the labels of its Certificates, and would do so for ever.
        Kind::Certificate if !resource.meta.owner_references.iter().any(|owner| *owner.controller) => {
            labels.remove_prefixed(LABEL_PREFIX);
            describe(case, labels);
        }
        _ => {}
    }
    quarantined
}

fn quarantine(contract: &Contract, case: &Case, rule: &Rule, labels: &mut Pairs) -> Vec<Finding> {
    let is_excepted = || {
        contract.exception(rule.name, case.namespace(), &case.resource.meta.name, case.clock.now()).is_some()
    };
    let Some(hide) =
        rule.quarantine.filter(|_| rule.action(contract) == Action::Quarantine && !is_excepted())
    else {
        return Vec::new();
    };
    let before = labels.clone();
    let case = case.with_labels(&before);
    let mut findings = registry::check(&case, &|other| other.name == rule.name);
    let Some(changes) = findings.first().and_then(|_| hide(&case)) else { return Vec::new() };
    for (key, value) in changes {
        labels.set(key.to_owned(), value.to_owned());
    }
    for finding in &mut findings {
        finding.message.insert_str(0, "quarantined: ");
    }
    findings
}

fn stamp<'a>(contract: &'a Contract, case: &Case, labels: &mut Pairs<'a>) {
    let mut waiting: Vec<&Stamp> = contract.all(case.namespace(), |terms| &terms.stamps).collect();
    let mut settled: Vec<&str> = Vec::new();
    // One stamp may make another match, and a second pass must find nothing left to do.
    while !waiting.is_empty() {
        let current = case.with_labels(labels);
        let Some(at) = waiting.iter().position(|stamp| current.fits(&stamp.scope)) else { return };
        let stamp = waiting.remove(at);
        let mut stamped = labels.clone();
        // Of two stamps that set one label, the first keeps it.
        for (key, value) in stamp.labels.0.iter().filter(|(key, _)| !settled.contains(&&**key)) {
            stamped.set(&**key, &**value);
        }
        if stamped == *labels || is_sound(case, &stamped) {
            settled.extend(stamp.labels.0.iter().map(|(key, _)| &**key));
            *labels = stamped;
        }
    }
}

/// A stamp may be what exposes a Secret, so it is tried out with no action, exception or leniency to excuse a finding.
fn is_sound(case: &Case, stamped: &Pairs) -> bool {
    let case = Case { recheck_signer: true, ..case.with_labels(stamped) };
    registry::check(&case, &|rule| rule.default == Action::Deny || rule.name == ca_source::RULE.name)
        .is_empty()
}

fn describe(case: &Case, labels: &mut Pairs) {
    let case = case.with_labels(labels);
    let engine = case.classification.matched.as_ref().map(|matched| matched.engine);
    let data = case.resource.data();
    let values = [
        ("pki-contract/material", data.and_then(|_| material(&case)).map(|material| material.word().into())),
        ("pki-contract/expires", data.and_then(expiry).map(|time| format!("{:#}", Date(time)))),
        ("pki-contract/owner", owner(&case).map(String::from)),
        ("pki-contract/tier", engine.and_then(|engine| engine.tier).map(|tier| tier.word().into())),
        ("pki-contract/role", case.role().map(|role| role.word().into())),
    ];
    for (key, value) in values {
        if let Some(value) = value {
            labels.set(key, value);
        }
    }
}

pub fn owner<'a>(case: &Case<'a>) -> Option<&'a str> {
    let target = case.target();
    let is_cert_managers =
        target.annotations.get(CERTIFICATE_NAME).or(target.labels.get(NEXT_PRIVATE_KEY)).is_some();
    let listed = case.classification.matched.as_ref().and_then(|matched| matched.engine.owner.as_deref());
    listed.or(is_cert_managers.then_some("cert-manager"))
}

pub fn material(case: &Case) -> Option<Material> {
    case.target().material(case.classification.derived().is_listed_ca)
}

/// An annotation may hold a certificate from before the last renewal, so only the data counts.
pub fn expiry(data: &Data) -> Option<i64> {
    let first_own = data.pairs().map(|(_, found)| found.certificate.not_after).min();
    first_own.or_else(|| data.contents().certificates.iter().map(|found| found.certificate.not_after).max())
}
