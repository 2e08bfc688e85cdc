//! A `caBundle` against the certificate behind its Service.

use std::collections::{HashMap, HashSet};

use super::{RULE, Reported, Trust, trust};
use crate::check::prelude::*;
use crate::index::consumers::Webhook;
use crate::index::{CertificateId, last_key};

/// The `caBundle` as it is, or else as the injector will fill it in.
pub fn trusted_by(index: &Index, webhook: &Webhook) -> Vec<CertificateId> {
    let source = webhook.injection.as_ref().and_then(|injection| index.injected_secret(injection));
    let Some(source) = source.filter(|_| webhook.ca_bundle.is_empty()) else {
        return webhook.ca_bundle.clone();
    };
    let held = source.holders.iter().flat_map(|id| &index.holder(*id).certificates);
    held.filter(|held| last_key(&held.field) == "ca.crt").map(|held| held.certificate).collect()
}

pub fn check<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>, reported: &mut Reported<'a>) {
    let (index, mut unseen) = (scene.index, HashSet::new());
    for (webhooks, candidates) in index.served_webhooks() {
        let chains: Vec<_> = candidates.named.iter().flat_map(|secret| index.chains_in(secret)).collect();
        let is_all_issued = candidates.named.iter().all(|secret| !index.chains_in(secret).is_empty());
        let (mut verdicts, mut done) = (HashMap::new(), HashSet::new());
        for webhook in webhooks {
            let (object, trusted) = (webhook.object, trusted_by(index, webhook));
            let verdict =
                verdicts.entry(trusted).or_insert_with_key(|trusted| trust(scene, &chains, trusted));
            let (Some(service), Some(chain), true) = (&webhook.service, chains.first(), is_all_issued) else {
                unseen.insert(&object.place);
                continue;
            };
            // In a file, an empty caBundle is still to be filled in.
            let stays_empty = webhook.has_empty_ca_bundle && webhook.is_stored;
            let served = format!("the certificate of {service} in {}", chain.holder.object.place.words());
            let problem = match verdict {
                _ if stays_empty => format!("is empty, so the API server cannot verify {served}"),
                Trust::Refused(why) => format!("does not verify {served}: {why}"),
                Trust::Verified => {
                    out.count_as_checked(object);
                    continue;
                }
                Trust::Unknown => {
                    unseen.insert(&object.place);
                    continue;
                }
            };
            let fix = match &webhook.injection {
                Some(from) => format!(
                    "check that {} names that certificate's CA, and that the CA injector runs",
                    from.annotation
                ),
                None => "put that certificate's CA here".into(),
            };
            if done.insert(&object.place) {
                reported.insert(&object.place);
                let finding = RULE.finding(webhook.ca_bundle_field(), format_args!("{problem}; {fix}"));
                out.add(object, finding.about(About::name(service.host()))).related([chain.holder.object]);
            }
        }
    }
    let is_unseen = |server: &&crate::index::consumers::Server| {
        let mut secrets = server.secrets.iter().map(|named| index.secret(&named.namespace, &named.name));
        let is_known = |secret| !index.chains_in(secret).is_empty() || !index.issuances_of(secret).is_empty();
        server.has_other_certificates || !secrets.all(|secret| secret.is_some_and(is_known))
    };
    unseen.extend(index.consumers.servers.iter().filter(is_unseen).map(|server| &server.object.place));
    let message = format!(
        "{} could not be checked, since the certificate that each serves or trusts is not in the input",
        crate::count(unseen.len(), "consumer")
    );
    out.not_checked("consumers", unseen.len(), message);
}
