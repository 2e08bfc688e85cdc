//! What a `match` in the settings sees of an object.

use super::json::Pairs;
use super::key_holders::KeyHolder;
use super::object::{Body, Resource, TLS};

/// A Certificate appears as the Secret that it will produce.
#[derive(Clone, Copy)]
pub struct MatchTarget<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub secret_type: Option<&'a str>,
    pub labels: &'a Pairs<'a>,
    pub annotations: &'a Pairs<'a>,
    pub issuer: Option<&'a str>,
    body: &'a Body<'a>,
}

/// The most sensitive thing that an object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    CaKey,
    PrivateKey,
    Certificates,
}

impl Material {
    pub const ALL: [Self; 3] = [Self::CaKey, Self::PrivateKey, Self::Certificates];

    pub fn word(self) -> &'static str {
        match self {
            Self::CaKey => "ca-key",
            Self::PrivateKey => "private-key",
            Self::Certificates => "certificates",
        }
    }
}

impl MatchTarget<'_> {
    pub fn has_data_key(&self, key: &str) -> bool {
        match self.body {
            Body::Data(data) => data.field(key).is_some(),
            Body::Certificate(spec) => spec.writes(key),
            Body::Other => false,
        }
    }

    /// A listed CA's key is a CA's key even with no certificate beside it.
    pub fn material(&self, is_listed_ca: bool) -> Option<Material> {
        let key = |is_ca| Some(if is_ca { Material::CaKey } else { Material::PrivateKey });
        match self.body {
            Body::Data(data) if !data.contents().keys.is_empty() => {
                key(is_listed_ca || data.ca_key(|certificate| certificate.is_ca()).is_some())
            }
            Body::Data(data) if !data.annotation_contents(self.annotations).keys.is_empty() => key(false),
            Body::Data(data) => (!data.contents().certificates.is_empty()).then_some(Material::Certificates),
            Body::Certificate(spec) => key(is_listed_ca || *spec.is_ca),
            Body::Other => None,
        }
    }
}

impl Resource<'_> {
    /// `labels` stand in for the object's own, so that a change to them can be tried out.
    pub fn target<'s>(&'s self, labels: &'s Pairs<'s>) -> MatchTarget<'s> {
        let own = MatchTarget {
            namespace: &self.meta.namespace,
            name: &self.meta.name,
            secret_type: self.secret_type(),
            labels,
            annotations: &self.meta.annotations,
            issuer: self.issuer.as_deref(),
            body: &self.body,
        };
        let Body::Certificate(spec) = &self.body else { return own };
        let template = &spec.secret_template;
        MatchTarget {
            name: &spec.secret_name,
            secret_type: Some(TLS),
            labels: &template.labels,
            annotations: &template.annotations,
            ..own
        }
    }

    pub fn to_key_holder(&self) -> KeyHolder {
        let MatchTarget { name, namespace, labels, .. } = self.target(&self.meta.labels);
        KeyHolder { name: name.into(), namespace: namespace.into(), labels: labels.clone().into_owned() }
    }
}
