//! The rule `expiring`.

use std::collections::HashSet;

use pki_contract::internals::contract::schema::Date;
use pki_contract::internals::material::Certificate;
use pki_contract::internals::rules::Finding;
use pki_contract::internals::rules::tls::renewal_due;

use super::ending;
use crate::check::prelude::*;
use crate::index::{Chain, DAY, Renewer, Upstream};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("expiring", DOCS);

const DOCS: Docs = Docs {
    meaning: "A certificate in use has under 30 days left and nothing is known to renew it, or its renewal is overdue.",
    why: "Clients refuse it from that day. A bundle ends with the last of its certificates.",
    fix: "Renew it, or find out why its controller has not. List a controller of your own under `renewers`.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: ConfigMap
metadata: {name: roots, namespace: shop}
data: {ca.crt: <expiring CA certificate>}",
    ),
};

const NOTICE: i64 = 30 * DAY;

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (index, now, mut reported) = (scene.index, scene.now, HashSet::new());
    let is_ending = |own: &Certificate| (now..now + NOTICE).contains(&own.not_after);
    for bundle in ending::bundles(index, now + NOTICE) {
        let own = index.x509(bundle.last);
        // Knative throws its CA's key away, and renews the CA together with the certificate beside it.
        let mut beside = index.certificate(bundle.last).holders.iter().map(|id| index.holder(*id));
        let is_renewed = is_short_lived(own)
            || beside.any(|holder| holder.marks.renewer.is_some())
            || match &bundle.store.upstream {
                Some(upstream) => matches!(upstream, Upstream::Injection(_) | Upstream::Original(_)),
                None => index.renewer(bundle.holder).renews(),
            };
        // Where the CA's own Secret is in the input, that is the place to renew it.
        if is_ending(own) && index.home_of(bundle.last).is_none() && (!is_renewed || is_nearly_over(own, now))
        {
            reported.insert(bundle.last);
            let finding = finding(
                bundle.field,
                own,
                &format!(", and nothing else here lasts longer; {}", bundle.fix()),
            );
            out.add(bundle.holder.object, finding)
                .related(bundle.store.is_bundle().then_some(bundle.store.object));
        }
    }
    let served = index.consumers.servers.iter().flat_map(|server| &server.secrets);
    let served: HashSet<_> = served.map(|named| (&*named.namespace, &*named.name)).collect();
    for (chain, path) in ending::chains(index, now + NOTICE) {
        let (holder, own) = (chain.holder, index.x509(chain.certificate));
        if own.not_after < now {
            continue;
        }
        let (renewer, is_new) = (index.renewer(holder), !reported.contains(&chain.certificate));
        let (id, rest) = if renewer.renews() {
            let Some(rest) = overdue(index, &chain, &renewer, now) else { continue };
            (chain.certificate, rest)
        } else {
            let above = path.into_iter().filter(|id| !reported.contains(id) && index.home_of(*id).is_none());
            let all = std::iter::once(chain.certificate).chain(above).filter(|id| is_ending(index.x509(*id)));
            let Some(id) = all.min_by_key(|id| index.x509(*id).not_after) else { continue };
            let is_routine = is_short_lived(index.x509(id)) && !is_nearly_over(index.x509(id), now);
            // cert-manager leaves the Secret behind when its Certificate is deleted.
            let is_left_over = holder.marks.is_cert_managers
                && index.issuances_of_holder(holder).is_empty()
                && index.has_all(Kind::Pod)
                && !own.is_ca()
                && !served.contains(&(holder.namespace(), holder.name()))
                && index.consumers.mounts_of_object(holder.object).is_empty();
            if is_left_over || is_routine && renewer == Renewer::Unknown {
                continue;
            }
            let who = if renewer == Renewer::Nobody {
                "no Certificate renews it"
            } else {
                "nothing is known to renew it"
            };
            (id, format!(", and {who}; renew it"))
        };
        reported.insert(id);
        // Copies come last.
        if (is_new || !holder.marks.is_copy)
            && !scene.admission_reports(holder.object, &renewal_due::RULE, None)
        {
            let finding = finding(chain.field, index.x509(id), &rest);
            let finding = if renewer == Renewer::Unknown { finding.uncertain() } else { finding };
            out.add(holder.object, finding)
                .related(index.issuances_of_holder(holder).iter().map(|issuance| issuance.object));
        }
    }
}

fn finding(field: &FieldPath, own: &Certificate, rest: &str) -> Finding {
    let (name, end) = (own.subject_label(), Date(own.not_after));
    let message = match name.as_str() {
        "" => format!("the certificate expires on {end}{rest}"),
        name => format!("the certificate \"{}\" expires on {end}{rest}", Quoted(name)),
    };
    RULE.finding(field.clone(), message).about(About::pin(own.pin())).dated(own.not_after)
}

/// The rest of the message, if the renewer should have acted by now.
fn overdue(index: &Index, chain: &Chain, renewer: &Renewer, now: i64) -> Option<String> {
    let (own, issuances) = (index.x509(chain.certificate), index.issuances_of_holder(chain.holder));
    match issuances.iter().filter_map(|issuance| issuance.renewal.time(own.not_before, own.not_after)).max() {
        // An ACME order takes a while.
        Some(due) => (now > due + DAY.min((own.not_after - due) / 4)).then(|| {
            format!(
                ", and cert-manager was due to renew it on {}; see why with `cmctl status certificate`",
                Date(due)
            )
        }),
        None => is_nearly_over(own, now).then(|| match renewer {
            Renewer::Source => {
                ", and no renewed one has been copied here; check its source and the copier".into()
            }
            _ => format!(", and {} has not renewed it; check that controller", Quoted(&renewer.to_string())),
        }),
    }
}

/// Later than any controller waits. CloudNativePG, among the last, renews with 7 of 90 days left.
fn is_nearly_over(own: &Certificate, now: i64) -> bool {
    own.not_after - now < (5 * DAY).min((own.not_after - own.not_before) / 20)
}

/// Nobody issues a certificate for a day by hand.
fn is_short_lived(own: &Certificate) -> bool {
    own.not_after - own.not_before <= DAY + DAY / 24
}
