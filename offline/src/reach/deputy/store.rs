//! The stores of external-secrets, and which of them read this cluster's own Secrets.

use std::collections::BTreeMap;

use pki_contract::internals::resource::rbac::Subject;
use pki_contract::internals::resource::{
    Fault, Items, Kind, LabelSelector, Nullable, Pairs, Str, json, views,
};
use regex::Regex;

use crate::Object;

views! {
    struct Document<'a> { spec: Nullable<Spec<'a>> }
    struct Spec<'a> {
        provider: Nullable<Provider<'a>>,
        conditions: Items<ConditionSpec<'a>>,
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
    struct ConditionSpec<'a> {
        namespaces: Items<Str<'a>>,
        namespace_regexes: Items<Str<'a>>,
        namespace_selector: Option<LabelSelector<'a>>,
    }
}

/// The labels of each Namespace in the input.
pub type Namespaces<'a> = BTreeMap<&'a str, Pairs<'a>>;

/// The API server gives every Namespace this label.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Stands for the namespaces that a selector picks, where the input has none of them.
pub const ANY_NAMESPACE: &str = "*";

/// A SecretStore or a ClusterSecretStore with the provider `kubernetes`.
pub struct Store<'a> {
    pub object: &'a Object,
    /// The namespace that it reads.
    pub remote_namespace: String,
    /// It names no server, or this cluster's own Service. Any other may well be another cluster.
    pub is_local: bool,
    /// Absent where it signs in with a token or a certificate.
    account: Option<Named<'a>>,
    conditions: Vec<(ConditionSpec<'a>, Vec<Regex>)>,
}

impl<'a> Store<'a> {
    /// Absent for another provider.
    pub fn parse(object: &'a Object) -> Result<Option<Self>, Fault> {
        let Spec { provider, conditions } = json::parse::<Document>(&object.json)?.spec.0;
        let Some(Kubernetes { remote_namespace, server, auth, auth_ref }) = provider.0.kubernetes else {
            return Ok(None);
        };
        let host = server.url.trim_start_matches("https://").split([':', '/']).next().unwrap_or_default();
        let is_own_service =
            ["", "kubernetes.default"].contains(&host) || host.starts_with("kubernetes.default.svc");
        let compile = |condition: ConditionSpec<'a>| {
            let patterns =
                condition.namespace_regexes.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect();
            (condition, patterns)
        };
        Ok(Some(Self {
            object,
            remote_namespace: if remote_namespace.is_empty() { "default" } else { &remote_namespace }.into(),
            is_local: is_own_service && auth_ref.is_none(),
            account: auth.0.service_account,
            conditions: conditions.0.into_iter().map(compile).collect(),
        }))
    }

    pub fn is_cluster_wide(&self) -> bool {
        self.object.kind == Some(Kind::ClusterSecretStore)
    }

    pub fn selects_by_label(&self) -> bool {
        self.conditions.iter().any(|(condition, _)| condition.namespace_selector.is_some())
    }

    /// Whether objects of the namespace may use it.
    pub fn serves(&self, namespace: &str, namespaces: &Namespaces) -> bool {
        if !self.is_cluster_wide() {
            return self.object.place.namespace == namespace;
        }
        let mut only_name = Pairs::default();
        only_name.set(NAME_LABEL, namespace);
        let labels = namespaces.get(namespace).unwrap_or(&only_name);
        self.conditions.is_empty()
            || namespace == ANY_NAMESPACE
            || self.conditions.iter().any(|(condition, patterns)| {
                condition.namespaces.iter().any(|listed| &**listed == namespace)
                    || patterns.iter().any(|pattern| pattern.is_match(namespace))
                    || condition.namespace_selector.as_ref().is_some_and(|selector| selector.selects(labels))
            })
    }

    /// Whom it reads as for an object of the namespace. Only a ClusterSecretStore can name another's account.
    pub fn identity(&self, namespace: &str) -> Option<Subject> {
        let account = self.account.as_ref()?;
        let is_elsewhere = self.is_cluster_wide() && !account.namespace.is_empty();
        Some(Subject::account(if is_elsewhere { &account.namespace } else { namespace }, &account.name))
    }
}
