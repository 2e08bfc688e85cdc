//! The rule `outlives-issuer`.

use std::collections::BTreeMap;

use pki_contract::internals::contract::schema::Date;
use rayon::prelude::*;

use crate::check::prelude::*;
use crate::index::{CertificateId, Issuance};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("outlives-issuer", DOCS);

const DOCS: Docs = Docs {
    meaning: "A CA in a certificate's chain expires before cert-manager will renew that certificate.",
    why: "cert-manager goes by the certificate's own dates alone, so clients refuse the chain from that day \
        until the renewal.",
    fix: "Renew the CA, and then issue the certificate again. A shorter `duration` keeps it from coming back.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec: {secretName: web, dnsNames: [web.shop.svc], issuerRef: {name: local}}
---
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>, ca.crt: <expiring CA certificate>}",
    ),
};

/// A certificate that outlives a CA.
struct Late<'i, 'a> {
    issuance: &'i Issuance<'a>,
    secret: &'a Object,
    renewal: i64,
}

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (index, mut by_authority) = (scene.index, BTreeMap::<_, Vec<_>>::new());
    let now = scene.now;
    let late: Vec<_> = index.issuances.par_iter().filter_map(|issuance| late(index, issuance, now)).collect();
    for (authority, late) in late {
        by_authority.entry(authority).or_default().push(late);
    }
    for (authority, all) in by_authority {
        let (own, Some(first)) = (index.x509(authority), all.first()) else { continue };
        let (name, end) = (own.subject_label(), Date(own.not_after));
        let finding = |field: &FieldPath, message: String| {
            RULE.finding(field.clone(), message).about(About::pin(own.pin())).dated(own.not_after)
        };
        let home = index.home_of(authority);
        // Until the CA is renewed, issuing again mends nothing.
        if let Some(home) = home.as_ref().filter(|home| !index.renewer(home.holder).renews()) {
            let more = if all.len() > 1 {
                format!(", and before it renews {} more", all.len() - 1)
            } else {
                String::new()
            };
            let message = format!(
                "the CA \"{}\" expires on {end}, before cert-manager renews {} on {}{more}; renew the CA, and then \
                 issue what it signed again",
                Quoted(&name),
                first.issuance.object.place.words(),
                Date(first.renewal)
            );
            out.add(home.holder.object, finding(home.field, message))
                .related(all.iter().flat_map(|late| [late.issuance.object, late.secret]));
            continue;
        }
        for Late { issuance, secret, renewal } in all {
            let Some((_, field)) = &issuance.secret else { continue };
            let message = format!(
                "the CA \"{}\" in its chain expires on {end}, and cert-manager renews it only on {}; issue it again \
                 once the CA is renewed, and shorten its duration",
                Quoted(&name),
                Date(renewal)
            );
            out.add_for_issuance(issuance, finding(field, message))
                .related([secret])
                .related(home.as_ref().map(|home| home.holder.object));
        }
    }
}

/// A CA that has expired already is no forecast: `expired` and `broken-chain` report it.
fn late<'i, 'a>(
    index: &'i Index<'a>,
    issuance: &'i Issuance<'a>,
    now: i64,
) -> Option<(CertificateId, Late<'i, 'a>)> {
    index.chains_in(index.secret_of(issuance)?).iter().find_map(|chain| {
        let own = index.x509(chain.certificate);
        let renewal = issuance.renewal.time(own.not_before, own.not_after)?;
        let first = index.path(chain).into_iter().min_by_key(|id| index.x509(*id).not_after)?;
        // A CA that the Secret does not carry may be renewed under the same key with no harm.
        let is_carried = chain.holder.certificates.iter().any(|held| held.certificate == first);
        let lives_on = || {
            index.home_of(first).is_some_and(|home| {
                let issuances = index.issuances_of_holder(home.holder);
                issuances.iter().any(|issuance| issuance.renewal.keeps_key && !issuance.renewal.is_disabled)
            })
        };
        let is_late = (now..renewal).contains(&index.x509(first).not_after) && (is_carried || !lives_on());
        is_late.then_some((first, Late { issuance, secret: chain.holder.object, renewal }))
    })
}
