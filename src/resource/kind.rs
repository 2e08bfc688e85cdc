//! The table of kinds: all that the policy judges or looks up, and all that the offline rules join.

use Scope::{Cluster, Namespaced};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Cluster,
    Namespaced,
}

struct Row {
    name: &'static str,
    group: &'static str,
    version: &'static str,
    plural: &'static str,
    scope: Scope,
    content: &'static [&'static str],
    subresources: &'static [&'static str],
}

macro_rules! kinds {
    ($($kind:ident: $group:literal $version:literal $plural:literal $scope:ident
        [$($content:literal),*] $(through [$($subresource:literal),+])?,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($kind,)+
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),+];
            pub const NAMES: &[&str] = &[$(stringify!($kind)),+];

            fn row(self) -> &'static Row {
                match self {
                    $(Self::$kind => &Row {
                        name: stringify!($kind),
                        group: $group,
                        version: $version,
                        plural: $plural,
                        scope: $scope,
                        content: &[$($content),*],
                        subresources: &[$($($subresource),+)?],
                    },)+
                }
            }
        }
    };
}

// Kind: group, version, plural, scope, the fields that are its content, and any subresources that change them.
kinds! {
    Secret: "" "v1" "secrets" Namespaced ["type", "immutable", "data", "stringData"],
    ConfigMap: "" "v1" "configmaps" Namespaced ["immutable", "data", "binaryData"],
    Namespace: "" "v1" "namespaces" Cluster ["spec"],
    ServiceAccount: "" "v1" "serviceaccounts" Namespaced ["secrets", "imagePullSecrets"],

    Certificate: "cert-manager.io" "v1" "certificates" Namespaced ["spec"],
    CertificateRequest: "cert-manager.io" "v1" "certificaterequests" Namespaced ["spec"],
    Issuer: "cert-manager.io" "v1" "issuers" Namespaced ["spec"],
    ClusterIssuer: "cert-manager.io" "v1" "clusterissuers" Cluster ["spec"],
    Ingress: "networking.k8s.io" "v1" "ingresses" Namespaced ["spec"],
    Gateway: "gateway.networking.k8s.io" "v1" "gateways" Namespaced ["spec"],

    Role: "rbac.authorization.k8s.io" "v1" "roles" Namespaced ["rules"],
    ClusterRole: "rbac.authorization.k8s.io" "v1" "clusterroles" Cluster ["rules", "aggregationRule"],
    RoleBinding: "rbac.authorization.k8s.io" "v1" "rolebindings" Namespaced ["roleRef", "subjects"],
    ClusterRoleBinding: "rbac.authorization.k8s.io" "v1" "clusterrolebindings" Cluster ["roleRef", "subjects"],

    Pod: "" "v1" "pods" Namespaced ["spec"] through ["ephemeralcontainers"],
    PodTemplate: "" "v1" "podtemplates" Namespaced ["template"],
    ReplicationController: "" "v1" "replicationcontrollers" Namespaced ["spec"],
    Deployment: "apps" "v1" "deployments" Namespaced ["spec"],
    ReplicaSet: "apps" "v1" "replicasets" Namespaced ["spec"],
    StatefulSet: "apps" "v1" "statefulsets" Namespaced ["spec"],
    DaemonSet: "apps" "v1" "daemonsets" Namespaced ["spec"],
    Job: "batch" "v1" "jobs" Namespaced ["spec"],
    CronJob: "batch" "v1" "cronjobs" Namespaced ["spec"],

    ExternalSecret: "external-secrets.io" "v1" "externalsecrets" Namespaced ["spec"],
    ClusterExternalSecret: "external-secrets.io" "v1" "clusterexternalsecrets" Cluster ["spec"],
    PushSecret: "external-secrets.io" "v1alpha1" "pushsecrets" Namespaced ["spec"],
    SecretStore: "external-secrets.io" "v1" "secretstores" Namespaced ["spec"],
    ClusterSecretStore: "external-secrets.io" "v1" "clustersecretstores" Cluster ["spec"],

    ApplicationDefinition: "cozystack.io" "v1alpha1" "applicationdefinitions" Cluster ["spec"],
    TenantProjection: "internal.cozystack.io" "v1alpha1" "tenantprojections" Namespaced ["spec"],
    Alert: "notification.toolkit.fluxcd.io" "v1beta3" "alerts" Namespaced ["spec"],
    Karmada: "operator.karmada.io" "v1alpha1" "karmadas" Namespaced ["spec"],
    SecretCopier: "secrets.educates.dev" "v1beta1" "secretcopiers" Cluster ["spec"],
    SecretExporter: "secrets.educates.dev" "v1beta1" "secretexporters" Namespaced ["spec"],
    SecretImporter: "secrets.educates.dev" "v1beta1" "secretimporters" Namespaced ["spec"],
}

impl Kind {
    pub fn find(group: &str, name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name && kind.group() == group)
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn group(self) -> &'static str {
        self.row().group
    }

    /// The version that look-ups and webhooks ask for. An object of any version is judged.
    pub fn version(self) -> &'static str {
        self.row().version
    }

    pub fn api_version(self) -> String {
        match self.group() {
            "" => self.version().into(),
            group => format!("{group}/{}", self.version()),
        }
    }

    pub fn plural(self) -> &'static str {
        self.row().plural
    }

    pub fn is_namespaced(self) -> bool {
        self.row().scope == Namespaced
    }

    /// The top-level fields whose change is more than a change of metadata.
    pub fn content(self) -> &'static [&'static str] {
        self.row().content
    }

    /// Subresources through which the content can change, so that writes to them are judged too.
    pub fn subresources(self) -> &'static [&'static str] {
        self.row().subresources
    }
}
