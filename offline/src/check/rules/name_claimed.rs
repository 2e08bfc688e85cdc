//! The rule `name-claimed`.

use std::collections::HashMap;

use super::rivals::Rivals;
use crate::check::prelude::*;
use crate::index::{Backend, Order};

pub static CHECK: Check = Check { declares: &[&RULE], run };

pub static RULE: Rule = Rule::new("name-claimed", DOCS);

const DOCS: Docs = Docs {
    meaning: "Two namespaces ask one ClusterIssuer for the same DNS name.",
    why: "Each can pose as the other. Both get the finding, since no file says which is right.",
    fix: "Drop the name from one of them, and limit `dnsNames` under `certificates`.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [shop.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: blog}
spec:
  secretName: web
  dnsNames: [shop.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    let orders: Vec<_> = index.orders.iter().filter(|order| has_common_issuer(index, order)).collect();
    let mut claims = HashMap::<(&str, &str), Rivals>::new();
    for order in &orders {
        for (name, _) in claimed_names(order) {
            claims.entry((&order.issuer, name)).or_default().add(order.object);
        }
    }
    for order in orders {
        for (name, field) in claimed_names(order) {
            let rivals = claims.get(&(order.issuer.as_str(), name.as_str()));
            let Some((other, others)) = rivals.and_then(|rivals| rivals.of(order.object)) else { continue };
            let (name, issuer) = (Quoted(name), Quoted(&order.issuer));
            let message = format_args!(
                "{issuer} is also asked for \"{name}\" by {others}; leave the name to one namespace"
            );
            out.add_for_order(order, RULE.finding(field.clone(), message).about(About::name(&name)))
                .related([other]);
        }
    }
}

/// External issuers name their cluster-wide kinds alike, as in `AWSPCAClusterIssuer`. A self-signed
/// certificate is trusted for nothing because of its issuer.
fn has_common_issuer(index: &Index, order: &Order) -> bool {
    let issuer = index.issuers.find(order.namespace(), &order.issuer);
    order.issuer.split_once('/').is_some_and(|(kind, _)| kind.contains("ClusterIssuer"))
        && issuer.is_none_or(|issuer| issuer.backend != Backend::SelfSigned)
}

/// A name of one label, such as `db` or `localhost`, means another host in each namespace.
fn claimed_names<'o>(order: &'o Order) -> impl Iterator<Item = &'o (String, FieldPath)> {
    order.dns_names.iter().filter(|(name, _)| name.contains('.') && name != "localhost.localdomain")
}
