//! cert-manager's Issuers and ClusterIssuers, and the Secrets that they sign with.

use std::collections::{BTreeMap, HashSet};

use pki_contract::internals::resource::{Fault, Kind, is_subdomain};
use serde_json::Value;

use crate::input::json::Map;
use crate::{Manifests, Object};

const USUAL_NAMESPACE: &str = "cert-manager";
const NAMESPACE_FLAG: &str = "--cluster-resource-namespace";

/// What signs for an issuer.
#[derive(PartialEq)]
pub enum Backend {
    /// The CA in the Secret of this name.
    Ca(String),
    /// Each certificate's own key.
    SelfSigned,
    /// Something outside the cluster, such as ACME or Vault.
    External,
}

pub struct Issuer<'a> {
    pub object: &'a Object,
    pub backend: Backend,
}

pub struct Issuers<'a> {
    /// Where ClusterIssuers find their Secrets.
    pub cluster_namespace: String,
    /// Those whose spec could not be read.
    pub faults: Vec<(&'a Object, Fault)>,
    /// By namespace and name, of which the input may have several. A ClusterIssuer's namespace is empty.
    by_name: BTreeMap<(&'a str, &'a str), Vec<Issuer<'a>>>,
}

impl<'a> Issuers<'a> {
    pub(super) fn read(manifests: &'a Manifests) -> Self {
        let (mut by_name, mut faults) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for object in &manifests.objects {
            if matches!(object.kind, Some(Kind::Issuer | Kind::ClusterIssuer)) {
                let backend = backend(object).unwrap_or_else(|fault| {
                    faults.push((&**object, fault));
                    Backend::External
                });
                by_name
                    .entry((&*object.place.namespace, &*object.place.name))
                    .or_default()
                    .push(Issuer { object, backend });
            }
        }
        let cluster_namespace = configured_namespace(manifests)
            .or_else(|| likely_namespace(manifests, by_name.values().flatten()))
            .unwrap_or_else(|| USUAL_NAMESPACE.into());
        Self { cluster_namespace, faults, by_name }
    }

    /// ClusterIssuers first.
    pub fn all(&self) -> impl Iterator<Item = &Issuer<'a>> {
        self.by_name.values().flatten()
    }

    /// The issuer that `Kind/name` means in this namespace. Of several, one with a CA in the cluster.
    pub fn find<'s>(&'s self, namespace: &'s str, reference: &'s str) -> Option<&'s Issuer<'s>> {
        let named = match reference.split_once('/')? {
            ("ClusterIssuer", name) => self.by_name.get(&("", name)),
            ("Issuer", name) => self.by_name.get(&(namespace, name)),
            _ => None,
        }?;
        named.iter().find(|issuer| matches!(issuer.backend, Backend::Ca(_))).or(named.first())
    }

    /// The namespace and name of the Secret that the issuer signs with.
    pub fn secret_of<'s>(&'s self, issuer: &'s Issuer) -> Option<(&'s str, &'s str)> {
        let Backend::Ca(name) = &issuer.backend else { return None };
        let own = &issuer.object.place.namespace;
        Some((if own.is_empty() { &self.cluster_namespace } else { own }, name))
    }
}

fn backend(issuer: &Object) -> Result<Backend, Fault> {
    let object = Map::parse(&issuer.json).unwrap_or_default();
    let spec = object.map("spec");
    match spec.map("ca").text("secretName").filter(|name| is_subdomain(name)) {
        Some(name) => Ok(Backend::Ca(name)),
        None if spec.value("ca").is_some() => Err(Fault::new(
            "spec.ca",
            "names no Secret, so the CA that it signs with is unknown; write `ca: {secretName: NAME}`",
        )),
        None if object.value("spec").is_some_and(|spec| Map::parse(spec.get()).is_none()) => {
            Err(Fault::new("spec", "is not a map, so what the issuer signs with is unknown; mend it"))
        }
        None if spec.has("selfSigned") => Ok(Backend::SelfSigned),
        None => Ok(Backend::External),
    }
}

/// What the flag of cert-manager's controller says, if its Deployment is in the input.
fn configured_namespace(manifests: &Manifests) -> Option<String> {
    let deployments = manifests.objects.iter().filter(|object| object.kind == Some(Kind::Deployment));
    let mut namespaces: Vec<String> = deployments
        .filter(|object| object.json.contains(NAMESPACE_FLAG))
        .filter_map(|object| namespace_flag(object))
        .collect();
    namespaces.sort_unstable();
    namespaces.dedup();
    // With several installations there is no telling which one serves a ClusterIssuer.
    namespaces.pop().filter(|_| namespaces.is_empty())
}

fn namespace_flag(deployment: &Object) -> Option<String> {
    let value: Value = serde_json::from_str(&deployment.json).ok()?;
    let containers = value.pointer("/spec/template/spec/containers")?.as_array()?;
    // External issuers have a flag of the same name, for their own kinds.
    let controller = containers.iter().find(|container| {
        container
            .get("name")
            .and_then(Value::as_str)
            .is_some_and(|name| name.ends_with("cert-manager-controller"))
    })?;
    let mut arguments = controller.get("args")?.as_array()?.iter().filter_map(Value::as_str);
    match arguments.find_map(|argument| argument.strip_prefix(NAMESPACE_FLAG)?.strip_prefix('='))? {
        "$(POD_NAMESPACE)" => Some(deployment.place.namespace.clone()),
        given => is_subdomain(given).then(|| given.to_owned()),
    }
}

/// Of the namespaces that have a Secret which a ClusterIssuer names, cert-manager's own or the only one.
fn likely_namespace<'i>(
    manifests: &Manifests,
    issuers: impl Iterator<Item = &'i Issuer<'i>>,
) -> Option<String> {
    let mut wanted = HashSet::new();
    for issuer in issuers.filter(|issuer| issuer.object.kind == Some(Kind::ClusterIssuer)) {
        if let Backend::Ca(name) = &issuer.backend {
            wanted.insert(name);
        }
    }
    let secrets = || manifests.objects.iter().filter(|object| object.kind == Some(Kind::Secret));
    let named = secrets().filter(|secret| wanted.contains(&secret.place.name));
    let mut namespaces: Vec<&str> = named.map(|secret| &*secret.place.namespace).collect();
    namespaces.sort_unstable();
    namespaces.dedup();
    let is_usual_in_use = secrets().any(|secret| secret.place.namespace == USUAL_NAMESPACE);
    let likely = match namespaces.as_slice() {
        all if all.contains(&USUAL_NAMESPACE) => None,
        [only] if !is_usual_in_use => Some(only),
        // kube-system is the flag's default.
        all => all.iter().find(|name| name.contains(USUAL_NAMESPACE) || **name == "kube-system"),
    };
    likely.map(|name| (*name).to_owned())
}
