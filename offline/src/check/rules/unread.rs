//! `unchecked` for what the joins need and cannot have: an object that is not what its kind says, or a kind
//! that the account may not list.

use std::collections::HashSet;

use pki_contract::internals::rules::core::{malformed, unchecked};

use crate::Place;
use crate::check::prelude::*;

pub static CHECK: Check = Check { reports: &[], run };

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    for (object, fault) in index.issuers.faults.iter().chain(&index.consumers.faults) {
        if ![&unchecked::RULE, &malformed::RULE]
            .iter()
            .any(|rule| scene.admission_reports(object, rule, None))
        {
            out.add(object, unchecked::RULE.finding(fault.field.clone(), fault.problem));
        }
    }
    let broken =
        index.consumers.webhooks.iter().filter(|each| each.has_broken_ca_bundle && each.injection.is_none());
    let mut reported = HashSet::new();
    for webhook in broken.filter(|webhook| reported.insert(&webhook.object.place)) {
        let message =
            "is not the base64 of certificates in PEM, so what it trusts is unknown; encode the CA once";
        out.add(webhook.object, unchecked::RULE.finding(webhook.ca_bundle_field(), message));
    }
    for unlisted in &index.manifests.unlisted {
        let (kind, name) = (unlisted.kind.to_string(), unlisted.plural.clone());
        let message = format!(
            "the account may not list {name}, so what depends on them is unchecked; add this rule to its ClusterRole: {}",
            unlisted.rbac_rule()
        );
        let place = Place { kind, namespace: String::new(), name, file: unlisted.source.clone(), line: 0 };
        out.add_to_file(place, unchecked::RULE.finding("object", message));
    }
}
