//! The only mutation: quarantine, stamps, and the labels that describe an object.

use crate::contract::schema::{Action, Role, Rule};
use crate::contract::{Contract, LABEL_PREFIX, Standing};
use crate::resource::certificate::{CERTIFICATE_NAME, NEXT_PRIVATE_KEY};
use crate::resource::{Kind, Pairs, Resource, Secret, Subject, lineage};
use crate::rules::{self, Case, Date, Finding, RuleSet};

const HELM_RELEASE: &str = "helm.sh/release.v1";

/// Changes the labels, and returns a warning for each finding that was quarantined.
pub fn update<'a>(contract: &'a Contract, case: &Case, labels: &mut Pairs<'a>) -> Vec<Finding> {
    let resource = case.resource;
    let mut quarantined = Vec::new();
    match resource.kind {
        Kind::Secret => {
            labels.remove_prefixed(LABEL_PREFIX);
            let is_labelled = case.subject().secret_type != Some(HELM_RELEASE);
            quarantined = quarantine(contract, case, Rule::ExposedKey, labels);
            // A definition may select by a stamp, and a Secret that is hidden may then be sound enough for one.
            if is_labelled {
                stamp(contract, case, labels);
            }
            let stale = quarantine(contract, case, Rule::StaleExposure, labels);
            if is_labelled {
                if !stale.is_empty() {
                    stamp(contract, case, labels);
                }
                describe(case, labels);
            }
            quarantined.extend(stale);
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

fn quarantine<'a>(contract: &'a Contract, case: &Case, rule: Rule, labels: &mut Pairs<'a>) -> Vec<Finding> {
    let case = Case { labels, ..*case };
    let subject = case.subject();
    if contract.action(rule) != Action::Quarantine
        || contract.exception(rule, subject.namespace, subject.name, case.now).is_some()
    {
        return Vec::new();
    }
    let mut findings = rules::check(&case, RuleSet::of(&[rule]));
    if findings.is_empty() {
        return findings;
    }
    let mut hidden = labels.clone();
    if rule == Rule::StaleExposure {
        hidden.set(lineage::TENANT_RESOURCE, "false");
    } else {
        let known = case.standing().known();
        let items =
            contract.all(subject.namespace, |terms| &terms.exposed).filter(|item| item.fits(&subject, known));
        items.flat_map(|item| item.labels.0.iter()).for_each(|(key, _)| hidden.set(key, "false"));
        if (Case { labels: &hidden, ..case }).standing().must_be_keyless() {
            return Vec::new();
        }
    }
    *labels = hidden;
    findings.iter_mut().for_each(|finding| finding.message.insert_str(0, "quarantined: "));
    findings
}

/// A stamp may be what exposes a Secret, so each is tried out first, with no action, exception or
/// leniency to excuse a finding.
fn stamp<'a>(contract: &'a Contract, case: &Case, labels: &mut Pairs<'a>) {
    let mut waiting: Vec<_> = contract.all(case.subject().namespace, |terms| &terms.stamps).collect();
    let mut settled: Vec<&str> = Vec::new();
    // One stamp may make another match, and a second pass must find nothing left to do.
    while !waiting.is_empty() {
        let now = Case { labels, ..*case };
        let (subject, known) = (now.subject(), now.standing().known());
        let Some(at) = waiting.iter().position(|stamp| stamp.scope.fits(&subject, known)) else { return };
        let stamp = waiting.remove(at);
        let mut stamped = labels.clone();
        // Of two stamps that set one label, the first keeps it.
        stamp
            .labels
            .0
            .iter()
            .filter(|(key, _)| !settled.contains(&&**key))
            .for_each(|(key, value)| stamped.set(key, &**value));
        let unsound = || {
            let rules =
                RuleSet::matching(|rule| rule == Rule::CaSource || rule.default_action() == Action::Deny);
            !rules::check(&Case { labels: &stamped, recheck_signer: true, ..*case }, rules).is_empty()
        };
        if stamped == *labels || !unsound() {
            settled.extend(stamp.labels.0.iter().map(|(key, _)| &**key));
            *labels = stamped;
        }
    }
}

fn describe(case: &Case, labels: &mut Pairs) {
    let case = Case { labels, ..*case };
    let (subject, standing) = (case.subject(), case.standing());
    let engine = standing.listing.as_ref().map(|listing| listing.engine);
    let secret = case.resource.data();
    let values = [
        (
            "pki-contract/material",
            secret.and_then(|secret| material(case.resource, secret, &standing)).map(String::from),
        ),
        ("pki-contract/expires", secret.and_then(expiry).map(|time| format!("{:#}", Date(time)))),
        ("pki-contract/owner", owner(&subject, &standing).map(String::from)),
        ("pki-contract/tier", engine.and_then(|engine| engine.tier).map(|tier| tier.word().into())),
        ("pki-contract/role", standing.known().role.map(|role| role.word().into())),
    ];
    for (key, value) in values {
        value.into_iter().for_each(|value| labels.set(key, value));
    }
}

pub fn owner<'a>(subject: &Subject, standing: &Standing<'a>) -> Option<&'a str> {
    let is_cert_managers =
        subject.annotations.get(CERTIFICATE_NAME).or(subject.labels.get(NEXT_PRIVATE_KEY)).is_some();
    let listed = standing.listing.as_ref().and_then(|listing| listing.engine.owner.as_deref());
    listed.or(is_cert_managers.then_some("cert-manager"))
}

pub fn material(resource: &Resource, secret: &Secret, standing: &Standing) -> Option<&'static str> {
    let contents = secret.contents();
    if !contents.keys.is_empty() {
        let is_ca = standing.known().role == Some(Role::Ca) || secret.ca_key(|found| found.is_ca).is_some();
        Some(if is_ca { "ca-key" } else { "private-key" })
    } else if !secret.annotation_contents(&resource.meta.annotations).keys.is_empty() {
        Some("private-key")
    } else {
        (!contents.certificates.is_empty()).then_some("certificates")
    }
}

/// An annotation may hold a certificate from before the last renewal, so only the data counts.
pub fn expiry(secret: &Secret) -> Option<i64> {
    let first_own =
        secret.certificates_with_key(|_| true).iter().map(|(_, certificate)| certificate.not_after).min();
    first_own.or_else(|| secret.contents().certificates.iter().map(|certificate| certificate.not_after).max())
}
