//! The table of rules: each one's name, default and meaning.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::{List, words};

macro_rules! rules {
    ($($rule:ident = $name:literal, $default:ident, $meaning:literal;)+) => {
        words!(Rule { $($rule = $name,)+ });

        impl Rule {
            pub const fn default_action(self) -> Action {
                match self {
                    $(Self::$rule => Action::$default,)+
                }
            }

            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$rule => $meaning,)+
                }
            }
        }
    };
}

rules! {
    ExposedKey = "exposed-key", Deny, "An exposed Secret or a trust anchor holds a private key.";
    Uninspectable = "uninspectable", Deny, "An exposed Secret or a trust anchor holds something that cannot be opened.";
    AnchorShape = "anchor-shape", Deny, "A trust anchor is not an Opaque Secret with CA certificates in ca.crt.";
    AnchorOwnerRef = "anchor-owner-ref", Warn, "A trust anchor is owned by a Secret, or a managed copy has no owner.";
    CaSource = "ca-source", Warn, "The field offered for CA extraction is absent or holds more than certificates.";
    GrantedKey = "granted-key", Deny, "A tenant is granted a key-bearing Secret by name.";
    GrantedAll = "granted-all", Warn, "A tenant is granted every Secret.";
    StaleExposure = "stale-exposure", Warn, "A Secret is tenant-visible, but its application no longer selects it.";
    InvalidPem = "invalid-pem", Deny, "Go's TLS stack could not load a certificate or key field.";
    KeyMismatch = "key-mismatch", Deny, "The key does not belong to the first certificate.";
    BrokenChain = "broken-chain", Warn, "tls.crt does not lead to a certificate in ca.crt.";
    Expired = "expired", Warn, "A leaf, a CA or a whole trust anchor has expired.";
    NotYetValid = "not-yet-valid", Warn, "A leaf or CA starts more than 5 minutes from now.";
    RenewalDue = "renewal-due", Warn, "A leaf or CA is inside its entry's renewBefore.";
    WeakCrypto = "weak-crypto", Warn, "RSA under 2048 bits, or an MD5 or SHA-1 signature.";
    MissingField = "missing-field", Deny, "A data key that the entry requires is absent.";
    WrongRole = "wrong-role", Deny, "A CA is not one, or a leaf is a CA or carries a CA's key.";
    WrongUsage = "wrong-usage", Deny, "A leaf lacks one of the entry's usages.";
    WrongLifetime = "wrong-lifetime", Deny, "A certificate lasts longer than the entry's maxDuration.";
    WrongSigner = "wrong-signer", Deny, "A leaf comes from another CA than the entry's.";
    WrongMinter = "wrong-minter", Deny, "A Certificate would write a Secret that an operator mints.";
    WrongWriter = "wrong-writer", Warn, "Someone outside the engine's writers sets the data.";
    WrongTier = "wrong-tier", Deny, "A Certificate asks an edge issuer for something interior.";
    CertificateLimit = "certificate-limit", Deny, "A Certificate breaks a limit under certificates.";
    CaReplaced = "ca-replaced", Deny, "A create-once CA gets another key.";
    CopyTakeover = "copy-takeover", Deny, "A foreign Secret becomes a managed copy, or a copy gets another source.";
    CopyUnauthorized = "copy-unauthorized", Deny, "A copy lacks its exporter's or importer's consent.";
    CaKeyCopied = "ca-key-copied", Deny, "A CA's key opts in to replication, or arrives as a copy.";
    CopiedEverywhere = "copied-everywhere", Deny, "A key may be copied to every namespace.";
    WildcardNamespace = "wildcard-namespace", Deny, "An Alert watches every namespace without permission.";
    CrossNamespace = "cross-namespace", Deny, "An Alert names another namespace under the kill switch.";
    InlineKey = "inline-key", Warn, "A resource's spec holds a private key that belongs in a Secret.";
    LookupFailed = "lookup-failed", Warn, "A look-up that a rule needed failed.";
    Malformed = "malformed", Deny, "The object is not what its kind says, or the request is too large.";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename_all = "lowercase"))]
pub enum Action {
    Deny,
    Warn,
    Off,
    Quarantine,
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Word;

        impl Visitor<'_> for Word {
            type Value = Action;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("deny, warn, off or quarantine")
            }

            // kubectl and Helm read YAML 1.1, in which a bare `off` is false.
            fn visit_bool<E: Error>(self, on: bool) -> Result<Action, E> {
                self.visit_str(if on { "true" } else { "off" })
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Action, E> {
                match word {
                    "deny" => Ok(Action::Deny),
                    "warn" => Ok(Action::Warn),
                    "off" => Ok(Action::Off),
                    "quarantine" => Ok(Action::Quarantine),
                    _ => Err(E::unknown_variant(word, &["deny", "warn", "off", "quarantine"])),
                }
            }
        }

        deserializer.deserialize_any(Word)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(from = "Option<BTreeMap<Rule, Action>>")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct Actions(pub List<(Rule, Action)>);

impl From<Option<BTreeMap<Rule, Action>>> for Actions {
    fn from(map: Option<BTreeMap<Rule, Action>>) -> Self {
        Self(List::Owned(map.into_iter().flatten().collect()))
    }
}
