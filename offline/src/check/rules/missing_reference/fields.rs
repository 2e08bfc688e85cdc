//! A Secret that is there, and lacks a field that a Pod, an issuer or an Ingress needs.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::resource::names::is_data_key;

use super::RULE;
use crate::check::prelude::*;
use crate::index::{Secret, data_keys};

const PAIR: [&str; 2] = ["tls.crt", "tls.key"];

pub fn check<'a>(index: &Index<'a>, out: &mut Findings<'a>) {
    let (mut known, mut reported) = (HashMap::new(), HashSet::new());
    let mut need = |user: &'a Object,
                    controller: &'a Object,
                    field: &FieldPath,
                    secret: &Secret<'a>,
                    key: &str| {
        // Only a Secret with keys or certificates counts. An empty one is still to be filled in.
        let Some(first) = secret.holders.first() else { return };
        let keys = known.entry(*first).or_insert_with(|| keys_of(index, secret));
        if keys.contains(key) || !is_data_key(key) || !reported.insert((&controller.place, *first)) {
            return;
        }
        let object = index.holder(*first).object;
        let fix = match key {
            "ca.crt" if secret.is_requested() => "an ACME issuer writes none, so take the CA from elsewhere",
            _ => "add it, or mend the reference",
        };
        let message = format_args!("{} has no field {}; {fix}", object.place.words(), Quoted(key));
        let about = About { name: Some(Quoted(key).to_string()), ..About::object(object.place.reference()) };
        out.add(user, RULE.finding(field.clone(), message).about(about)).related([object]);
    };

    // A template comes before the Pods that are made from it.
    let mut workloads: Vec<_> = index.consumers.workloads.iter().collect();
    workloads.sort_by_key(|workload| !workload.is_controller());
    for workload in workloads {
        for mount in workload.mounts.iter().filter(|mount| mount.kind == Kind::Secret && !mount.is_optional) {
            let Some(secret) = index.secret(workload.namespace(), &mount.name) else { continue };
            for key in &mount.keys {
                need(workload.object, workload.controller, &mount.field, secret, key);
            }
        }
    }
    for secret in index.secrets() {
        for (issuer, key) in secret.issuers.iter().flat_map(|issuer| PAIR.map(|key| (*issuer, key))) {
            need(issuer, issuer, &"spec.ca.secretName".into(), secret, key);
        }
    }
    // Some Gateway controllers take other names too.
    for server in index.consumers.servers.iter().filter(|server| server.object.kind == Some(Kind::Ingress)) {
        for (named, key) in server.secrets.iter().flat_map(|named| PAIR.map(|key| (named, key))) {
            if let Some(secret) = index.secret(&named.namespace, &named.name) {
                need(server.object, server.object, &named.field, secret, key);
            }
        }
    }
}

/// Those that it has, and those that cert-manager will write. Whether there is a `ca.crt` shows only
/// once a certificate has been issued.
fn keys_of(index: &Index, secret: &Secret) -> HashSet<String> {
    let objects = secret.holders.iter().map(|id| index.holder(*id).object);
    let mut keys: HashSet<_> = objects.flat_map(data_keys).collect();
    for issuance in index.issuances_of(secret) {
        let pending = index.chains_in(secret).is_empty().then_some(&"ca.crt");
        keys.extend(PAIR.iter().chain(&issuance.extra_keys).chain(pending).map(|key| (*key).to_owned()));
    }
    keys
}
