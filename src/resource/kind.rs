//! The kinds that the policy judges or looks up.

macro_rules! kinds {
    ($($kind:ident: $group:literal $version:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($kind,)+
        }

        impl Kind {
            pub const NAMES: &[&str] = &[$(stringify!($kind)),+];

            pub fn find(group: &str, name: &str) -> Option<Self> {
                match (name, group) {
                    $((stringify!($kind), $group) => Some(Self::$kind),)+
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)+
                }
            }

            pub fn api_version(self) -> &'static str {
                match self {
                    $(Self::$kind => concat!($group, "/", $version),)+
                }
                .trim_start_matches('/')
            }
        }
    };
}

kinds! {
    Secret: "" "v1",
    ConfigMap: "" "v1",
    Namespace: "" "v1",
    Certificate: "cert-manager.io" "v1",
    Role: "rbac.authorization.k8s.io" "v1",
    ApplicationDefinition: "cozystack.io" "v1alpha1",
    Alert: "notification.toolkit.fluxcd.io" "v1beta3",
    Karmada: "operator.karmada.io" "v1alpha1",
    SecretCopier: "secrets.educates.dev" "v1beta1",
    SecretExporter: "secrets.educates.dev" "v1beta1",
    SecretImporter: "secrets.educates.dev" "v1beta1",
}

impl Kind {
    pub fn is_namespaced(self) -> bool {
        !matches!(self, Self::Namespace | Self::ApplicationDefinition | Self::SecretCopier)
    }
}
