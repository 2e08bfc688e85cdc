//! The rule `stale-certificate`.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::check::prelude::*;
use crate::index::{KeyId, TrustStore};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("stale-certificate", DOCS);

const DOCS: Docs = Docs {
    meaning: "A Certificate's Secret was not signed by the key that its CA issuer has now.",
    why: "cert-manager does not issue again when a CA changes, and whoever trusts only the new CA refuses \
        the old certificate. It is no finding while the two CAs have one root, or while the bundles hold both.",
    fix: "Issue it again, with `cmctl renew`.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: local, namespace: shop}
spec: {ca: {secretName: ca}}
---
apiVersion: v1
kind: Secret
metadata: {name: ca, namespace: shop}
stringData: {tls.crt: <other CA certificate>, tls.key: <other CA key>}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec: {secretName: web, dnsNames: [web.shop.svc], issuerRef: {name: local}}
---
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (index, mut verdicts) = (scene.index, HashMap::new());
    let mut by_key = HashMap::<KeyId, Vec<&TrustStore>>::new();
    for store in &index.trust_stores {
        for key in &store.keys {
            by_key.entry(*key).or_default().push(store);
        }
    }
    let trusted = |keys: &BTreeSet<KeyId>| -> BTreeSet<_> {
        keys.iter().copied().filter(|key| by_key.contains_key(key)).collect()
    };
    let mut reported = HashSet::new();
    for stale in index.stale_certificates(scene.now).iter().filter(|each| each.old.is_disjoint(&each.current))
    {
        let pair = (trusted(&stale.old), trusted(&stale.current));
        let is_rotating = *verdicts.entry(pair).or_insert_with_key(|(old, current)| {
            let mut stores = current.iter().filter_map(|key| by_key.get(key)).flatten();
            stores.clone().any(|store| store.trusts_any(old))
                && !stores.any(|store| is_in_use(index, store) && !store.trusts_any(old))
        });
        let (issuance, secret) = (stale.issuance, stale.chain.holder.object);
        let Some((_, field)) = &issuance.secret else { continue };
        if is_rotating || !reported.insert(&secret.place) {
            continue;
        }
        let authority = stale.authority.holder.object;
        let message = format_args!(
            "the certificate in {} was not signed by the key that {} has now, in {}; run `cmctl renew -n {} {}`",
            secret.place.words(),
            Quoted(&issuance.issuer),
            authority.place.words(),
            issuance.namespace(),
            Quoted(&issuance.name)
        );
        let about = About::pin(index.x509(stale.authority.certificate).pin());
        out.add_for_issuance(issuance, RULE.finding(field.clone(), message).about(about))
            .related([secret, authority]);
    }
}

/// A ConfigMap that nothing mounts may only be where the new root was put down.
fn is_in_use(index: &Index, store: &TrustStore) -> bool {
    store.is_complete
        && (store.bundle_name().is_some() || !index.consumers.mounts_of_object(store.object).is_empty())
}
