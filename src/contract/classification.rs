//! What the contract makes of an object: its entry in the ownership table, and what exposes it.

use std::borrow::Cow;

use super::matching::Derived;
use super::schema::{Engine, Entry, EntryRole, Globs, Match, Settings, Tier};
use super::{Contract, ContractPart};
use crate::resource::MatchTarget;

/// An entry, with the overrides that match the subject applied.
#[derive(Clone)]
pub struct MatchedEntry<'a> {
    pub engine: &'a Engine,
    pub entry: Cow<'a, Entry>,
}

impl<'a> MatchedEntry<'a> {
    pub fn new(
        source: ContractPart<'a>,
        engine: &'a Engine,
        entry: &'a Entry,
        target: &MatchTarget,
        exposed: bool,
    ) -> Self {
        let derived = Derived::settled(Some(entry.role), exposed);
        let mut entry = Cow::Borrowed(entry);
        for change in source.overrides().iter().filter(|change| change.scope.fits(target, derived)) {
            entry.to_mut().apply(change);
        }
        Self { engine, entry }
    }

    /// The globs whose stars `signedBy` and `anchor` take over.
    pub fn names(&self) -> &Globs {
        if self.entry.scope.names.is_given() { &self.entry.scope.names } else { &self.engine.scope.names }
    }

    pub fn writers(&self) -> &Globs {
        self.entry.writers.as_ref().unwrap_or(&self.engine.writers)
    }
}

#[derive(Clone, Default)]
pub struct Classification<'a> {
    pub matched: Option<MatchedEntry<'a>>,
    /// The `exposed` items that match.
    pub exposure: Vec<&'a Match>,
}

impl Classification<'_> {
    pub fn entry(&self) -> Option<&Entry> {
        self.matched.as_ref().map(|matched| &*matched.entry)
    }

    pub fn role(&self) -> Option<EntryRole> {
        self.entry().map(|entry| entry.role)
    }

    pub fn derived(&self) -> Derived {
        Derived::settled(self.role(), !self.exposure.is_empty())
    }

    pub fn is_anchor(&self) -> bool {
        self.role() == Some(EntryRole::TrustAnchor)
    }

    /// It is handed out, or meant to be.
    pub fn must_be_keyless(&self) -> bool {
        !self.exposure.is_empty() || self.is_anchor()
    }
}

fn lists(engine: &Engine, entry: &Entry, target: &MatchTarget, exposed: bool) -> bool {
    let derived = Derived { role: Some(entry.role), exposed, is_listed_ca: false };
    entry.scope.fits(target, derived) && engine.scope.fits(target, derived)
}

fn claims_edge_issuers(engine: &Engine, entry: &Entry) -> bool {
    engine.tier == Some(Tier::Edge) && (engine.scope.issuers.is_given() || entry.scope.issuers.is_given())
}

fn anchors_in<'a>(
    engine: &'a Engine,
    target: &MatchTarget,
    exposed: bool,
) -> impl Iterator<Item = &'a Entry> {
    let entries = engine.secrets.iter();
    entries.filter(move |entry| entry.role == EntryRole::TrustAnchor && lists(engine, entry, target, exposed))
}

/// `role_fits` may search the data, so it is asked only where there is a choice.
fn pick<'a>(
    mut entries: impl Iterator<Item = &'a Entry>,
    role_fits: impl Fn(EntryRole) -> bool,
) -> Option<&'a Entry> {
    let first = entries.next()?;
    let Some(second) = entries.next() else { return Some(first) };
    [first, second].into_iter().chain(entries).find(|entry| role_fits(entry.role)).or(Some(first))
}

impl Contract {
    pub fn engines<'a>(&'a self, namespace: &str) -> impl Iterator<Item = (ContractPart<'a>, &'a Engine)> {
        self.sources(namespace)
            .flat_map(|source| source.terms.engines.iter().map(move |engine| (source, engine)))
            .filter(|(_, engine)| self.includes(engine.warn_only))
    }

    /// Trust-anchor entries come first, then the user's engines, then the presets' in order. An edge issuer's
    /// entry comes last, so that asking the wrong issuer does not take a Secret away from its own engine.
    /// Where one engine has several entries for the name, `role_fits` picks by content.
    pub fn classify<'a>(
        &'a self,
        target: &MatchTarget,
        role_fits: impl Fn(EntryRole) -> bool,
    ) -> Classification<'a> {
        let exposure = |role| -> Vec<&Match> {
            let items = self.all(target.namespace, |terms| &terms.exposed);
            items.filter(|item| item.fits(target, Derived::settled(role, false))).collect()
        };
        let by_metadata = exposure(None);
        let exposed = !by_metadata.is_empty();
        let anchor = self
            .engines(target.namespace)
            .find_map(|(source, engine)| Some((source, engine, anchors_in(engine, target, exposed).next()?)));
        let listed = |engine: &'a Engine, by_edge_issuer: bool| {
            let entries = engine.secrets.iter().filter(|entry| {
                lists(engine, entry, target, exposed) && claims_edge_issuers(engine, entry) == by_edge_issuer
            });
            pick(entries, &role_fits)
        };
        let found = anchor.or_else(|| {
            self.engines(target.namespace)
                .find_map(|(source, engine)| listed(engine, false).map(|entry| (source, engine, entry)))
        });
        let found = found.or_else(|| {
            let mut engines = target.issuer.into_iter().flat_map(|_| self.engines(target.namespace));
            engines.find_map(|(source, engine)| Some((source, engine, listed(engine, true)?)))
        });
        match found {
            None => Classification { matched: None, exposure: by_metadata },
            Some((source, engine, entry)) => Classification {
                matched: Some(MatchedEntry::new(source, engine, entry, target, exposed)),
                exposure: exposure(Some(entry.role)),
            },
        }
    }

    pub fn anchor_entries<'a>(
        &'a self,
        target: &MatchTarget,
        exposed: bool,
    ) -> impl Iterator<Item = &'a Entry> {
        self.engines(target.namespace).flat_map(move |(_, engine)| anchors_in(engine, target, exposed))
    }

    /// The entries by which an edge engine claims issuers.
    pub fn edge_entries<'a>(&'a self, namespace: &str) -> impl Iterator<Item = (&'a Engine, &'a Entry)> {
        let engines = self.engines(namespace);
        let entries = engines.flat_map(|(_, engine)| engine.secrets.iter().map(move |entry| (engine, entry)));
        entries.filter(|(engine, entry)| claims_edge_issuers(engine, entry))
    }

    /// An edge engine claims the target's issuer, whichever engine its name belongs to.
    pub fn has_edge_issuer(&self, target: &MatchTarget, exposed: bool) -> bool {
        self.edge_entries(target.namespace).any(|(engine, entry)| lists(engine, entry, target, exposed))
    }

    /// The entry that a bare name belongs to. An entry that needs more than a name is skipped,
    /// unless it makes the Secret exposable. With no namespace, entries of every namespace count.
    pub fn entry_by_name(&self, namespace: &str, name: &str) -> Option<(&Engine, &Entry)> {
        let find = |anchor: bool| {
            self.engines(namespace).find_map(|(_, engine)| {
                let entry = engine.secrets.iter().find(|entry| {
                    let scopes = [&engine.scope, &entry.scope];
                    (entry.role == EntryRole::TrustAnchor) == anchor
                        && scopes.iter().any(|scope| scope.names.is_given())
                        && scopes
                            .iter()
                            .all(|scope| scope.names.admits(name) && scope.roles.admits(entry.role.word()))
                        && scopes
                            .iter()
                            .all(|scope| namespace.is_empty() || scope.namespaces.admits(namespace))
                        && (entry.exposable_kubeconfigs.is_some()
                            || !scopes.iter().any(|s| s.needs_more_than_a_name()))
                })?;
                Some((engine, entry))
            })
        };
        find(true).or_else(|| find(false))
    }

    /// The `configMaps` items that match: such a ConfigMap hands out trust.
    pub fn trust_bundles<'a>(&'a self, target: &MatchTarget) -> Vec<&'a Match> {
        let fits = |scope: &Match| scope.fits(target, Derived::default());
        let engines = self.engines(target.namespace).filter(|(_, engine)| fits(&engine.scope));
        engines.flat_map(|(_, engine)| engine.config_maps.iter()).filter(|item| fits(item)).collect()
    }

    /// The `tenantRoles` items that match.
    pub fn tenant_roles<'a>(&'a self, target: &MatchTarget) -> Vec<&'a Match> {
        let items = self.all(target.namespace, |terms: &Settings| &terms.tenant_roles);
        items.filter(|item| item.fits(target, Derived::default())).collect()
    }
}
