//! The ownership table: engines, their entries, and how an entry picks its objects.

use super::clock::{Duration, Renewal};
use super::values::{Globs, List, Names, Text, TextMap, Unset, words};

words!(EntryRole { Ca = "ca", Leaf = "leaf", TrustAnchor = "trust-anchor", Credentials = "credentials", });
words!(Tier { Edge = "edge", Interior = "interior", });
words!(Minter { Operator = "operator", CertManager = "cert-manager", });
words!(
    /// An extended key usage, named as cert-manager names it.
    Usage {
        ServerAuth = "server auth",
        ClientAuth = "client auth",
        CodeSigning = "code signing",
        EmailProtection = "email protection",
        Timestamping = "timestamping",
        OcspSigning = "ocsp signing",
    }
);

schema! {
    /// Picks objects. Every field given must fit.
    #[derive(Clone, Default)]
    #[serde(default)]
    pub struct Match {
        pub namespaces: Globs,
        /// For a Certificate, its `secretName`.
        pub names: Globs,
        pub types: Globs,
        /// The role of the object's entry.
        pub roles: Globs,
        /// `Kind/name` in any case, or a name of any kind. On a Secret, read from cert-manager's annotations.
        pub issuers: Globs,
        /// Key to value glob.
        pub labels: TextMap,
        /// Key to value glob.
        pub annotations: TextMap,
        /// All of these must be present.
        pub data_keys: Option<List<Text>>,
        /// Whether an `exposed` item matches the object.
        pub exposed: Option<bool>,
        /// What the object holds: `ca-key`, `private-key` or `certificates`.
        pub material: Globs,
    }
}

impl Unset for Match {
    fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

schema! {
    /// One owner of a PKI, and the objects that make it up.
    pub struct Engine {
        pub name: Text,
        /// The value of the label `pki-contract/owner`.
        pub owner: Option<Text>,
        pub tier: Option<Tier>,
        pub minted_by: Option<Minter>,
        /// Users who may set the data of its Secrets.
        #[serde(default)]
        pub writers: Globs,
        /// Must fit as well as an entry's own match.
        #[serde(default, rename = "match")]
        pub scope: Match,
        #[serde(default)]
        pub secrets: List<Entry>,
        /// ConfigMaps that hand out trust, and so must hold no key.
        #[serde(default)]
        pub config_maps: List<Match>,
        /// What follows from this item at most warns, unless the rule is named under `rules`.
        #[serde(default)]
        pub warn_only: bool,
    }
}

/// An entry and an override take the same terms.
macro_rules! terms {
    ($($(#[$doc:meta])* $term:ident: $type:ty,)+) => {
        schema! {
            /// What the Secrets that it matches must be.
            #[derive(Clone)]
            pub struct Entry {
                #[serde(rename = "match")]
                pub scope: Match,
                pub role: EntryRole,
                $($(#[$doc])* pub $term: Option<$type>,)+
            }
        }

        schema! {
            /// Changes the given terms of a preset's entry, for the objects that it matches.
            pub struct Override {
                #[serde(default, rename = "match")]
                pub scope: Match,
                $($(#[$doc])* pub $term: Option<$type>,)+
            }
        }

        impl Entry {
            pub fn apply(&mut self, change: &Override) {
                $(if change.$term.is_some() {
                    self.$term.clone_from(&change.$term);
                })+
            }
        }
    };
}

terms! {
    /// Data keys that must be present.
    requires: List<Text>,
    /// Extended key usages that a leaf must have.
    usages: List<Usage>,
    max_duration: Duration,
    renew_before: Renewal,
    /// Common names that a leaf's issuer may have.
    issuer_names: Globs,
    /// By look-up: the Secret of the CA that signs the leaf. `*` stands for what it matched in the name.
    signed_by: Names,
    /// A ConfigMap with the certificate of the `signedBy` CA, read first so that its key is seldom fetched.
    signer_config_map: Text,
    /// Offline: the trust anchor that a leaf's users verify it with. `*` stands for what it matched in the name.
    anchor: Names,
    /// Replaces the engine's writers.
    writers: Globs,
    /// False: `tls.crt` need not lead to `ca.crt`.
    verify_chain: bool,
    /// The CA's key may not be replaced.
    create_once: bool,
    /// An annotation that counts the CA's keys. A write that changes it replaces the key on purpose.
    generation_annotation: Text,
    /// Data keys that a trust anchor may have beside `ca.crt`.
    extra_keys: Globs,
    /// Data keys that hold a kubeconfig whose client key may be exposed.
    exposable_kubeconfigs: Globs,
    /// By look-up: the entry also holds for whichever Secret this kind names.
    referenced_by: Text,
}
