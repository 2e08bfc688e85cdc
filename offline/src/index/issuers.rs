//! cert-manager's Issuers and ClusterIssuers, and the Secrets that they sign with.

mod controller;

use std::collections::{BTreeMap, HashSet};

use pki_contract::internals::contract::schema::CertificateLimit;
use pki_contract::internals::resource::{Fault, Kind, is_subdomain};

use crate::input::json::Map;
use crate::{Manifests, Object};
use controller::Controller;

const USUAL_NAMESPACE: &str = "cert-manager";

/// What signs for an issuer.
#[derive(PartialEq)]
pub enum Backend {
    /// The CA in the Secret of this name.
    Ca(String),
    /// Each certificate's own key.
    SelfSigned,
    /// The ACME server at this URL.
    Acme(String),
    /// Something else outside the cluster, such as Vault.
    External,
}

pub struct Issuer<'a> {
    pub object: &'a Object,
    pub backend: Backend,
}

pub struct Issuers<'a> {
    /// Where ClusterIssuers find their Secrets.
    pub cluster_namespace: String,
    /// With several installations there is no telling which one serves an issuer.
    controllers: Vec<Controller>,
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
        let controllers = Controller::all(manifests);
        let cluster_namespace = agreed(&controllers, Controller::cluster_namespace)
            .or_else(|| likely_namespace(manifests, by_name.values().flatten()))
            .unwrap_or_else(|| USUAL_NAMESPACE.into());
        Self { cluster_namespace, controllers, faults, by_name }
    }

    /// ClusterIssuers first.
    pub fn all(&self) -> impl Iterator<Item = &Issuer<'a>> {
        self.by_name.values().flatten()
    }

    /// The ClusterIssuers of a CA that none of these limits is for.
    pub fn unlimited<'s>(&'s self, limits: &'s [&CertificateLimit]) -> impl Iterator<Item = &'a Object> + 's {
        let of_cas = self.all().filter(|issuer| matches!(issuer.backend, Backend::Ca(_)));
        let shared =
            of_cas.map(|issuer| issuer.object).filter(|object| object.kind == Some(Kind::ClusterIssuer));
        shared.filter(|object| {
            let reference = format!("ClusterIssuer/{}", object.place.name);
            !limits.iter().any(|limit| limit.scope.issuers.admits_issuer(&reference))
        })
    }

    /// Whether cert-manager's Deployment is in the input.
    pub fn knows_its_flags(&self) -> bool {
        !self.controllers.is_empty()
    }

    /// A flag of cert-manager's controller.
    pub fn flag(&self, name: &str) -> Option<String> {
        agreed(&self.controllers, |controller| controller.flag(name).map(String::from))
    }

    /// The name under which cert-manager's controller writes.
    pub fn controller_user(&self) -> Option<String> {
        agreed(&self.controllers, Controller::user)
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

/// The answer, if every installation that has one gives the same.
fn agreed<T: PartialEq>(controllers: &[Controller], ask: impl Fn(&Controller) -> Option<T>) -> Option<T> {
    let mut answers = controllers.iter().filter_map(ask);
    let first = answers.next()?;
    answers.all(|other| other == first).then_some(first)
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
        None => Ok(spec.map("acme").text("server").map_or(Backend::External, Backend::Acme)),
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
