//! The table of ways: each permission that bears on keys, and what it opens.

use super::permission::{Objects, Permission};
use super::way::Way;
use crate::resource::Kind;
use crate::resource::rbac::PolicyRule;

/// Which Secrets a way leads to, where the role is bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Those that the permission is granted on.
    Named,
    Every,
    /// Those that the Pods which it is granted on have.
    Mounted,
    /// Those that an issuer signs with.
    Signing,
    /// Every one, given something that no object shows.
    Unseen,
}

pub struct Row {
    pub power: Power,
    pub permission: Permission<'static>,
    /// Absent for one that only counts with another, or as a step to another subject.
    pub opens: Option<(Way, Extent)>,
    /// Its objects lie outside namespaces, so a RoleBinding does not grant it.
    is_cluster_scoped: bool,
}

macro_rules! table {
    ($($scope:ident $power:ident: $permission:expr $(=> $way:ident $extent:ident)?;)+) => {
        /// A row of the table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Power {
            $($power,)+
            /// One that the offline search adds and numbers, such as writing a controller's objects.
            Other(usize),
        }

        /// In the order of their ways.
        pub static TABLE: &[Row] = &[$(Row {
            power: Power::$power,
            permission: $permission,
            opens: table!(@opens $($way $extent)?),
            is_cluster_scoped: table!(@$scope),
        },)+];
    };
    (@opens) => { None };
    (@opens $way:ident $extent:ident) => { Some((Way::$way, Extent::$extent)) };
    (@cluster) => { true };
    (@namespaced) => { false };
}

const RBAC: &str = "rbac.authorization.k8s.io";
const ADMISSION: &str = "admissionregistration.k8s.io";
const CERTIFICATES: &str = "certificates.k8s.io";
const GATEWAY: &str = "gateway.networking.k8s.io";
const CERT_MANAGER: &str = "cert-manager.io";
const EXTERNAL: &str = "external-secrets.io";

table! {
    namespaced ReadSecrets: Permission::to_read(&[("", "secrets")]) => Read Named;
    // A PodTemplate is left out, since nothing makes Pods from it.
    namespaced RunPods: Permission::to_write(&[
        ("", "pods"), ("", "replicationcontrollers"), ("batch", "jobs"), ("batch", "cronjobs"),
        ("apps", "deployments"), ("apps", "replicasets"), ("apps", "statefulsets"), ("apps", "daemonsets"),
    ]).any() => Workload Every;
    // The new container can take any Secret of the namespace into its environment.
    namespaced AddContainers:
        Permission::to(&["update", "patch"], &[("", "pods/ephemeralcontainers")]).any() => Exec Every;
    // Over a WebSocket these are a `get`, and many servers ask for no more.
    namespaced EnterPods:
        Permission::to(&["create", "get"], &[("", "pods/exec"), ("", "pods/attach")]) => Exec Mounted;
    cluster ProxyNodes: Permission::to(&["create", "get"], &[("", "nodes/proxy")]).any() => Node Every;
    namespaced WritePushSecrets: Permission::to_write(&[(EXTERNAL, "pushsecrets")]).any() => Deputy Every;
    // Its `templateFrom` copies any Secret of the namespace.
    namespaced WriteExternalSecrets: Permission::to_write(&[(EXTERNAL, "externalsecrets")]).any() => Deputy Every;
    // The first two make the above in any namespace. A store sends any account's token to the server that it names.
    cluster WriteClusterTransfers: Permission::to_write(&[
        (EXTERNAL, "clusterpushsecrets"), (EXTERNAL, "clusterexternalsecrets"), (EXTERNAL, "clustersecretstores"),
    ]).any() => Deputy Every;
    cluster WriteWebhooks: Permission::to_write(&[
        (ADMISSION, "mutatingwebhookconfigurations"), (ADMISSION, "validatingwebhookconfigurations"),
    ]).any() => Webhook Unseen;
    // cert-manager makes a Certificate for each of the last four that has its annotation.
    namespaced RequestCertificates: Permission::to_write(&[
        (CERT_MANAGER, "certificates"), (CERT_MANAGER, "certificaterequests"), ("networking.k8s.io", "ingresses"),
        (GATEWAY, "gateways"), (GATEWAY, "listenersets"), ("gateway.networking.x-k8s.io", "xlistenersets"),
    ]).any() => Issuer Signing;
    namespaced WriteIssuers: Permission::to_write(&[(CERT_MANAGER, "issuers")]).any();
    cluster WriteClusterIssuers: Permission::to_write(&[(CERT_MANAGER, "clusterissuers")]).any();

    // See `GRANTS`.
    namespaced BindRoles: Permission::to(&["bind"], &[(RBAC, "roles")]);
    namespaced BindClusterRoles: Permission::to(&["bind"], &[(RBAC, "clusterroles")]);
    namespaced WriteRoleBindings: Permission::to_write(&[(RBAC, "rolebindings")]).any();
    cluster WriteClusterRoleBindings: Permission::to_write(&[(RBAC, "clusterrolebindings")]).any();
    namespaced EscalateRoles: Permission::to(&["escalate"], &[(RBAC, "roles")]);
    cluster EscalateClusterRoles: Permission::to(&["escalate"], &[(RBAC, "clusterroles")]);
    namespaced WriteRoles: Permission::to_write(&[(RBAC, "roles")]);
    cluster WriteClusterRoles: Permission::to_write(&[(RBAC, "clusterroles")]);

    // Steps of the way `become`.
    cluster ImpersonateUsers: Permission::to(&["impersonate"], &[("", "users")]);
    cluster ImpersonateGroups: Permission::to(&["impersonate"], &[("", "groups")]);
    namespaced ImpersonateAccounts: Permission::to(&["impersonate"], &[("", "serviceaccounts")]);
    namespaced CreateTokens: Permission::to(&["create"], &[("", "serviceaccounts/token")]);
    namespaced CreateSecrets: Permission::to_create(&[("", "secrets")]);
    namespaced WriteSecretStores: Permission::to_write(&[(EXTERNAL, "secretstores")]).any();

    // See `CLIENT_CERTIFICATE`.
    cluster ApproveForSigners: Permission::to(&["approve"], &[(CERTIFICATES, "signers")]);
    cluster CreateSigningRequests: Permission::to_create(&[(CERTIFICATES, "certificatesigningrequests")]);
    cluster ReadSigningRequests: Permission::to_read(&[(CERTIFICATES, "certificatesigningrequests")]).any();
    cluster ApproveSigningRequests:
        Permission::to(&["update", "patch"], &[(CERTIFICATES, "certificatesigningrequests/approval")]).any();
}

impl Power {
    fn row(self) -> Option<&'static Row> {
        TABLE.iter().find(|row| row.power == self)
    }

    pub fn is_cluster_scoped(self) -> bool {
        self.row().is_some_and(|row| row.is_cluster_scoped)
    }

    pub fn granted_by(self, rules: &[PolicyRule]) -> Objects {
        self.row().map_or(Objects::Named(Vec::new()), |row| row.permission.granted_by(rules))
    }
}

/// With `ApproveForSigners` on one of `CLIENT_SIGNERS`, these give a certificate for any user.
pub const CLIENT_CERTIFICATE: [Power; 3] =
    [Power::CreateSigningRequests, Power::ApproveSigningRequests, Power::ReadSigningRequests];

/// Unlike RBAC, the check of an approval takes a star for all signers of a domain.
pub const CLIENT_SIGNERS: [&str; 2] = ["kubernetes.io/kube-apiserver-client", "kubernetes.io/*"];

/// The way `grant`: a power that lifts Kubernetes' check against escalation, and the write that it lifts it for.
pub struct Grant {
    pub lift: Power,
    pub write: Power,
}

pub static GRANTS: [Grant; 5] = [
    Grant { lift: Power::BindClusterRoles, write: Power::WriteRoleBindings },
    Grant { lift: Power::BindRoles, write: Power::WriteRoleBindings },
    Grant { lift: Power::EscalateRoles, write: Power::WriteRoles },
    Grant { lift: Power::BindClusterRoles, write: Power::WriteClusterRoleBindings },
    Grant { lift: Power::EscalateClusterRoles, write: Power::WriteClusterRoles },
];

/// What a subject can give itself.
pub enum Granted<'o> {
    Anything,
    /// The Roles or the ClusterRoles of these names.
    Roles(Kind, &'o [String]),
}

impl Grant {
    /// The arguments are the objects on which the subject has the two powers.
    pub fn gives<'o>(&self, lifted: &'o Objects, written: &Objects) -> Option<Granted<'o>> {
        if lifted.is_none() || written.is_none() {
            return None;
        }
        match (self.lift, lifted) {
            (_, Objects::All) => Some(Granted::Anything),
            (Power::BindRoles, Objects::Named(names)) => Some(Granted::Roles(Kind::Role, names)),
            (Power::BindClusterRoles, Objects::Named(names)) => {
                Some(Granted::Roles(Kind::ClusterRole, names))
            }
            (_, Objects::Named(names)) => {
                names.iter().any(|name| written.contains(name)).then_some(Granted::Anything)
            }
        }
    }
}
