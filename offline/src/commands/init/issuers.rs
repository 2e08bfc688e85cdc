//! What `init` writes for cert-manager's issuers: limits for the CAs, and an edge engine for the public ones.

use std::collections::{BTreeMap, BTreeSet};

use pki_contract::internals::contract::schema::{EntryRole, Settings};
use pki_contract::internals::resource::{Kind, is_subdomain};
use serde::Serialize;

use super::known::Known;
use crate::index::{Backend, Index, Issuer};

/// Past this many, an Issuer that is public wherever it is found is taken to be public everywhere.
const MOST_NAMESPACES: usize = 8;

/// What other namespaces may ask of the ClusterIssuers that sign with a CA.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// `ClusterIssuer/NAME`. With none there is no limit.
    pub issuers: BTreeSet<String>,
    /// The namespace of their CAs, where the limits do not hold.
    pub home: String,
    /// The namespaces that could pass for a top-level domain.
    pub known_namespaces: BTreeSet<String>,
    /// The namespaces in which a preset expects a CA that cert-manager may issue.
    pub add_on_namespaces: BTreeSet<String>,
    /// The Secrets of those CAs.
    pub add_on_secrets: BTreeSet<String>,
    /// The user name of cert-manager, if the settings do not trust its requests.
    pub requester: Option<String>,
}

impl Limits {
    /// For the ClusterIssuers that no limit in the settings' own `certificates` names.
    pub(super) fn lacked(index: &Index) -> Self {
        let own: Vec<_> = index.contract.settings.certificates.iter().collect();
        let names =
            index.issuers.unlimited(&own).map(|issuer| &issuer.place.name).filter(|name| is_subdomain(name));
        let mut limits = Self {
            issuers: names.map(|name| format!("ClusterIssuer/{name}")).collect(),
            home: index.issuers.cluster_namespace.clone(),
            ..Self::default()
        };
        if limits.issuers.is_empty() {
            return limits;
        }
        limits.known_namespaces = Self::domain_like_namespaces(index);
        // Were a namespace that is not there let off, whoever made it first would get a CA.
        let present = namespaces(index);
        // A preset's own items only: a namespace does not earn a CA by having a Secret of a mesh's name.
        for source in index.contract.sources("").filter(|source| source.preset.is_some()) {
            for item in source.terms.custody.iter() {
                let mut names =
                    item.names.included().filter(|name| is_supplied_ca(source.terms, name)).peekable();
                let homes =
                    item.namespaces.included().filter(|name| present.contains(name) && **name != limits.home);
                let homes: Vec<_> = homes.map(String::from).collect();
                if !homes.is_empty() && names.peek().is_some() {
                    limits.add_on_namespaces.extend(homes);
                    limits.add_on_secrets.extend(names.map(String::from));
                }
            }
        }
        limits.requester =
            index.issuers.controller_user().filter(|user| !index.contract.is_trusted_requester(user, ""));
        limits
    }

    /// A name with a digit or a dash is no top-level domain, and the limit knows that by itself.
    pub(super) fn domain_like_namespaces(index: &Index) -> BTreeSet<String> {
        let is_word = |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase());
        namespaces(index).into_iter().filter(is_word).map(String::from).collect()
    }
}

fn namespaces<'a>(index: &Index<'a>) -> BTreeSet<&'a str> {
    let places = index.manifests.objects.iter().map(|object| (object.kind, &object.place));
    places
        .map(|(kind, place)| if kind == Some(Kind::Namespace) { &*place.name } else { &*place.namespace })
        .collect()
}

/// The preset has the Secret for a CA's, and leaves it open who writes it.
fn is_supplied_ca(terms: &Settings, name: &str) -> bool {
    let engines = terms.engines.iter().filter(|engine| !engine.writers.is_given());
    let mut entries = engines.flat_map(|engine| engine.secrets.iter());
    entries
        .any(|entry| entry.role == EntryRole::Ca && entry.writers.is_none() && entry.scope.names.admits(name))
}

/// An ACME issuer of a public CA.
#[derive(Serialize)]
pub struct PublicIssuer {
    /// `Kind/name`.
    pub issuer: String,
    /// Where that name is a public CA's. Empty for everywhere.
    pub namespaces: BTreeSet<String>,
}

impl PublicIssuer {
    /// Those that no edge engine claims.
    pub(super) fn lacked(known: &Known, index: &Index) -> Vec<Self> {
        let mut by_name = BTreeMap::<String, Vec<&Issuer>>::new();
        for issuer in index.issuers.all().filter(|issuer| is_subdomain(&issuer.object.place.name)) {
            let place = &issuer.object.place;
            by_name.entry(format!("{}/{}", place.kind, place.name)).or_default().push(issuer);
        }
        let mut lacked = Vec::new();
        for (name, issuers) in by_name {
            let is_claimed = |namespace: &str| {
                index.contract.edge_entries(namespace).any(|(engine, entry)| {
                    [&engine.scope, &entry.scope].iter().all(|scope| {
                        scope.issuers.admits_issuer(&name)
                            && (namespace.is_empty() || scope.namespaces.admits(namespace))
                    })
                })
            };
            let (public, private): (Vec<&Issuer>, Vec<_>) =
                issuers.iter().partition(|each| is_public(known, each));
            let private: BTreeSet<_> = private.iter().map(|issuer| &issuer.object.place.namespace).collect();
            let mut namespaces: BTreeSet<_> =
                public.iter().map(|each| each.object.place.namespace.clone()).collect();
            namespaces.retain(|namespace| {
                (namespace.is_empty() || is_subdomain(namespace))
                    && !private.contains(namespace)
                    && !is_claimed(namespace)
            });
            if namespaces.is_empty() {
                continue;
            }
            if namespaces.contains("") || private.is_empty() && namespaces.len() > MOST_NAMESPACES {
                namespaces.clear();
            }
            lacked.push(Self { issuer: name, namespaces });
        }
        lacked
    }
}

fn is_public(known: &Known, issuer: &Issuer) -> bool {
    let Backend::Acme(server) = &issuer.backend else { return false };
    let host =
        server.strip_prefix("https://").and_then(|rest| rest.split(['/', ':']).next()).unwrap_or_default();
    let host = format!(".{}", host.to_ascii_lowercase());
    known.public_acme.iter().any(|domain| host.ends_with(&format!(".{domain}")))
}
