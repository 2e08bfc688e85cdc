//! The settings as users write them. A preset is a file in the same schema.
//! `build.rs` compiles this folder too, so it imports nothing from the rest of the crate.

/// A struct of the public schema: camelCase keys, none unknown, and none written that is unset.
macro_rules! schema {
    ($(#[doc = $doc:literal])* $(#[derive($($derive:ident),+)])? $(#[serde($option:ident)])?
     pub struct $name:ident { $($(#[$attribute:meta])* pub $field:ident: $type:ty,)+ }) => {
        $(#[doc = $doc])*
        #[derive(Debug, PartialEq, serde::Deserialize, serde::Serialize $($(, $derive)+)?)]
        #[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a map" $(, $option)?)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $name {
            $($(#[$attribute])* #[serde(skip_serializing_if = "Unset::is_unset")] pub $field: $type,)+
        }
    };
}

mod action;
mod clock;
mod custody;
mod deputy;
mod engine;
mod limits;
mod values;

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use action::*;
pub use clock::*;
pub use custody::*;
pub use deputy::*;
pub use engine::*;
pub use limits::*;
pub use values::{Globs, List, Names, Text, TextMap};
use values::{Unset, words};

words!(
    /// `mutate` never denies, and `validate` never mutates.
    Phase { All = "all", Mutate = "mutate", Validate = "validate", }
);

schema! {
    /// The settings of pki-contract. Empty settings enforce the Cozystack contract.
    #[derive(Default)]
    #[serde(default)]
    pub struct Settings {
        /// Default `[cozystack]`; `[]` for none.
        pub presets: Option<List<Choice>>,
        /// Default `all`.
        pub phase: Option<Phase>,
        /// A rule not named under `rules` at most warns.
        pub warn_only: bool,
        /// Whether the policy may read the cluster. Left out, it reads the roles of bindings and nothing else.
        pub lookups: Option<bool>,
        pub alerts: Alerts,
        /// Rule to action. Only `exposed-key` and `stale-exposure` can quarantine.
        pub rules: Actions,
        pub exceptions: List<Exception>,
        /// Secrets that someone less trusted receives whole.
        pub exposed: List<Match>,
        /// The ownership table.
        pub engines: List<Engine>,
        pub certificates: List<CertificateLimit>,
        pub stamps: List<Stamp>,
        /// Roles that are bound to tenants.
        pub tenant_roles: List<Match>,
        pub ca_sources: List<CaSource>,
        pub copies: List<CopyMark>,
        pub opt_ins: List<OptIn>,
        /// Kinds with logic of their own.
        pub kinds: List<Text>,
        /// Keys under guard.
        pub custody: List<Custody>,
        /// Subjects that may reach any key.
        pub trusted: List<Text>,
        /// Users whose CertificateRequests are not judged.
        pub trusted_requesters: List<Text>,
        /// Controllers that act for others, beside the built-in ones.
        pub deputies: List<Deputy>,
        /// Offline: controllers that renew certificates.
        pub renewers: List<Renewer>,
        /// The chart sends nothing from a namespace with one of these labels.
        pub opt_out_labels: TextMap,
    }
}

schema! {
    /// Offline: a controller that renews the certificates in the Secrets that match.
    pub struct Renewer {
        pub name: Text,
        #[serde(rename = "match")]
        pub scope: Match,
    }
}

schema! {
    /// The long form of a preset.
    pub struct Preset {
        pub name: Text,
        /// The preset holds for namespaced objects only in these namespaces.
        #[serde(default)]
        pub namespaces: Globs,
        #[serde(default)]
        pub overrides: List<Override>,
    }
}

/// A preset's name, or its long form.
#[derive(Debug, PartialEq)]
pub struct Choice(pub Preset);

impl Choice {
    pub const fn named(name: Text) -> Self {
        Self(Preset { name, namespaces: Globs(List::EMPTY), overrides: List::EMPTY })
    }
}

impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Preset { name, namespaces, overrides } = &self.0;
        if namespaces.is_unset() && overrides.is_unset() {
            name.serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

// Written out because an untagged enum would hide which field of the long form is wrong.
impl<'de> Deserialize<'de> for Choice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Choice;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a preset's name, or a map with name, namespaces and overrides")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Choice, E> {
                Ok(Choice::named(name.to_owned().into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Choice, A::Error> {
                Preset::deserialize(MapAccessDeserializer::new(map)).map(Choice)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

schema! {
    /// Read by the flux preset.
    #[derive(Default)]
    #[serde(default)]
    pub struct Alerts {
        /// An Alert may watch the namespace `*`.
        pub enable_namespace_wildcard: bool,
        /// An Alert may watch only its own namespace. This wins over the wildcard.
        pub no_cross_namespace_refs: bool,
    }
}

impl Unset for Alerts {
    fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

schema! {
    /// Silences rules by namespace and name, so that no object can exempt itself.
    pub struct Exception {
        pub rules: List<Text>,
        /// `*` also covers cluster-scoped objects.
        pub namespaces: Globs,
        /// For a Certificate, its `secretName`.
        #[serde(default)]
        pub names: Globs,
        /// Returned in the audit annotation `exception`.
        pub reason: Text,
        /// The last day on which it holds.
        pub until: Option<Day>,
    }
}

schema! {
    /// More labels to set on a sound Secret.
    pub struct Stamp {
        #[serde(rename = "match")]
        pub scope: Match,
        pub labels: TextMap,
    }
}

schema! {
    /// Secrets from which a controller extracts a CA certificate.
    pub struct CaSource {
        #[serde(rename = "match")]
        pub scope: Match,
        /// The annotation that names the data key. Without one, the key is `ca.crt`.
        pub key_annotation: Option<Text>,
    }
}

schema! {
    /// How a controller marks the copies that it manages.
    pub struct CopyMark {
        #[serde(rename = "match")]
        pub scope: Match,
        /// The annotation that names the copy's source.
        pub source: Option<Text>,
        /// A copy may never get another source.
        #[serde(default)]
        pub first_source_wins: bool,
        /// A Secret without the mark may never get it.
        #[serde(default)]
        pub never_adopts: bool,
        /// A trust anchor with the mark must have an owner.
        #[serde(default)]
        pub needs_owner: bool,
    }
}

schema! {
    /// An annotation by which a Secret asks to be replicated.
    pub struct OptIn {
        pub annotation: Text,
        /// The values that opt in, in any case. Without it, any value does.
        pub values: Option<List<Text>>,
        /// The annotation that lists target namespaces as regular expressions.
        pub namespaces: Option<Text>,
        /// The annotation that picks target namespaces by label.
        pub selector: Option<Text>,
        /// Values of the selector that mean all namespaces when none is listed. An absent selector is `""`.
        #[serde(default)]
        pub selects_all: List<Text>,
        /// What follows from this item at most warns, unless the rule is named under `rules`.
        #[serde(default)]
        pub warn_only: bool,
    }
}
