//! The rule `name-claimed`.

use std::collections::HashMap;

use pki_contract::internals::resource::is_subdomain;

use super::rivals::Rivals;
use crate::check::prelude::*;
use crate::index::consumers::{SecretReference, Server};
use crate::index::{Backend, Issuance};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("name-claimed", DOCS);

const DOCS: Docs = Docs {
    meaning: "A namespace asks a ClusterIssuer for a DNS name that another namespace also asks it for, or serves.",
    why: "It can pose as the other. Where both ask, both get the finding, since no file says which is right.",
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
    let mut issuances: Vec<_> =
        index.issuances.iter().filter(|issuance| has_common_issuer(index, issuance)).collect();
    issuances.retain(|issuance| is_subdomain(issuance.namespace()));
    let mut servers = HashMap::<&str, Vec<(&Server, bool)>>::new();
    for server in index.consumers.servers.iter().filter(|server| index.knows_namespace(server.object)) {
        for (hosts, has_tls) in [(&server.hosts, true), (&server.routed, false)] {
            for host in hosts {
                servers.entry(&host.name).or_default().push((server, has_tls));
            }
        }
    }
    let mut claims = HashMap::<(&str, &str), Rivals>::new();
    for issuance in &issuances {
        for (name, _) in claimed_names(issuance) {
            claims.entry((&issuance.issuer, name)).or_default().add(issuance.object);
        }
    }
    for issuance in issuances {
        for (name, field) in claimed_names(issuance) {
            let rivals = claims.get(&(issuance.issuer.as_str(), name.as_str()));
            let served = || other_server(index, issuance, servers.get(name.as_str())?);
            let (name, issuer) = (Quoted(name), Quoted(&issuance.issuer));
            let (other, problem) = match rivals.and_then(|rivals| rivals.of(issuance.object)) {
                Some((other, others)) => {
                    (other, format!("{issuer} is also asked for \"{name}\" by {others}"))
                }
                None => {
                    let Some(other) = served() else { continue };
                    (other, format!("{issuer} is asked for \"{name}\", which {} serves", other.place.words()))
                }
            };
            let message = format_args!("{problem}; leave the name to one namespace");
            out.add_for_issuance(issuance, RULE.finding(field.clone(), message).about(About::name(&name)))
                .related([other]);
        }
    }
}

/// What serves the host in another namespace, and not with this very certificate or a copy of it. Ingresses
/// of several namespaces may share a host by path, and then only one of them has the certificate.
fn other_server<'a>(
    index: &Index,
    issuance: &Issuance,
    servers: &[(&Server<'a>, bool)],
) -> Option<&'a Object> {
    let is_own = |server: &Server| server.object.place.namespace == issuance.namespace();
    let serves_it_too = servers.iter().any(|(server, _)| is_own(server));
    let secret = index.secret_of(issuance);
    let keys = secret.map(|secret| index.keys_in(secret)).unwrap_or_default();
    let is_same = |named: &SecretReference| {
        let theirs = index.secret(&named.namespace, &named.name);
        let their_keys = theirs.map(|theirs| index.keys_in(theirs)).unwrap_or_default();
        // Where there is nothing to compare, a Secret of the same name may be a copy that is still to come.
        let is_unknown = their_keys.is_empty() && theirs.is_none_or(|theirs| !theirs.is_requested());
        their_keys.iter().any(|key| keys.contains(key))
            || secret
                .is_some_and(|own| own.name == named.name && (is_unknown || own.namespace == named.namespace))
    };
    if !index.knows_namespace(issuance.object)
        || servers.iter().any(|(each, _)| !is_own(each) && each.secrets.iter().any(is_same))
    {
        return None;
    }
    // A default certificate lies beside the ingress controller, and serves every Ingress that has none.
    let is_rival = |(server, has_tls): &&(&Server, bool)| {
        !is_own(server) && (*has_tls || !serves_it_too && !server.secrets.is_empty())
    };
    servers.iter().find(is_rival).map(|(server, _)| server.object)
}

/// External issuers name their cluster-wide kinds alike, as in `AWSPCAClusterIssuer`. A self-signed
/// certificate is trusted for nothing because of its issuer.
fn has_common_issuer(index: &Index, issuance: &Issuance) -> bool {
    let issuer = index.issuers.find(issuance.namespace(), &issuance.issuer);
    issuance.issuer.split_once('/').is_some_and(|(kind, _)| kind.contains("ClusterIssuer"))
        && issuer.is_none_or(|issuer| issuer.backend != Backend::SelfSigned)
}

/// A name of one label, such as `db` or `localhost`, means another host in each namespace.
fn claimed_names<'o>(issuance: &'o Issuance) -> impl Iterator<Item = &'o (String, FieldPath)> {
    let is_shared =
        |name: &str| name.contains('.') && !name.contains(['$', '<']) && name != "localhost.localdomain";
    issuance.dns_names.iter().filter(move |(name, _)| is_shared(name))
}
