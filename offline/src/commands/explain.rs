//! The contract in words: the whole table, or where one object stands in it.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use crate::index::TenantGrants;
use crate::{Document, Manifests, Object, Place, Policy};
use pki_contract::internals::contract::ContractPart;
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

/// The whole contract, in the order of the settings.
#[derive(Debug, Serialize)]
pub struct ContractTable {
    pub entries: Vec<ContractRow>,
    pub custody: Vec<CustodyRow>,
}

/// Where one Secret or Certificate stands in the contract, or why it cannot be read.
#[derive(Debug, Serialize)]
pub struct Explanation {
    pub place: Place,
    pub standing: Result<Standing, String>,
}

#[derive(Debug, Serialize)]
pub struct Standing {
    /// For a Certificate, the Secret that it will write and is judged as.
    pub secret_name: Option<String>,
    pub entry: Option<MatchedRow>,
    /// The names of the `custody` items that guard it.
    pub guarded_by: Vec<String>,
    pub is_anchor: bool,
    /// The `exposed` items that match it, and a tenant's Role that grants it.
    pub exposed_by: Vec<String>,
    /// Where none matches, those that were tried.
    pub not_exposed_by: Vec<String>,
}

/// An object's entry, with the overrides that hold for it.
#[derive(Debug, Serialize)]
pub struct MatchedRow {
    pub role: &'static str,
    pub engine: String,
    pub owner: Option<String>,
    pub matches: String,
    pub terms: String,
}

fn scope(engine: &Engine, own: &Match) -> String {
    if engine.scope.is_empty() { own.to_string() } else { format!("{own}; {}", engine.scope) }
}

/// An entry's terms, or an override's, under the names that the settings give them.
fn terms(item: &impl Serialize) -> String {
    fn words(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }
    let Ok(Value::Object(fields)) = serde_json::to_value(item) else { return String::new() };
    let terms = fields.iter().filter(|(name, _)| !matches!(name.as_str(), "match" | "role"));
    terms.map(|(name, value)| format!("{name} {}", words(value))).collect::<Vec<_>>().join("; ")
}

fn entry_terms(engine: &Engine, entry: &Entry) -> String {
    let writers = entry.writers.clone().or_else(|| Some(engine.writers.clone()).filter(Globs::is_given));
    terms(&Entry { writers, ..entry.clone() })
}

fn source_name(source: ContractPart) -> String {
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
    pub fn contract(&self) -> ContractTable {
        ContractTable { entries: self.entries(), custody: self.custody() }
    }

    fn entries(&self) -> Vec<ContractRow> {
        let mut rows = Vec::new();
        for (source, engine) in self.0.engines("") {
            let limit = source
                .preset
                .filter(|preset| preset.namespaces.is_given())
                .map(|preset| format!("; namespace {}", preset.namespaces.0));
            let row = |role, own: &Match, text| ContractRow {
                source: source_name(source),
                engine: engine.name.to_string(),
                owner: engine.owner.as_deref().unwrap_or("-").into(),
                tier: engine.tier.map_or("-", |tier| tier.word()),
                minted_by: engine.minted_by.map_or("-", |minter| minter.word()),
                role,
                matches: scope(engine, own) + limit.as_deref().unwrap_or_default(),
                terms: text,
                warn_only: engine.warn_only,
            };
            for entry in engine.secrets.iter() {
                let (mut entry, mut conditional) = (entry.clone(), String::new());
                let role = entry.role.word();
                for change in source.overrides().iter().filter(|change| change.scope.roles.admits(role)) {
                    if (Match { roles: Globs::default(), ..change.scope.clone() }).is_empty() {
                        entry.apply(change);
                    } else {
                        conditional += &format!(" [where {}: {}]", change.scope, terms(change));
                    }
                }
                rows.push(row(role, &entry.scope, entry_terms(engine, &entry) + &conditional));
            }
            rows.extend(engine.config_maps.iter().map(|item| row("ConfigMap", item, "holds no key".into())));
        }
        rows
    }

    fn custody(&self) -> Vec<CustodyRow> {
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
            document.write().parse(&Budget::offline()).is_ok_and(|resource| {
                let classification = Case::new(self.context(0), &resource).classification;
                classification.matched.is_some() || !classification.exposure.is_empty()
            })
        })
    }

    /// For each Secret and Certificate: its entry, and why it is or is not exposed.
    pub fn explain(&self, manifests: &Manifests) -> Vec<Explanation> {
        let documents = manifests.documents.iter().filter(can_have_an_entry);
        let grants = TenantGrants::read(&self.0, manifests);
        let explained = documents.map(|document| Explanation {
            place: document.place.clone(),
            standing: match document.write().parse(&Budget::offline()) {
                Ok(resource) => {
                    Ok(self.standing(&resource, |name| grants.role_for(&document.place.namespace, name)))
                }
                Err(fault) => Err(format!("{} {}", fault.field, fault.problem)),
            },
        });
        explained.collect()
    }

    fn standing<'o>(&self, resource: &Resource, role_for: impl Fn(&str) -> Option<&'o Object>) -> Standing {
        let case = Case::new(self.context(0), resource);
        let (target, classification) = (case.target(), &case.classification);
        let name = if is_subdomain(target.name) { target.name } else { "(invalid name)" };
        let guarding = self.0.custody_in(target.namespace).filter(|item| item.names.admits(target.name));
        let tried = self.0.all(target.namespace, |terms| &terms.exposed);
        let mut exposed_by: Vec<_> = classification.exposure.iter().map(ToString::to_string).collect();
        exposed_by.extend(role_for(target.name).map(|role| format!("the tenant's Role {}", role.place.name)));
        Standing {
            secret_name: (resource.kind == Kind::Certificate).then(|| name.into()),
            entry: classification.matched.as_ref().map(|matched| MatchedRow {
                role: matched.entry.role.word(),
                engine: matched.engine.name.to_string(),
                owner: matched.engine.owner.as_deref().map(String::from),
                matches: scope(matched.engine, &matched.entry.scope),
                terms: entry_terms(matched.engine, &matched.entry),
            }),
            guarded_by: guarding.map(|item| item.name.to_string()).collect(),
            is_anchor: classification.is_anchor(),
            not_exposed_by: tried.filter(|_| exposed_by.is_empty()).map(ToString::to_string).collect(),
            exposed_by,
        }
    }
}
