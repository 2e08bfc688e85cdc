//! Where a Secret stands in the contract: its entry, and what exposes it.

use std::borrow::Cow;

use super::matching::Known;
use super::schema::{Engine, Entry, Match, Role, Settings, Tier};
use super::{Contract, Source};
use crate::resource::Subject;

/// An entry, with the overrides that match the subject applied.
pub struct Listing<'a> {
    pub engine: &'a Engine,
    pub entry: Cow<'a, Entry>,
}

impl<'a> Listing<'a> {
    pub fn new(
        source: Source<'a>,
        engine: &'a Engine,
        entry: &'a Entry,
        subject: &Subject,
        exposed: bool,
    ) -> Self {
        let known = Known { role: Some(entry.role), exposed };
        let mut entry = Cow::Borrowed(entry);
        for change in source.overrides().iter().filter(|change| change.scope.fits(subject, known)) {
            entry.to_mut().apply(change);
        }
        Self { engine, entry }
    }
}

#[derive(Default)]
pub struct Standing<'a> {
    pub listing: Option<Listing<'a>>,
    /// The `exposed` items that match.
    pub exposure: Vec<&'a Match>,
}

impl Standing<'_> {
    pub fn entry(&self) -> Option<&Entry> {
        self.listing.as_ref().map(|listing| &*listing.entry)
    }

    pub fn known(&self) -> Known {
        Known { role: self.entry().map(|entry| entry.role), exposed: !self.exposure.is_empty() }
    }

    pub fn is_anchor(&self) -> bool {
        self.known().role == Some(Role::TrustAnchor)
    }

    /// It is handed out, or meant to be.
    pub fn must_be_keyless(&self) -> bool {
        !self.exposure.is_empty() || self.is_anchor()
    }
}

fn lists(engine: &Engine, entry: &Entry, subject: &Subject, exposed: bool) -> bool {
    let known = Known { role: Some(entry.role), exposed };
    entry.scope.fits(subject, known) && engine.scope.fits(subject, known)
}

impl Contract {
    pub fn engines<'a>(&'a self, namespace: &str) -> impl Iterator<Item = (Source<'a>, &'a Engine)> {
        self.sources(namespace)
            .flat_map(|source| source.terms.engines.iter().map(move |engine| (source, engine)))
    }

    /// Trust-anchor entries come first, then the user's engines, then the presets' in order.
    /// Where one engine has several entries for the name, `role_fits` picks by content.
    pub fn standing<'a>(&'a self, subject: &Subject, role_fits: impl Fn(Role) -> bool) -> Standing<'a> {
        let exposure = |role| -> Vec<&Match> {
            let items = self.all(subject.namespace, |terms| &terms.exposed);
            items.filter(|item| item.fits(subject, Known { role, exposed: false })).collect()
        };
        let by_metadata = exposure(None);
        let exposed = !by_metadata.is_empty();
        let found = self.anchor_entries(subject, exposed).next().or_else(|| {
            self.engines(subject.namespace).find_map(|(source, engine)| {
                let mut entries =
                    engine.secrets.iter().filter(|entry| lists(engine, entry, subject, exposed)).peekable();
                let first = entries.next()?;
                let fitting = entries
                    .peek()
                    .is_some()
                    .then(|| [first].into_iter().chain(entries).find(|e| role_fits(e.role)));
                Some((source, engine, fitting.flatten().unwrap_or(first)))
            })
        });
        match found {
            None => Standing { listing: None, exposure: by_metadata },
            Some((source, engine, entry)) => Standing {
                listing: Some(Listing::new(source, engine, entry, subject, exposed)),
                exposure: exposure(Some(entry.role)),
            },
        }
    }

    pub fn anchor_entries<'a>(
        &'a self,
        subject: &Subject,
        exposed: bool,
    ) -> impl Iterator<Item = (Source<'a>, &'a Engine, &'a Entry)> {
        self.engines(subject.namespace).flat_map(move |(source, engine)| {
            let anchors = engine.secrets.iter().filter(|entry| entry.role == Role::TrustAnchor);
            anchors
                .filter(move |entry| lists(engine, entry, subject, exposed))
                .map(move |entry| (source, engine, entry))
        })
    }

    /// An edge engine claims the subject's issuer, whichever engine its name belongs to.
    pub fn has_edge_issuer(&self, subject: &Subject, exposed: bool) -> bool {
        let mut edges = self.engines(subject.namespace).filter(|(_, engine)| engine.tier == Some(Tier::Edge));
        edges.any(|(_, engine)| {
            engine.secrets.iter().any(|entry| {
                (engine.scope.issuers.is_given() || entry.scope.issuers.is_given())
                    && lists(engine, entry, subject, exposed)
            })
        })
    }

    /// The entry that a bare name belongs to. An entry that needs more than a name is skipped,
    /// unless it makes the Secret exposable.
    pub fn entry_by_name(&self, namespace: &str, name: &str) -> Option<(&Engine, &Entry)> {
        let find = |anchor: bool| {
            self.engines(namespace).find_map(|(_, engine)| {
                let entry = engine.secrets.iter().find(|entry| {
                    let scopes = [&engine.scope, &entry.scope];
                    (entry.role == Role::TrustAnchor) == anchor
                        && scopes.iter().any(|scope| scope.names.is_given())
                        && scopes
                            .iter()
                            .all(|scope| scope.names.admits(name) && scope.roles.admits(entry.role.word()))
                        && (entry.exposable_kubeconfigs.is_some()
                            || !scopes.iter().any(|s| s.needs_more_than_a_name()))
                })?;
                Some((engine, entry))
            })
        };
        find(true).or_else(|| find(false))
    }

    /// The `configMaps` items that match: such a ConfigMap hands out trust.
    pub fn trust_bundles<'a>(&'a self, subject: &Subject) -> Vec<&'a Match> {
        let fits = |scope: &Match| scope.fits(subject, Known::default());
        let engines = self.engines(subject.namespace).filter(|(_, engine)| fits(&engine.scope));
        engines.flat_map(|(_, engine)| engine.config_maps.iter()).filter(|item| fits(item)).collect()
    }

    /// The `tenantRoles` items that match.
    pub fn tenant_roles<'a>(&'a self, subject: &Subject) -> Vec<&'a Match> {
        let items = self.all(subject.namespace, |terms: &Settings| &terms.tenant_roles);
        items.filter(|item| item.fits(subject, Known::default())).collect()
    }
}
