//! The rule `secret-conflict`.

use std::collections::HashMap;

use crate::check::prelude::*;
use crate::index::Issuance;

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("secret-conflict", DOCS);

const DOCS: Docs = Docs {
    meaning: "Two Certificates write one Secret, or a Certificate writes its own Issuer's CA Secret.",
    why: "They overwrite each other for ever, or a leaf replaces the CA.",
    fix: "Give each Certificate a `secretName` of its own.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [a.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: second, namespace: shop}
spec:
  secretName: web
  dnsNames: [b.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};

/// The first issuance for a Secret, and the first that conflicts with it.
type Writers<'o, 'a> = (&'o Issuance<'a>, Option<&'o Issuance<'a>>);

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    let mut writers = HashMap::<(&str, &str), Writers>::new();
    for issuance in &index.issuances {
        let Some((secret, _)) = &issuance.secret else { continue };
        let (first, second) = writers.entry((issuance.namespace(), secret)).or_insert((issuance, None));
        if second.is_none() && conflicts(first, issuance) {
            *second = Some(issuance);
        }
    }
    for issuance in &index.issuances {
        let Some((secret, field)) = &issuance.secret else { continue };
        let mut report = |other: &Object, message: String| {
            let finding = RULE.finding(field.clone(), message).about(About::object(other.place.reference()));
            out.add_for_issuance(issuance, finding).related([other]);
        };
        if let Some((first, Some(second))) = writers.get(&(issuance.namespace(), secret.as_str())) {
            let other = if conflicts(first, issuance) { first } else { second }.object;
            let (kind, name) = (&other.place.kind, &other.place.name);
            let message = format!(
                "{kind} {name} asks for another certificate in the same Secret; give each a Secret of its own"
            );
            report(other, message);
        }
        if let Some(issuer) = overwritten_issuer(index, issuance, secret) {
            let (kind, name) = (&issuer.place.kind, &issuer.place.name);
            let message =
                format!("would overwrite the CA that {kind} {name} signs with; write another Secret");
            report(issuer, message);
        }
    }
}

/// One object given twice is no conflict, nor are two Ingresses that ask for the same Certificate.
fn conflicts(one: &Issuance, other: &Issuance) -> bool {
    one.name != other.name || one.author != other.author && !one.asks_the_same_as(other)
}

/// A CA's Certificate is meant to fill an issuer's Secret, as long as another issuer signs it.
fn overwritten_issuer<'i>(index: &'i Index, issuance: &'i Issuance, secret: &str) -> Option<&'i Object> {
    let own = index.issuers.find(issuance.namespace(), &issuance.issuer);
    match own.filter(|own| index.issuers.secret_of(own) == Some((issuance.namespace(), secret))) {
        Some(own) => Some(own.object),
        None if issuance.is_ca => None,
        None => index.secret(issuance.namespace(), secret)?.issuers.first().copied(),
    }
}
