//! Which deputies the input shows.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pki_contract::internals::access::Power;
use pki_contract::internals::contract::schema::Deputy;
use pki_contract::internals::resource::Kind;
use rayon::prelude::*;

use super::argo;
use super::container::Container;
use crate::Object;
use crate::index::Index;
use crate::input::single_document;
use crate::reach::metadata::metadata_of;
use crate::reach::other_powers::{self, OtherPowers, Resource, resource_of};

static BUILT_IN: LazyLock<Vec<Deputy>> = LazyLock::new(|| {
    let json = single_document(include_bytes!("built_in.yaml")).unwrap_or_default();
    serde_json::from_str(&json).unwrap_or_default()
});

pub struct Installed<'a> {
    pub row: &'a Deputy,
    /// To write its objects.
    pub power: Power,
    /// To write AppProjects, if it is Argo CD.
    pub project_power: Option<Power>,
    /// Empty if the input lacks its workload.
    pub containers: Vec<Container<'a>>,
    /// Another object that shows it. Absent where only the settings say that it exists.
    pub evidence: Option<&'a Object>,
}

impl<'a> Installed<'a> {
    pub fn find(index: &Index<'a>, others: &mut OtherPowers) -> Vec<Self> {
        let own: Vec<&Deputy> = index.contract.all("", |terms| &terms.deputies).collect();
        let built_in = BUILT_IN.iter().filter(|row| own.iter().all(|own| own.name != row.name));
        let rows: Vec<&Deputy> = own.iter().copied().chain(built_in).collect();
        let objects = &index.manifests.objects;
        let is_wanted = |container: &Container| rows.iter().any(|row| container.is_one_of(&row.containers));
        let workloads: Vec<&Object> = objects
            .par_iter()
            .map(|object| &**object)
            .filter(|object| Container::all_of(object).iter().any(is_wanted))
            .collect();
        let evidence = evidence(objects.iter().map(|object| &**object));

        let mut installed = Vec::new();
        for (at, row) in rows.into_iter().enumerate() {
            let all = workloads.iter().flat_map(|object| Container::all_of(object));
            let containers =
                without_echoes(all.filter(|container| container.is_one_of(&row.containers)).collect());
            let resources = || row.resources.iter().map(|resource| &**resource);
            let named = row.installed_with.as_ref().and_then(|reference| reference.split_once('/')).and_then(
                |wanted| objects.iter().find(|object| (&*object.place.kind, &*object.place.name) == wanted),
            );
            let of_its_kinds =
                || resources().find_map(|resource| evidence.get(&other_powers::parse(resource)).copied());
            let evidence = named.map(|object| &**object).or_else(of_its_kinds);
            if at < own.len() || evidence.is_some() || !containers.is_empty() {
                let is_argo = resources().any(|resource| resource == argo::APPLICATIONS);
                let project_power = is_argo.then(|| others.writing([argo::PROJECTS]));
                installed.push(Self {
                    row,
                    power: others.writing(resources()),
                    project_power,
                    containers,
                    evidence,
                });
            }
        }
        installed
    }
}

/// For each custom resource, its definition or its first object.
fn evidence<'a>(objects: impl Iterator<Item = &'a Object>) -> HashMap<Resource, &'a Object> {
    let mut found = HashMap::new();
    for object in objects {
        if object.is("apiextensions.k8s.io", "CustomResourceDefinition") {
            found.insert(other_powers::parse(&object.place.name), object);
        } else if object.group().contains('.') && !object.group().ends_with(".k8s.io") {
            found.entry(resource_of(object)).or_insert(object);
        }
    }
    found
}

/// A Deployment speaks for its ReplicaSets and Pods. An old ReplicaSet keeps the flags of its day.
fn without_echoes(mut containers: Vec<Container>) -> Vec<Container> {
    let is_echo = |container: &Container| {
        matches!(container.object.kind, Some(Kind::Pod | Kind::ReplicaSet))
            && !metadata_of(container.object).owner_references.is_empty()
    };
    let mut spoken_for: HashSet<_> =
        containers.iter().filter(|each| !is_echo(each)).map(|each| each.account.clone()).collect();
    containers.retain(|each| {
        !is_echo(each) || each.object.kind == Some(Kind::Pod) && spoken_for.insert(each.account.clone())
    });
    containers
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_built_in_rows_are_read() {
        assert_eq!(super::BUILT_IN.len(), include_str!("built_in.yaml").matches("\n- name:").count());
    }
}
