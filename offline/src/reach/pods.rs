//! What a Pod has that someone who enters it can take: its Secrets, and its ServiceAccount's token.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::workload::Workload;
use pki_contract::internals::resource::{Kind, Resource};

use super::bindings::Bindings;
use super::edge::{Edge, through};
use crate::{Manifests, Object};

const TOKEN_TYPE: &str = "kubernetes.io/service-account-token";
const TOKEN_OWNER: &str = "kubernetes.io/service-account.name";

/// By namespace. Each is read when it is first asked about, since most never are.
pub struct Pods<'a>(HashMap<&'a str, (Vec<&'a Object>, OnceLock<Contents<'a>>)>);

/// A template stands for its Pods.
#[derive(Default)]
pub struct Contents<'a> {
    /// By the Secret's name, each with the fields that it takes. No fields means all.
    pub mounts: HashMap<String, Vec<(&'a Object, Vec<String>)>>,
    /// By the name of their ServiceAccount.
    pub running_as: BTreeMap<String, Vec<&'a Object>>,
    /// The Secrets that hold a lasting token, by the name of its ServiceAccount.
    pub tokens: BTreeMap<String, Vec<&'a Object>>,
}

impl<'a> Pods<'a> {
    pub fn list(manifests: &'a Manifests) -> Self {
        let mut by_namespace = HashMap::<_, (Vec<_>, _)>::new();
        for object in &manifests.objects {
            let is_wanted = match object.kind {
                Some(Kind::Secret) => object.json.contains("service-account-token"),
                // Nothing makes Pods from it.
                Some(Kind::PodTemplate) | None => false,
                Some(kind) => Workload::KINDS.contains(&kind),
            };
            if is_wanted {
                by_namespace.entry(object.place.namespace.as_str()).or_default().0.push(&**object);
            }
        }
        Self(by_namespace)
    }

    pub fn within(&self, namespace: &str) -> Option<&Contents<'a>> {
        let (objects, contents) = self.0.get(namespace)?;
        Some(contents.get_or_init(|| {
            let mut contents = Contents::default();
            for object in objects {
                contents.add(object);
            }
            contents
        }))
    }
}

impl<'a> Contents<'a> {
    /// The API server would refuse an object that cannot be read here, so there is no such Pod.
    fn add(&mut self, object: &'a Object) {
        let (Some(kind), budget) = (object.kind, Budget::default()) else { return };
        let Ok(resource) = Resource::parse(kind, &object.json, &object.place.namespace, &budget) else {
            return;
        };
        if kind == Kind::Secret {
            let owner = resource.meta.annotations.get(TOKEN_OWNER);
            if let Some(owner) = owner.filter(|_| resource.secret_type() == Some(TOKEN_TYPE)) {
                self.tokens.entry(owner.into()).or_default().push(object);
            }
        } else if let Ok(workload) = Workload::of(&resource) {
            self.running_as.entry(workload.account().into()).or_default().push(object);
            for mount in workload.mounts().into_iter().filter(|mount| mount.kind == Kind::Secret) {
                let fields = mount.fields.into_iter().map(String::from).collect();
                self.mounts.entry(mount.name.into()).or_default().push((object, fields));
            }
        }
    }
}

/// One for each binding that lets its subjects enter one of these Pods by naming it.
pub fn entered_by_name<'a>(
    bindings: &Bindings,
    way: Way,
    namespace: &str,
    pods: &[&'a Object],
) -> Vec<Edge<'a>> {
    let mut edges = Vec::new();
    for pod in pods {
        let own = pod.place.name.as_str();
        let names = match pod.kind {
            Some(Kind::Pod) => [own].into(),
            // A controller names its Pods after itself, as in `db-0`.
            _ => bindings.names(Power::EnterPods, namespace, &format!("{own}-")),
        };
        for name in names {
            edges.extend(through(bindings.on_named(way, Power::EnterPods, namespace, name), pod));
        }
    }
    edges
}
