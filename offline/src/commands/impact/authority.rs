//! Which CA a user means.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use pki_contract::internals::material::Pin;
use pki_contract::internals::resource::{Quoted, is_subdomain};

use crate::index::{Index, KeyId, Secret};

/// How many CAs an error lists to choose from.
const MOST_OFFERED: usize = 5;

#[derive(Clone)]
pub enum Authority {
    /// The namespace and name of the Secret with its key, or of an object that holds its certificate.
    Object(String, String),
    /// As `publicKeys` spells it.
    Pin(String),
}

impl FromStr for Authority {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/') {
            _ if Pin::is_valid(text) => Ok(Self::Pin(text.into())),
            Some((namespace, name)) if is_subdomain(namespace) && is_subdomain(name) => {
                Ok(Self::Object(namespace.into(), name.into()))
            }
            _ => Err("write NAMESPACE/NAME, such as cert-manager/corp-ca, or a pin that starts with sha256:"),
        }
    }
}

impl fmt::Display for Authority {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Object(namespace, name) => write!(f, "{namespace}/{name}"),
            Self::Pin(pin) => f.write_str(pin),
        }
    }
}

impl Authority {
    pub(super) fn secret<'i, 'a>(&self, index: &'i Index<'a>) -> Option<&'i Secret<'a>> {
        let Self::Object(namespace, name) = self else { return None };
        index.secret(namespace, name)
    }

    pub(super) fn names(&self, place: &crate::Place) -> bool {
        matches!(self, Self::Object(namespace, name) if (namespace, name) == (&place.namespace, &place.name))
    }

    /// The CAs that it may mean. None for a CA that is only referred to.
    pub(super) fn keys(&self, index: &Index) -> Result<BTreeSet<KeyId>, String> {
        let holders =
            || index.holders().map(|(_, holder)| holder).filter(|each| self.names(&each.object.place));
        let is_ca = |key: &KeyId| index.key(*key).is_ca;
        let named: BTreeSet<_> = match self {
            Self::Pin(pin) => {
                index.keys().filter(|(_, key)| key.pin.to_string() == *pin).map(|(id, _)| id).collect()
            }
            Self::Object(..) => {
                let certificates = holders().flat_map(|holder| &holder.certificates);
                certificates.map(|held| index.certificate(held.certificate).key).collect()
            }
        };
        let mut keys: BTreeSet<_> =
            holders().flat_map(|each| &each.keys).filter_map(|held| held.key).filter(is_ca).collect();
        if keys.is_empty() && named.iter().all(is_ca) {
            // A root with its intermediates is one CA.
            let root = named.iter().find(|root| named.iter().all(|key| index.lineage(*key).contains(root)));
            keys = root.map_or(named.clone(), |root| BTreeSet::from([*root]));
        }
        let secret = self.secret(index);
        if keys.is_empty() && !secret.is_some_and(|secret| index.holds_ca_key(secret)) {
            let what =
                if named.is_empty() && secret.is_none() { "is not in the input" } else { "is not a CA" };
            return Err(format!("{self} {what}; `inventory` lists the CAs and who signed what"));
        }
        Ok(keys)
    }

    /// The one among `keys`. The CA at the other end of a rotation does not count.
    pub(super) fn choose(
        &self,
        index: &Index,
        keys: &BTreeSet<KeyId>,
        other: &BTreeSet<KeyId>,
    ) -> Result<Option<KeyId>, String> {
        let is_other = |key: &&KeyId| keys.len() > 1 && other.len() == 1 && other.contains(key);
        let keys: Vec<_> = keys.iter().filter(|key| !is_other(key)).copied().collect();
        if keys.len() <= 1 {
            return Ok(keys.first().copied());
        }
        let offer = |key: &KeyId| {
            let pin = index.key(*key).pin;
            let Some(own) = index.certificate_of(*key).map(|id| index.x509(id)) else {
                return pin.to_string();
            };
            let end = pki_contract::internals::contract::schema::Date(own.not_after);
            format!("{pin} (\"{}\", until {end})", Quoted(&own.subject_label()))
        };
        let offered: Vec<_> = keys.iter().take(MOST_OFFERED).map(offer).collect();
        Err(format!("{self} holds {} CAs; name one by its pin, such as {}", keys.len(), offered.join(" or ")))
    }
}
