//! The way `deputy`: a controller acts for whoever writes its objects. Each is a row of `built_in.yaml`
//! or of the settings.

mod argo;
mod container;
mod installed;
mod project;

use std::collections::{BTreeSet, HashMap};

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::contract::schema::{Deputy, Gives, Watches};
use pki_contract::internals::resource::rbac::Subject;
use pki_contract::internals::resource::{Fault, FieldPath, Quoted};
use serde::Serialize;

use super::bindings::{Bindings, CLUSTER, with_groups};
use super::edge::{Cause, Edge, scopes_of, through};
use crate::Object;
use crate::index::Index;
use container::{Container, normal};
pub use installed::Installed;

/// A deputy that is installed, and whose ways are not followed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NotFollowed {
    pub name: String,
    /// The object that shows it. Absent where only the settings do.
    pub through: Option<String>,
    /// Those who may write its objects and are not trusted.
    pub subjects: Vec<Subject>,
}

/// A deputy's setting that opens a way to all who may write its objects.
pub struct Setting<'a> {
    pub object: &'a Object,
    pub field: FieldPath,
    pub deputy: &'a str,
    pub fix: String,
}

/// A deputy that has certificates signed.
pub struct Signer<'a> {
    pub power: Power,
    pub object: &'a Object,
    pub is_confined: bool,
}

#[derive(Default)]
pub struct Deputies<'a> {
    pub settings: Vec<Setting<'a>>,
    pub signers: Vec<Signer<'a>>,
    pub not_followed: Vec<NotFollowed>,
    /// Those who can have a deputy act as this subject.
    acting: HashMap<Subject, Vec<Edge<'a>>>,
    /// Those who can have one use the Secrets and the accounts of this scope.
    by_scope: HashMap<&'a str, Vec<Edge<'a>>>,
    projects: argo::Confined<'a>,
}

impl<'a> Deputies<'a> {
    pub fn new(
        index: &Index<'a>,
        installed: Vec<Installed<'a>>,
        bindings: &Bindings<'a>,
        faults: &mut Vec<(&'a Object, Fault)>,
    ) -> Self {
        let mut deputies = Self::default();
        for deputy in &installed {
            let Installed { row, power, .. } = *deputy;
            match (row.gives, deputy.evidence.filter(|_| deputy.containers.is_empty())) {
                (Gives::Signature, Some(object)) => {
                    deputies.signers.push(Signer { power, object, is_confined: false })
                }
                _ if deputy.containers.is_empty() => {
                    deputies.name_as_not_followed(index, bindings, deputy, None)
                }
                _ => {}
            }
            for container in &deputy.containers {
                // What its account may do is unknown.
                if row.gives == Gives::Unknown
                    || row.gives == Gives::Account && !bindings.lists(&container.account)
                {
                    deputies.name_as_not_followed(index, bindings, deputy, Some(container));
                }
                match deputy.project_power {
                    Some(_) if row.gives == Gives::Account => {
                        deputies.add_argo(index, bindings, deputy, container, faults)
                    }
                    _ => deputies.add(index, bindings, deputy, container),
                }
            }
        }
        deputies
    }

    pub fn acting_as(&self, subject: &Subject) -> &[Edge<'a>] {
        self.acting.get(subject).map_or(&[], Vec::as_slice)
    }

    /// Those who can have a deputy use any Secret and any account of the scope.
    pub fn within(&self, bindings: &Bindings, scope: &str) -> Vec<Edge<'a>> {
        let mut edges = self.by_scope.get(scope).cloned().unwrap_or_default();
        edges.extend(self.projects.deploying_to(bindings, scope));
        edges
    }

    fn add(
        &mut self,
        index: &Index,
        bindings: &Bindings<'a>,
        deputy: &Installed<'a>,
        container: &Container<'a>,
    ) {
        let (Installed { row, power, .. }, object, home) = (deputy, container.object, container.namespace());
        let last = |flag: &str| container.flag(index.manifests, flag).pop();
        let is_confined = row
            .confined_by
            .as_deref()
            .and_then(last)
            .is_some_and(|value| !["", "false"].contains(&normal(&value)));
        if row.gives == Gives::Signature {
            return self.signers.push(Signer { power: *power, object, is_confined });
        }
        let is_local = is_local(index, row, container);
        let mut setting = None;
        for scope in watched(bindings, deputy, is_local.then_some(home)) {
            let writers: Vec<_> = through(bindings.on_all(Way::Deputy, *power, scope), object).collect();
            if row.gives == Gives::Namespace || row.gives == Gives::Account && row.confined_by.is_some() {
                self.by_scope
                    .entry(if is_local { home } else { scope })
                    .or_default()
                    .extend(writers.iter().cloned());
            }
            if row.gives == Gives::Account && !is_confined {
                // No setting keeps a writer in the deputy's own namespace from its account.
                let is_by_setting = ![home, CLUSTER].contains(&scope);
                let cause =
                    is_by_setting.then(|| *setting.get_or_insert_with(|| self.add_flag(row, container)));
                self.add_acting(&container.account, with_cause(writers, cause));
            }
        }
    }

    fn add_flag(&mut self, row: &'a Deputy, container: &Container<'a>) -> Cause {
        let fix = match &row.confined_by {
            Some(flag) => format!("start it with {}", Quoted(flag)),
            None => "narrow its own roles, or who may write its objects".into(),
        };
        let field = container.field.clone().then("args");
        self.add_setting(Setting { object: container.object, field, deputy: &row.name, fix })
    }

    fn add_setting(&mut self, setting: Setting<'a>) -> Cause {
        self.settings.push(setting);
        Cause::Setting(self.settings.len() - 1)
    }

    fn add_acting(&mut self, account: &Subject, edges: Vec<Edge<'a>>) {
        // Whoever writes an object is in `system:authenticated` without a deputy.
        for subject in
            with_groups(account).into_iter().filter(|each| each.as_group() != Some("system:authenticated"))
        {
            self.acting.entry(subject).or_default().extend(edges.iter().cloned());
        }
    }

    fn name_as_not_followed(
        &mut self,
        index: &Index,
        bindings: &Bindings<'a>,
        deputy: &Installed,
        container: Option<&Container<'a>>,
    ) {
        let home =
            container.filter(|container| is_local(index, deputy.row, container)).map(Container::namespace);
        let writers = watched(bindings, deputy, home)
            .into_iter()
            .flat_map(|scope| bindings.unlimited(deputy.power, scope));
        let subjects: BTreeSet<_> = writers.flat_map(|id| bindings.get(id).subjects.iter()).collect();
        self.not_followed.push(NotFollowed {
            name: deputy.row.name.to_string(),
            through: container
                .map(|container| container.object)
                .or(deputy.evidence)
                .map(|object| object.place.reference()),
            subjects: subjects
                .into_iter()
                .filter(|subject| !index.contract.trusts(subject))
                .cloned()
                .collect(),
        });
    }
}

/// Whether it watches only its own namespace.
fn is_local(index: &Index, row: &Deputy, container: &Container) -> bool {
    row.watches == Some(Watches::OwnNamespace)
        || row.own_namespace_with.as_deref().is_some_and(|argument| {
            let (flag, wanted) = argument.split_once('=').unwrap_or((argument, "true"));
            container.flag(index.manifests, flag).last().is_some_and(|value| normal(value) == normal(wanted))
        })
}

/// The scopes whose bindings can let a subject write an object that the deputy sees.
fn watched<'a>(bindings: &Bindings<'a>, deputy: &Installed, only: Option<&'a str>) -> BTreeSet<&'a str> {
    match (deputy.row.watches, only) {
        (Some(Watches::Cluster), _) => [CLUSTER].into(),
        (_, Some(home)) => scopes_of(home).collect(),
        (_, None) => bindings.scopes(deputy.power),
    }
}

fn with_cause(edges: Vec<Edge>, cause: Option<Cause>) -> Vec<Edge> {
    edges.into_iter().map(|edge| Edge { cause: cause.unwrap_or(edge.cause), ..edge }).collect()
}
