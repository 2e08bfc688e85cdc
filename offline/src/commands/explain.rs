//! The contract in words: the whole table, or where one object stands in it.

use rayon::prelude::*;
use serde::Serialize;

use crate::{Document, Manifests, Place, Policy};
use pki_contract::internals::contract::Source;
use pki_contract::internals::contract::schema::{Custody, Engine, Entry, Globs, List, Match};
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Kind, Resource, is_subdomain};
use pki_contract::internals::rules::Case;

/// One entry of the ownership table. `-` stands for what is not given.
#[derive(Debug, Serialize)]
pub struct ContractRow {
    /// A preset's name, or `settings`.
    pub source: String,
    pub engine: String,
    pub owner: String,
    pub tier: &'static str,
    pub minted_by: &'static str,
    pub role: &'static str,
    pub matches: String,
    pub terms: String,
    /// What follows from the engine at most warns.
    pub warn_only: bool,
}

/// One key under guard.
#[derive(Debug, Serialize)]
pub struct CustodyRow {
    /// A preset's name, or `settings`.
    pub source: String,
    pub name: String,
    pub terms: Vec<String>,
}

#[derive(Debug)]
pub struct Explanation {
    pub place: Place,
    pub lines: Vec<String>,
}

fn scope(engine: &Engine, own: &Match) -> String {
    if engine.scope.is_empty() { own.to_string() } else { format!("{own}; {}", engine.scope) }
}

/// An entry's terms, or an override's: the two have the same fields.
macro_rules! terms {
    ($terms:expr) => {{
        let (terms, globs) = ($terms, |globs: &Globs| globs.0.to_string());
        let all = [
            ("requires", terms.requires.as_ref().map(List::to_string)),
            ("usages", terms.usages.as_ref().map(List::to_string)),
            ("maxDuration", terms.max_duration.map(|duration| duration.to_string())),
            ("renewBefore", terms.renew_before.map(|renewal| renewal.to_string())),
            ("issuerNames", terms.issuer_names.as_ref().map(globs)),
            ("signedBy", terms.signed_by.as_ref().map(|names| List::Owned(names.to_vec()).to_string())),
            ("signerConfigMap", terms.signer_config_map.as_ref().map(ToString::to_string)),
            ("referencedBy", terms.referenced_by.as_ref().map(ToString::to_string)),
            ("writers", terms.writers.as_ref().map(globs)),
            ("verifyChain", terms.verify_chain.map(|on| on.to_string())),
            ("createOnce", terms.create_once.map(|on| on.to_string())),
            ("extraKeys", terms.extra_keys.as_ref().map(globs)),
            ("exposableKubeconfigs", terms.exposable_kubeconfigs.as_ref().map(globs)),
        ];
        all.into_iter()
            .filter_map(|(name, value)| Some(format!("{name} {}", value?)))
            .collect::<Vec<_>>()
            .join("; ")
    }};
}

fn entry_terms(engine: &Engine, entry: &Entry) -> String {
    let writers = entry.writers.clone().or_else(|| Some(engine.writers.clone()).filter(Globs::is_given));
    terms!(&Entry { writers, ..entry.clone() })
}

fn source_name(source: Source) -> String {
    source.preset.map_or("settings".into(), |preset| preset.name.to_string())
}

fn custody_terms(item: &Custody) -> Vec<String> {
    let readers =
        item.readers.as_ref().map_or("the ServiceAccounts of its namespace".into(), List::to_string);
    let mut terms = vec![
        format!("name {}; namespace {}", item.names.0, item.namespaces.0),
        format!("readers {}", if readers.is_empty() { "none" } else { &readers }),
    ];
    if let Some(fields) = &item.public_fields {
        terms.push(format!("publicFields {fields}"));
    }
    if !item.public_keys.is_empty() {
        terms.push(format!("publicKeys {}", item.public_keys));
    }
    terms
}

/// The kinds that an entry can match.
fn can_have_an_entry(document: &&Document) -> bool {
    matches!(document.kind, Kind::Secret | Kind::Certificate)
}

impl Policy {
    /// The effective ownership table, in the order of the settings.
    pub fn contract(&self) -> Vec<ContractRow> {
        let mut rows = Vec::new();
        for (source, engine) in self.0.engines("") {
            let limit = source
                .preset
                .filter(|preset| preset.namespaces.is_given())
                .map(|preset| format!("; namespace {}", preset.namespaces.0));
            let row = |role, own: &Match, terms| ContractRow {
                source: source_name(source),
                engine: engine.name.to_string(),
                owner: engine.owner.as_deref().unwrap_or("-").into(),
                tier: engine.tier.map_or("-", |tier| tier.word()),
                minted_by: engine.minted_by.map_or("-", |minter| minter.word()),
                role,
                matches: scope(engine, own) + limit.as_deref().unwrap_or_default(),
                terms,
                warn_only: engine.warn_only,
            };
            for entry in engine.secrets.iter() {
                let (mut entry, mut conditional) = (entry.clone(), String::new());
                let role = entry.role.word();
                for change in source.overrides().iter().filter(|change| change.scope.roles.admits(role)) {
                    if (Match { roles: Globs::default(), ..change.scope.clone() }).is_empty() {
                        entry.apply(change);
                    } else {
                        conditional += &format!(" [where {}: {}]", change.scope, terms!(change));
                    }
                }
                rows.push(row(role, &entry.scope, entry_terms(engine, &entry) + &conditional));
            }
            rows.extend(engine.config_maps.iter().map(|item| row("ConfigMap", item, "holds no key".into())));
        }
        rows
    }

    /// The `custody` items, in the order of the settings.
    pub fn custody(&self) -> Vec<CustodyRow> {
        let mut rows = Vec::new();
        for source in self.0.sources("") {
            for item in source.terms.custody.iter() {
                let (source, name) = (source_name(source), item.name.to_string());
                rows.push(CustodyRow { source, name, terms: custody_terms(item) });
            }
        }
        rows
    }

    /// Whether the contract has nothing to say of any Secret or Certificate, as on a cluster that it was not written for.
    pub fn has_no_entry_for(&self, manifests: &Manifests) -> bool {
        !manifests.documents.par_iter().filter(can_have_an_entry).any(|document| {
            document.write().parse(&Budget::default()).is_ok_and(|resource| {
                let classification = Case::new(self.context(0), &resource).classification;
                classification.matched.is_some() || !classification.exposure.is_empty()
            })
        })
    }

    /// For each Secret and Certificate: its entry, and why it is or is not exposed.
    pub fn explain(&self, manifests: &Manifests) -> Vec<Explanation> {
        let documents = manifests.documents.iter().filter(can_have_an_entry);
        let explained = documents.map(|document| {
            let lines = match document.write().parse(&Budget::default()) {
                Ok(resource) => self.reasons(&resource),
                Err(fault) => {
                    vec![format!("malformed: {} {}", fault.field, fault.problem)]
                }
            };
            Explanation { place: document.place.clone(), lines }
        });
        explained.collect()
    }

    fn reasons(&self, resource: &Resource) -> Vec<String> {
        let case = Case::new(self.context(0), resource);
        let (target, classification) = (case.target(), &case.classification);
        let mut lines = Vec::new();
        if resource.kind == Kind::Certificate {
            let name = if is_subdomain(target.name) { target.name } else { "(invalid name)" };
            lines.push(format!("judged as the Secret {name} that it will write"));
        }
        match &classification.matched {
            None => lines.push("entry: none matches".into()),
            Some(matched) => {
                let (engine, entry) = (matched.engine, &*matched.entry);
                let owner =
                    engine.owner.as_ref().map(|owner| format!(", owned by {owner}")).unwrap_or_default();
                lines.push(format!("entry: {} of the engine {}{owner}", entry.role, engine.name));
                lines.push(format!("  by {}", scope(engine, &entry.scope)));
                lines.extend(
                    Some(entry_terms(engine, entry))
                        .filter(|terms| !terms.is_empty())
                        .map(|terms| format!("  terms: {terms}")),
                );
            }
        }
        for item in self.0.all(target.namespace, |terms| &terms.custody) {
            if item.is_home(target.namespace, target.name) {
                lines.push(format!("guarded: by the custody item {}", item.name));
            }
        }
        if classification.exposure.is_empty() {
            let anchor =
                if classification.is_anchor() { ", though as a trust anchor it may hold no key" } else { "" };
            lines.push(format!("not exposed{anchor}: no item of `exposed` matches"));
            lines.extend(
                self.0.all(target.namespace, |terms| &terms.exposed).map(|item| format!("  not {item}")),
            );
        } else {
            lines.push("exposed: someone less trusted receives it whole".into());
            lines.extend(classification.exposure.iter().map(|item| format!("  by {item}")));
        }
        lines
    }
}
