//! What an AppProject of Argo CD allows. This follows Argo CD's `app_project_types.go`.

use pki_contract::internals::resource::workload::Workload;
use pki_contract::internals::resource::{Fault, Items, Kind, Nullable, Str, json, views};

use crate::Object;
use crate::reach::pattern::{self, Pattern};

/// How Argo CD knows the cluster that it runs in.
const SERVER: &str = "https://kubernetes.default.svc";
const CLUSTER_NAME: &str = "in-cluster";

/// What Argo CD makes where there is no project called `default`.
const DEFAULT: &str = r#"{"spec": {"destinations": [{"server": "*", "namespace": "*"}],
    "clusterResourceWhitelist": [{"group": "*", "kind": "*"}]}}"#;

views! {
    struct Document<'a> { spec: Nullable<Spec<'a>> }
    struct Spec<'a> {
        source_namespaces: Items<Str<'a>>,
        destinations: Items<Destination<'a>>,
        destination_service_accounts: Items<Destination<'a>>,
        cluster_resource_whitelist: Items<Listed<'a>>,
        cluster_resource_blacklist: Items<Listed<'a>>,
        namespace_resource_whitelist: Option<Items<Listed<'a>>>,
        namespace_resource_blacklist: Items<Listed<'a>>,
    }
    struct Destination<'a> {
        server: Str<'a>,
        name: Str<'a>,
        namespace: Str<'a>,
        default_service_account: Str<'a>,
    }
    struct Listed<'a> {
        group: Str<'a>,
        kind: Str<'a>,
        name: Str<'a>,
    }
}

/// A name, or a pattern for names.
pub enum Names {
    One(String),
    Matching(Pattern),
}

impl Names {
    fn glob(text: &str) -> Self {
        let is_plain = !text.contains(['*', '?', '[', '{', '\\']);
        if is_plain { Self::One(text.into()) } else { Self::Matching(Pattern::glob(text)) }
    }

    /// A list of namespaces also takes `/REGEX/`.
    pub fn in_list(text: &str) -> Self {
        let regex = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        regex.map_or_else(|| Self::glob(text), |regex| Self::Matching(Pattern::regex(regex)))
    }

    /// Absent where that is unknown.
    pub fn fit(&self, name: &str) -> Option<bool> {
        match self {
            Self::One(one) => Some(one == name),
            Self::Matching(pattern) => pattern.fits(name),
        }
    }

    pub fn one(&self) -> Option<&str> {
        if let Self::One(name) = self { Some(name) } else { None }
    }
}

/// Whether a glob fits, where a leading `!` turns it round. One that only Go compiles is taken to fit.
fn fits(glob: &str, text: &str) -> bool {
    let turned = glob.strip_prefix('!');
    glob == "*" || Names::glob(turned.unwrap_or(glob)).fit(text) != Some(turned.is_some())
}

pub struct Project<'a> {
    /// Absent for the one that Argo CD makes.
    pub object: Option<&'a Object>,
    /// The other namespaces whose Applications may name it.
    pub sources: Vec<Names>,
    /// The namespaces of this cluster that it may deploy to, and those that it may not.
    pub destinations: Vec<Names>,
    denied: Vec<Names>,
    /// It may make something that runs Pods, or a RoleBinding.
    pub runs_pods: bool,
    pub binds_cluster_roles: bool,
    /// With impersonation, whom it deploys as: `NAMESPACE:NAME`, or a name in each of these namespaces.
    pub accounts: Vec<(Names, String)>,
}

impl<'a> Project<'a> {
    pub fn parse(object: Option<&'a Object>) -> Result<Self, Fault> {
        let spec = json::parse::<Document>(object.map_or(DEFAULT, |object| &object.json))?.spec.0;
        let (mut destinations, mut denied) = (Vec::new(), Vec::new());
        for Destination { server, name, namespace, .. } in spec.destinations.iter() {
            let is_here = fits(server, SERVER) || fits(name, CLUSTER_NAME);
            match namespace.strip_prefix('!') {
                Some(others) if is_here => {
                    destinations.push(Names::glob("*"));
                    denied.push(Names::glob(others));
                }
                None if is_here => destinations.push(Names::glob(namespace)),
                None if server.starts_with('!') => denied.push(Names::glob(namespace)),
                _ => {}
            }
        }
        let is_in = |list: &[Listed], kind: Kind, counts: fn(&Listed) -> bool| {
            list.iter()
                .any(|each| counts(each) && fits(&each.group, kind.group()) && fits(&each.kind, kind.name()))
        };
        // An item that forbids some names leaves all others.
        let forbids = |list: &[Listed], kind| is_in(list, kind, |each| ["", "*"].contains(&&*each.name));
        let allows_namespaced = |kind: &Kind| {
            spec.namespace_resource_whitelist.as_ref().is_none_or(|list| is_in(list, *kind, |_| true))
                && !forbids(&spec.namespace_resource_blacklist, *kind)
        };
        let allows_cluster_wide = |kind: Kind| {
            is_in(&spec.cluster_resource_whitelist, kind, |_| true)
                && !forbids(&spec.cluster_resource_blacklist, kind)
        };
        let makers = Workload::KINDS.iter().filter(|kind| **kind != Kind::PodTemplate);
        let accounts = spec.destination_service_accounts.iter().filter(|each| fits(&each.server, SERVER));
        Ok(Self {
            object,
            sources: spec.source_namespaces.iter().map(|text| Names::in_list(text)).collect(),
            runs_pods: makers.chain(&[Kind::RoleBinding]).any(allows_namespaced),
            binds_cluster_roles: !destinations.is_empty()
                && [Kind::ClusterRoleBinding, Kind::ClusterRole].into_iter().any(allows_cluster_wide),
            accounts: accounts
                .map(|each| (Names::glob(&each.namespace), each.default_service_account.to_string()))
                .collect(),
            destinations,
            denied,
        })
    }

    /// Present if it may deploy to the namespace, and then says whether that is certain.
    pub fn deploys_to(&self, namespace: &str) -> Option<bool> {
        let is_denied = self.denied.iter().any(|names| names.fit(namespace) == Some(true));
        pattern::any(self.destinations.iter().map(|names| names.fit(namespace))).filter(|_| !is_denied)
    }
}
