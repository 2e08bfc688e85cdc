//! `secret-conflict`: two Certificates write one Secret, or one overwrites an issuer's CA.

use std::collections::HashMap;

use pki_contract::internals::rules::Findings;
use pki_contract::internals::rules::cert_manager::secret_conflict::RULE;

use super::ledger::Ledger;
use crate::Object;
use crate::survey::index::{Index, Order};

/// The first order for a Secret, and the first that conflicts with it.
type Writers<'o> = (&'o Order<'o>, Option<&'o Order<'o>>);

pub fn check(index: &Index, ledger: &mut Ledger) {
    let mut writers = HashMap::<(&str, &str), Writers>::new();
    for order in &index.orders {
        let Some((secret, _)) = &order.secret else { continue };
        let (first, second) = writers.entry((order.namespace(), secret)).or_insert((order, None));
        if second.is_none() && conflicts(first, order) {
            *second = Some(order);
        }
    }
    for order in &index.orders {
        let Some((secret, field)) = &order.secret else { continue };
        let mut out = Findings::default();
        if let Some((first, Some(second))) = writers.get(&(order.namespace(), secret.as_str())) {
            let other = &if conflicts(first, order) { first } else { second }.object.place;
            let (kind, name) = (&other.kind, &other.name);
            let message = format_args!(
                "{kind} {name} asks for another certificate in the same Secret; give each a Secret of its own"
            );
            RULE.report(&mut out, field.clone(), message);
        }
        if let Some(issuer) = overwritten_issuer(index, order, secret) {
            let (kind, name) = (&issuer.place.kind, &issuer.place.name);
            let message =
                format_args!("would overwrite the CA that {kind} {name} signs with; write another Secret");
            RULE.report(&mut out, field.clone(), message);
        }
        ledger.add_for_order(order, out);
    }
}

/// One object given twice is no conflict, nor are two Ingresses that ask for the same Certificate.
fn conflicts(one: &Order, other: &Order) -> bool {
    one.name != other.name || one.author != other.author && !one.asks_the_same_as(other)
}

/// A CA's Certificate is meant to fill an issuer's Secret, as long as another issuer signs it.
fn overwritten_issuer<'i>(index: &'i Index, order: &'i Order, secret: &str) -> Option<&'i Object> {
    let own = index.issuers.find(order.namespace(), &order.issuer);
    match own.filter(|own| index.issuers.secret_of(own) == Some((order.namespace(), secret))) {
        Some(own) => Some(own.object),
        None if order.is_ca => None,
        None => index.secret(order.namespace(), secret)?.issuers.first().copied(),
    }
}
