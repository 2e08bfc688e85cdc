//! `name-claimed`: two namespaces ask one ClusterIssuer for the same DNS name.

use std::collections::HashMap;

use pki_contract::internals::resource::{FieldPath, Quoted};
use pki_contract::internals::rules::Findings;
use pki_contract::internals::rules::cert_manager::name_claimed;

use super::ledger::Ledger;
use super::rivals::Rivals;
use crate::survey::index::{Backend, Index, Order};

pub fn check(index: &Index, ledger: &mut Ledger) {
    let orders: Vec<_> = index.orders.iter().filter(|order| has_common_issuer(index, order)).collect();
    let mut claims = HashMap::<(&str, &str), Rivals>::new();
    for order in &orders {
        for (name, _) in claimed_names(order) {
            claims.entry((&order.issuer, name)).or_default().add(order.object);
        }
    }
    for order in orders {
        let mut out = Findings::default();
        for (name, field) in claimed_names(order) {
            let rivals = claims.get(&(order.issuer.as_str(), name.as_str()));
            let Some(others) = rivals.and_then(|rivals| rivals.of(order.object)) else { continue };
            let (name, issuer) = (Quoted(name), Quoted(&order.issuer));
            let message = format_args!(
                "{issuer} is also asked for \"{name}\" by {others}; leave the name to one namespace"
            );
            name_claimed::RULE.report(&mut out, field.clone(), message);
        }
        ledger.add_for_order(order, out);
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
