//! The rule `unsafe-rotation`.

use std::collections::{BTreeSet, HashMap};

use pki_contract::internals::contract::schema::Date;

use crate::check::prelude::*;
use crate::index::{Backend, DAY, Issuance, Secret};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("unsafe-rotation", DOCS);

const DOCS: Docs = Docs {
    meaning: "Within a year cert-manager will give a root a new key, and several Certificates or a Bundle rely on it.",
    why: "The certificates below it are renewed one by one, so for weeks some do not trust the others. A Bundle \
        that reads the root's own Secret drops the old root at once. Since cert-manager 1.18 a new key is the default.",
    fix: "Set `privateKey.rotationPolicy: Never`, and change the key by the plan that `impact` gives.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: self}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: root, namespace: cert-manager}
spec: {secretName: root, isCA: true, commonName: root, issuerRef: {kind: ClusterIssuer, name: self}}
---
apiVersion: trust.cert-manager.io/v1alpha1
kind: Bundle
metadata: {name: roots}
spec:
  sources: [{secret: {name: root, key: tls.crt}}]
  target: {configMap: {key: ca.crt}}",
    ),
};

const YEAR: i64 = 365 * DAY;
/// A root, an intermediate or two, and a leaf. The limit ends a cycle.
const DEEPEST: usize = 4;

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    let mut below = HashMap::<_, Vec<&Issuance>>::new();
    for issuance in index.issuances.iter().filter(|issuance| issuance.secret.is_some()) {
        let signers = std::iter::successors(index.signing_secret(issuance), |secret| {
            index.signing_secret(index.issuances_of(secret).first()?)
        });
        for signer in signers.take(DEEPEST) {
            below.entry((&signer.namespace, &signer.name)).or_default().push(issuance);
        }
    }
    for issuance in index.issuances.iter().filter(|issuance| issuance.is_ca && !issuance.renewal.keeps_key) {
        let Some(secret) = index.secret_of(issuance) else { continue };
        let own = index.chains_in(secret).first().map(|chain| index.x509(chain.certificate));
        let is_root = match index.issuers.find(issuance.namespace(), &issuance.issuer) {
            Some(issuer) => issuer.backend == Backend::SelfSigned,
            None => own.is_some_and(|own| own.is_self_issued()),
        };
        let date = own.and_then(|own| issuance.renewal.time(own.not_before, own.not_after));
        let when = match (date, issuance.renewal.interval()) {
            _ if !is_root => continue,
            (Some(date), _) if date < scene.now + YEAR => format!("on {}", Date(date)),
            (None, Some(interval)) if interval < YEAR => {
                format!("{} days after it is issued", interval / DAY)
            }
            _ => continue,
        };
        let signed = below.get(&(&secret.namespace, &secret.name)).map_or(&[][..], Vec::as_slice);
        let certificates = signed
            .iter()
            .map(|issuance| (issuance.namespace(), &issuance.name))
            .collect::<BTreeSet<_>>()
            .len();
        let bundle = reading_bundle(index, secret);
        let relying = match bundle {
            Some(bundle) => format!("{} will drop the old root at once", bundle.place.words()),
            None if certificates >= 2 => {
                format!("the {certificates} Certificates below it will not all follow at once")
            }
            None => continue,
        };
        let message = format_args!(
            "cert-manager gives this root a new key {when}, and {relying}; set it to Never, and change the key by \
             the plan that `impact` gives"
        );
        let finding = RULE.finding("spec.privateKey.rotationPolicy", message);
        let finding = if let Some(date) = date { finding.dated(date) } else { finding };
        out.add_for_issuance(issuance, finding)
            .related(secret.object)
            .related(bundle)
            .related(signed.iter().map(|issuance| issuance.object));
    }
}

/// A Bundle that has the root from its live Secret alone. Linkerd's guide, for one, adds a copy as a second source.
fn reading_bundle<'a>(index: &Index<'a>, secret: &Secret) -> Option<&'a Object> {
    let keys: BTreeSet<_> = index.keys_in(secret).into_iter().collect();
    // Bundles come first among the stores, in their own order.
    let mut bundles = index.consumers.bundles.iter().zip(&index.trust_stores);
    let reading = bundles.find(|(bundle, store)| {
        if secret.holders.is_empty() {
            let is_named = |source: &crate::index::consumers::BundleSource| {
                source.kind == Kind::Secret && *source.name == *secret.name
            };
            return matches!(bundle.sources.as_slice(), [only] if is_named(only));
        }
        let has_root = |id| keys.contains(&index.certificate(id).key);
        let mut with_root =
            store.pools.iter().filter(|(_, pool)| pool.certificates.iter().copied().any(has_root)).peekable();
        store.is_complete
            && with_root.peek().is_some()
            && with_root.all(|(holder, _)| secret.holders.contains(holder))
    });
    reading.map(|(bundle, _)| bundle.object)
}
