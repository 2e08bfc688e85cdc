//! How cert-manager's controller is set up, if its Deployment is in the input.

use pki_contract::internals::resource::{Kind, is_subdomain};
use serde_json::Value;

use crate::{Manifests, Object};

/// The name that cert-manager's chart gives the container. External issuers have flags of the same names.
const CONTAINER: &str = "cert-manager-controller";

pub struct Controller {
    namespace: String,
    account: String,
    arguments: Vec<String>,
}

impl Controller {
    /// Every installation in the input.
    pub(super) fn all(manifests: &Manifests) -> Vec<Self> {
        let deployments = manifests.objects.iter().filter(|object| object.kind == Some(Kind::Deployment));
        deployments
            .filter(|object| object.json.contains(CONTAINER))
            .filter_map(|object| Self::of(object))
            .collect()
    }

    fn of(deployment: &Object) -> Option<Self> {
        let value: Value = serde_json::from_str(&deployment.json).ok()?;
        let pod = value.pointer("/spec/template/spec")?;
        let is_controller = |container: &&Value| {
            container.get("name").and_then(Value::as_str).is_some_and(|name| name.ends_with(CONTAINER))
        };
        let container = pod.get("containers")?.as_array()?.iter().find(is_controller)?;
        let arguments = container.get("args").and_then(Value::as_array).into_iter().flatten();
        Some(Self {
            namespace: deployment.place.namespace.clone(),
            account: pod.get("serviceAccountName").and_then(Value::as_str).unwrap_or("default").into(),
            arguments: arguments.filter_map(Value::as_str).map(String::from).collect(),
        })
    }

    /// `--name=value` or `--name value`. The last one counts, and the chart puts `extraArgs` after its own.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.arguments.iter().enumerate().rev().find_map(|(at, argument)| {
            match argument.strip_prefix("--")?.strip_prefix(name)? {
                "" => self.arguments.get(at + 1).map(String::as_str),
                rest => rest.strip_prefix('='),
            }
        })
    }

    /// Where ClusterIssuers find their Secrets.
    pub(super) fn cluster_namespace(&self) -> Option<String> {
        match self.flag("cluster-resource-namespace")? {
            "$(POD_NAMESPACE)" => Some(self.namespace.clone()),
            given => is_subdomain(given).then(|| given.into()),
        }
    }

    /// The name under which it writes.
    pub fn user(&self) -> Option<String> {
        let Self { namespace, account, .. } = self;
        (is_subdomain(namespace) && is_subdomain(account))
            .then(|| format!("system:serviceaccount:{namespace}:{account}"))
    }
}
