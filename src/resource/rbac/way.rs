//! The ways to a key, and the permissions that open them.

use super::policy_rule::{Objects, Permission, PolicyRule};

/// From the most direct to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Read,
    Workload,
    Exec,
    Grant,
    Node,
    Deputy,
    Become,
    Issuer,
}

impl Way {
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Workload => "workload",
            Self::Exec => "exec",
            Self::Grant => "grant",
            Self::Node => "node",
            Self::Deputy => "deputy",
            Self::Become => "become",
            Self::Issuer => "issuer",
        }
    }
}

const RBAC: &str = "rbac.authorization.k8s.io";

impl Permission {
    /// To create one of the objects, or to change one.
    pub const fn to_write(resources: &'static [(&'static str, &'static str)]) -> Self {
        Self { resources, named: &["update", "patch"], unnamed: &["create"] }
    }

    pub const fn by_name(
        resources: &'static [(&'static str, &'static str)],
        named: &'static [&'static str],
    ) -> Self {
        Self { resources, named, unnamed: &[] }
    }
}

/// Each of these verbs answers with the data. A list or a watch can be narrowed to one name.
pub const READ_SECRETS: Permission = Permission {
    resources: &[("", "secrets")],
    named: &["get", "list", "watch", "patch"],
    unnamed: &["list", "watch", "deletecollection"],
};

/// A PodTemplate is left out, since nothing makes Pods from it.
pub const RUN_PODS: Permission = Permission::to_write(&[
    ("", "pods"),
    ("", "replicationcontrollers"),
    ("apps", "deployments"),
    ("apps", "replicasets"),
    ("apps", "statefulsets"),
    ("apps", "daemonsets"),
    ("batch", "jobs"),
    ("batch", "cronjobs"),
]);

/// Over a WebSocket these are a `get`, and many servers ask for no more.
pub const ENTER_PODS: Permission =
    Permission::by_name(&[("", "pods/exec"), ("", "pods/attach")], &["create", "get"]);

/// The new container can take any Secret of the namespace into its environment.
pub const ADD_CONTAINERS: Permission =
    Permission::by_name(&[("", "pods/ephemeralcontainers")], &["update", "patch"]);

pub const PROXY_NODES: Permission = Permission::by_name(&[("", "nodes/proxy")], &["create", "get"]);

pub const WRITE_ROLE_BINDINGS: Permission = Permission::to_write(&[(RBAC, "rolebindings")]);
pub const WRITE_CLUSTER_ROLE_BINDINGS: Permission = Permission::to_write(&[(RBAC, "clusterrolebindings")]);
pub const BIND_ROLES: Permission = Permission::by_name(&[(RBAC, "roles")], &["bind"]);
pub const BIND_CLUSTER_ROLES: Permission = Permission::by_name(&[(RBAC, "clusterroles")], &["bind"]);

pub const WRITE_ROLES: Permission = Permission::to_write(&[(RBAC, "roles")]);
pub const WRITE_CLUSTER_ROLES: Permission = Permission::to_write(&[(RBAC, "clusterroles")]);
pub const ESCALATE_ROLES: Permission = Permission::by_name(&[(RBAC, "roles")], &["escalate"]);
pub const ESCALATE_CLUSTER_ROLES: Permission = Permission::by_name(&[(RBAC, "clusterroles")], &["escalate"]);

/// The roles that Kubernetes ships for people and that read every Secret where they are bound.
pub const BUILT_IN_READERS: [&str; 3] = ["cluster-admin", "admin", "edit"];

/// Whether some role can be both written and raised above what its writer holds.
pub fn can_escalate(written: &Objects, raised: &Objects) -> bool {
    match written {
        Objects::All => !raised.is_none(),
        Objects::Named(names) => names.iter().any(|name| raised.contains(name)),
    }
}

/// The most direct way that one role opens to every Secret where it is bound, whatever else the
/// cluster holds. A RoleBinding grants nothing on objects outside namespaces, such as nodes.
pub fn to_every_secret(rules: &[PolicyRule], is_cluster_wide: bool) -> Option<Way> {
    let granted = |permission: &Permission| permission.granted_by(rules);
    let has = |permission: &Permission| !granted(permission).is_none();
    let can_bind = || {
        let cluster_roles = granted(&BIND_CLUSTER_ROLES);
        let binds_reader = BUILT_IN_READERS.iter().any(|name| cluster_roles.contains(name));
        has(&WRITE_ROLE_BINDINGS) && (binds_reader || granted(&BIND_ROLES) == Objects::All)
            || is_cluster_wide && binds_reader && has(&WRITE_CLUSTER_ROLE_BINDINGS)
    };
    let can_raise = || {
        can_escalate(&granted(&WRITE_ROLES), &granted(&ESCALATE_ROLES))
            || is_cluster_wide
                && can_escalate(&granted(&WRITE_CLUSTER_ROLES), &granted(&ESCALATE_CLUSTER_ROLES))
    };
    if granted(&READ_SECRETS) == Objects::All {
        Some(Way::Read)
    } else if has(&RUN_PODS) {
        Some(Way::Workload)
    } else if has(&ENTER_PODS) || has(&ADD_CONTAINERS) {
        Some(Way::Exec)
    } else if can_bind() || can_raise() {
        Some(Way::Grant)
    } else {
        (is_cluster_wide && has(&PROXY_NODES)).then_some(Way::Node)
    }
}
