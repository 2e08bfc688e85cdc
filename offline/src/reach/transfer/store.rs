//! The stores of external-secrets, and which of them read this cluster's own Secrets.

use pki_contract::internals::resource::rbac::Subject;
use pki_contract::internals::resource::{
    Fault, Items, Kind, LabelSelector, Metadata, Nullable, Pairs, Str, json, views,
};

use crate::Object;
use crate::reach::metadata::{ANY_NAMESPACE, Namespaces};
use crate::reach::pattern::{self, Pattern};

views! {
    struct Document<'a> {
        metadata: Nullable<Metadata<'a>>,
        spec: Nullable<Spec<'a>>,
    }
    struct Spec<'a> {
        provider: Nullable<Provider<'a>>,
        conditions: Items<Condition<'a>>,
    }
    struct Provider<'a> { kubernetes: Option<Kubernetes<'a>> }
    struct Kubernetes<'a> {
        remote_namespace: Str<'a>,
        server: Nullable<Server<'a>>,
        auth: Nullable<Auth<'a>>,
        auth_ref: Option<Named<'a>>,
    }
    struct Server<'a> { url: Str<'a> }
    struct Auth<'a> { service_account: Option<Named<'a>> }
    struct Named<'a> {
        name: Str<'a>,
        namespace: Str<'a>,
    }
    struct Condition<'a> {
        namespaces: Items<Str<'a>>,
        namespace_regexes: Items<Str<'a>>,
        namespace_selector: Option<LabelSelector<'a>>,
    }
}

#[derive(PartialEq)]
pub enum Backend {
    /// The Secrets of this namespace. The store names no server, or this cluster's own Service.
    ThisCluster(String),
    /// It names a server, which may well be another cluster's.
    OtherCluster,
    /// A provider other than `kubernetes`.
    External,
}

/// A SecretStore or a ClusterSecretStore.
pub struct Store<'a> {
    pub object: &'a Object,
    pub labels: Pairs<'a>,
    pub backend: Backend,
    /// Absent where it signs in with a token or a certificate.
    account: Option<Named<'a>>,
    conditions: Vec<(Condition<'a>, Vec<Pattern>)>,
}

impl<'a> Store<'a> {
    pub fn parse(object: &'a Object) -> Result<Self, Fault> {
        let Document { metadata, spec } = json::parse(&object.json)?;
        let (Spec { provider, conditions }, labels) = (spec.0, metadata.0.labels);
        let Some(Kubernetes { remote_namespace, server, auth, auth_ref }) = provider.0.kubernetes else {
            return Ok(Self {
                object,
                labels,
                backend: Backend::External,
                account: None,
                conditions: Vec::new(),
            });
        };
        let host = server.url.trim_start_matches("https://").split([':', '/']).next().unwrap_or_default();
        let is_own_service =
            ["", "kubernetes.default"].contains(&host) || host.starts_with("kubernetes.default.svc");
        let backend = match &*remote_namespace {
            _ if !is_own_service || auth_ref.is_some() => Backend::OtherCluster,
            "" => Backend::ThisCluster("default".into()),
            named => Backend::ThisCluster(named.into()),
        };
        let compile = |condition: Condition<'a>| {
            let patterns =
                condition.namespace_regexes.iter().map(|pattern| Pattern::regex(pattern)).collect();
            (condition, patterns)
        };
        let conditions = conditions.0.into_iter().map(compile).collect();
        Ok(Self { object, labels, backend, account: auth.0.service_account, conditions })
    }

    /// The namespace of this cluster that it reads and writes.
    pub fn local_namespace(&self) -> Option<&str> {
        match &self.backend {
            Backend::ThisCluster(namespace) => Some(namespace),
            Backend::OtherCluster | Backend::External => None,
        }
    }

    pub fn is_cluster_wide(&self) -> bool {
        self.object.kind == Some(Kind::ClusterSecretStore)
    }

    pub fn selects_by_label(&self) -> bool {
        self.conditions.iter().any(|(condition, _)| condition.namespace_selector.is_some())
    }

    /// Present if objects of the namespace may use it, and then says whether that is certain.
    pub fn serves(&self, namespace: &str, namespaces: &Namespaces) -> Option<bool> {
        if !self.is_cluster_wide() {
            return (self.object.place.namespace == namespace).then_some(true);
        }
        if self.conditions.is_empty() || namespace == ANY_NAMESPACE {
            return Some(true);
        }
        pattern::any(self.conditions.iter().flat_map(|(condition, patterns)| {
            let is_listed = condition.namespaces.iter().any(|listed| &**listed == namespace)
                || condition
                    .namespace_selector
                    .iter()
                    .any(|labels| namespaces.is_selected(namespace, labels));
            patterns.iter().map(|pattern| pattern.fits(namespace)).chain([Some(is_listed)])
        }))
    }

    /// Whom it reads as for an object of the namespace. Only a ClusterSecretStore can name another's account.
    pub fn identity(&self, namespace: &str) -> Option<Subject> {
        let account = self.account.as_ref()?;
        let is_elsewhere = self.is_cluster_wide() && !account.namespace.is_empty();
        Some(Subject::account(if is_elsewhere { &account.namespace } else { namespace }, &account.name))
    }
}
