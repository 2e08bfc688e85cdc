//! `expired` for what admission does not look at: other Secrets, ConfigMaps, a `caBundle`, a kubeconfig.

use std::collections::HashSet;

use pki_contract::internals::contract::schema::Date;
use pki_contract::internals::rules::tls::{broken_chain, expired::RULE};

use super::ending;
use crate::check::prelude::*;

pub static CHECK: Check = Check { reports: &[&RULE], run };

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    let is_new = |object: &Object| !scene.admission_reports(object, &RULE, None);
    for bundle in ending::bundles(index, scene.now).iter().filter(|bundle| is_new(bundle.holder.object)) {
        let own = index.x509(bundle.last);
        let message = format_args!(
            "every certificate has expired, the last (\"{}\") on {}; {}",
            Quoted(&own.subject_label()),
            Date(own.not_after),
            bundle.fix()
        );
        let copies = bundle.store.copies.iter().skip(1).map(|id| index.holder(*id).object);
        out.add(
            bundle.holder.object,
            RULE.finding(bundle.field.clone(), message).about(About::pin(own.pin())),
        )
        .related(bundle.store.is_bundle().then_some(bundle.store.object))
        .related(copies);
    }
    let mut reported = HashSet::new();
    for (chain, path) in ending::chains(index, scene.now) {
        let (holder, has_expired) = (chain.holder, |id| index.x509(id).not_after < scene.now);
        let mut carried = holder.certificates.iter().filter(|held| path.contains(&held.certificate));
        let (field, id) = match carried.find(|held| has_expired(held.certificate)) {
            _ if has_expired(chain.certificate) => (chain.field, chain.certificate),
            Some(held) if !scene.admission_reports(holder.object, &broken_chain::RULE, None) => {
                (&held.field, held.certificate)
            }
            _ => continue,
        };
        // Copies come last.
        if !reported.insert(id) && holder.marks.is_copy || !is_new(holder.object) {
            continue;
        }
        let own = index.x509(id);
        let fix = match &holder.marks.upstream {
            Some(upstream) => format!("this is a copy, so renew {upstream}"),
            None => "renew it".into(),
        };
        let message = format_args!(
            "the certificate \"{}\" expired on {}; {fix}",
            Quoted(&own.subject_label()),
            Date(own.not_after)
        );
        out.add(holder.object, RULE.finding(field.clone(), message).about(About::pin(own.pin())));
    }
}
