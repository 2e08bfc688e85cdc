//! Argo CD, which deploys an Application as far as the AppProject that it names allows.

use std::collections::{BTreeSet, HashMap};

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::resource::Fault;
use pki_contract::internals::resource::rbac::Subject;

use super::container::{Container, config_values};
use super::project::{Names, Project};
use super::{Deputies, Installed, Setting, with_cause};
use crate::index::Index;
use crate::reach::bindings::{Bindings, CLUSTER};
use crate::reach::edge::{Edge, scopes_of, through};
use crate::reach::{pattern, subjects};
use crate::{Manifests, Object};

pub const APPLICATIONS: &str = "applications.argoproj.io";
pub const PROJECTS: &str = "appprojects.argoproj.io";

/// The projects that may deploy only to some namespaces.
#[derive(Default)]
pub struct Confined<'a> {
    /// Each with the controller's account, and those who may write its Applications.
    all: Vec<(Project<'a>, Subject, Vec<Edge<'a>>)>,
    /// Positions in `all` by a destination's name, or by `None` for a pattern.
    by_destination: HashMap<Option<String>, BTreeSet<usize>>,
}

impl<'a> Confined<'a> {
    pub fn deploying_to(&self, bindings: &Bindings, namespace: &str) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        let positions =
            [Some(namespace.into()), None].into_iter().filter_map(|name| self.by_destination.get(&name));
        for (project, account, writers) in positions.flatten().filter_map(|at| self.all.get(*at)) {
            let deploys = project.deploys_to(namespace).filter(|_| namespace != CLUSTER);
            if let Some(is_certain) =
                deploys.filter(|_| bindings.allows(account, Power::RunPods, namespace, ""))
            {
                edges.extend(writers.iter().map(|edge| edge.clone().certain_if(is_certain)));
            }
        }
        edges
    }
}

impl<'a> Deputies<'a> {
    pub(super) fn add_argo(
        &mut self,
        index: &Index<'a>,
        bindings: &Bindings<'a>,
        deputy: &Installed<'a>,
        controller: &Container<'a>,
        faults: &mut Vec<(&'a Object, Fault)>,
    ) {
        let (manifests, home) = (index.manifests, controller.namespace());
        let writers = |power, scope| -> Vec<_> {
            through(bindings.on_all(Way::Deputy, power, scope), controller.object).collect()
        };
        // An Application in Argo CD's own namespace may name any project.
        let at_home: Vec<_> = scopes_of(home).flat_map(|scope| writers(deputy.power, scope)).collect();
        let enabled = application_namespaces(manifests, controller);
        let mut others = HashMap::new();
        for scope in
            bindings.scopes(deputy.power).into_iter().filter(|scope| ![home, CLUSTER].contains(scope))
        {
            others.extend(
                pattern::any(enabled.iter().map(|names| names.fit(scope)))
                    .map(|is_certain| (scope, is_certain)),
            );
        }

        // Whoever may write a project too can lift all its limits.
        let elsewhere: Vec<_> = others.keys().flat_map(|scope| writers(deputy.power, scope)).collect();
        let applicants: BTreeSet<_> = subjects(at_home.iter().chain(&elsewhere)).collect();
        let lifters = deputy
            .project_power
            .into_iter()
            .flat_map(|power| scopes_of(home).map(move |scope| (power, scope)));
        let lifters = lifters.flat_map(|(power, scope)| writers(power, scope));
        self.add_acting(
            &controller.account,
            lifters.map(|edge| edge.only_for(|each| applicants.contains(each))).collect(),
        );

        let (impersonates, falls_back) = impersonation(manifests, home);
        for project in projects(manifests, home, faults) {
            let mut edges = at_home.clone();
            if let Some(object) = project.object {
                let mut admitted = Vec::new();
                for (scope, is_certain) in admitted_sources(&project, &others) {
                    admitted.extend(
                        writers(deputy.power, scope).into_iter().map(|edge| edge.certain_if(is_certain)),
                    );
                }
                let fix = "narrow its destinations and cluster resources, or its sourceNamespaces".into();
                let setting =
                    Setting { object, field: "spec.sourceNamespaces".into(), deputy: &deputy.row.name, fix };
                edges.extend(with_cause(admitted, Some(self.add_setting(setting))));
                edges = through(edges, object).collect();
            }
            if impersonates {
                for account in accounts(&project, bindings) {
                    self.add_acting(&account, edges.clone());
                }
            }
            if falls_back {
                self.add_project(project, &controller.account, edges);
            }
        }
    }

    fn add_project(&mut self, project: Project<'a>, account: &Subject, edges: Vec<Edge<'a>>) {
        // A Pod in kube-system can run as an account that has every key.
        if project.binds_cluster_roles || project.runs_pods && project.deploys_to("kube-system") == Some(true)
        {
            self.add_acting(account, edges);
        } else if project.runs_pods {
            let Confined { all, by_destination } = &mut self.projects;
            for names in &project.destinations {
                by_destination.entry(names.one().map(String::from)).or_default().insert(all.len());
            }
            all.push((project, account.clone(), edges));
        }
    }
}

/// The flag replaces the variable, and its uses add up.
fn application_namespaces(manifests: &Manifests, controller: &Container) -> Vec<Names> {
    let mut lists = controller.flag(manifests, "--application-namespaces");
    if lists.is_empty() {
        lists.extend(controller.variable(manifests, "ARGOCD_APPLICATION_NAMESPACES"));
    }
    lists.iter().flat_map(|list| list.split(',')).map(|text| Names::in_list(text.trim())).collect()
}

/// Whether it deploys as a project's accounts, and whether it may deploy as itself.
fn impersonation(manifests: &Manifests, home: &str) -> (bool, bool) {
    let values = |key| config_values(manifests, home, "argocd-cm", key);
    let is = |value: &Option<String>, word| value.as_deref() == Some(word);
    let enabled = values("application.sync.impersonation.enabled");
    let is_always_on = !enabled.is_empty() && enabled.iter().all(|value| is(value, "true"));
    let is_lax = values("application.sync.impersonation.enforced").iter().any(|value| is(value, "false"));
    (enabled.iter().any(|value| is(value, "true")), !is_always_on || is_lax)
}

fn projects<'a>(
    manifests: &'a Manifests,
    home: &str,
    faults: &mut Vec<(&'a Object, Fault)>,
) -> Vec<Project<'a>> {
    let is_project =
        |object: &&Object| object.is("argoproj.io", "AppProject") && object.place.namespace == home;
    let objects: Vec<_> = manifests.objects.iter().map(|object| &**object).filter(is_project).collect();
    let has_default = objects.iter().any(|object| object.place.name == "default")
        || !objects.is_empty() && manifests.has_all("argoproj.io", "AppProject");
    let mut projects = Vec::from_iter(Project::parse(None).ok().filter(|_| !has_default));
    for object in objects {
        match Project::parse(Some(object)) {
            Ok(project) => projects.push(project),
            Err(fault) => faults.push((object, fault)),
        }
    }
    projects
}

/// Of the namespaces whose Applications count, those that the project admits, and whether that is certain.
fn admitted_sources<'a>(project: &Project, enabled: &HashMap<&'a str, bool>) -> BTreeSet<(&'a str, bool)> {
    let mut admitted = BTreeSet::new();
    for names in &project.sources {
        let candidates: Vec<_> = match names.one() {
            Some(name) => enabled.get_key_value(name).into_iter().collect(),
            None => enabled.iter().collect(),
        };
        for (scope, is_enabled) in candidates {
            admitted.extend(
                pattern::any([names.fit(scope)]).map(|is_certain| (*scope, is_certain && *is_enabled)),
            );
        }
    }
    admitted
}

/// The accounts that the project deploys as. Of those that a pattern stands for, the ones that some binding lists.
fn accounts(project: &Project, bindings: &Bindings) -> BTreeSet<Subject> {
    let mut accounts = BTreeSet::new();
    for (namespaces, name) in &project.accounts {
        if let Some((namespace, name)) = name.split_once(':').or(namespaces.one().map(|one| (one, &**name))) {
            accounts.insert(Subject::account(namespace, name));
            continue;
        }
        let is_meant = |subject: &&Subject| {
            subject.as_account().is_some_and(|(namespace, own)| {
                own == name
                    && namespaces.fit(namespace) != Some(false)
                    && project.deploys_to(namespace).is_some()
            })
        };
        accounts
            .extend(bindings.iter().flat_map(|binding| binding.subjects.iter()).filter(is_meant).cloned());
    }
    accounts
}
