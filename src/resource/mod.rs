//! Borrowed views of Kubernetes objects.

pub mod certificate;
mod cluster;
pub mod distinguished_name;
mod error_path;
pub mod json;
mod kind;
mod secret;
mod selector;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::material::Budget;
use certificate::CertificateSpec;
pub use cluster::{Cluster, Freshness, KeyHolder, Miss};
pub use error_path::error_path;
pub(crate) use json::views;
pub use json::{Fault, Items, Nullable, Pairs, Str};
pub use kind::Kind;
pub use secret::{Field, Reading, Secret, Section, Slot};
pub use selector::{Requirement, Selector};

pub const OPAQUE: &str = "Opaque";
pub const TLS: &str = "kubernetes.io/tls";

/// The labels of Cozystack's lineage webhook.
pub mod lineage {
    pub const TENANT_RESOURCE: &str = "internal.cozystack.io/tenantresource";
    pub const MANAGED: &str = "internal.cozystack.io/managed-by-cozystack";
    pub const APPLICATION_GROUP: &str = "apps.cozystack.io/application.group";
    pub const APPLICATION_KIND: &str = "apps.cozystack.io/application.kind";
    pub const APPLICATION_NAME: &str = "apps.cozystack.io/application.name";
}

/// Whether Kubernetes would take the text as an object's name.
pub fn is_subdomain(text: &str) -> bool {
    let edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(edge) && label.ends_with(edge) && label.chars().all(|c| edge(c) || c == '-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

views! {
    pub struct Metadata<'a> {
        pub name: Str<'a>,
        generate_name: Str<'a>,
        pub namespace: Str<'a>,
        pub uid: Str<'a>,
        pub labels: Pairs<'a>,
        pub annotations: Pairs<'a>,
        pub owner_references: Items<Owner<'a>>,
    }
    pub struct Owner<'a> {
        pub api_version: Str<'a>,
        pub kind: Str<'a>,
        pub name: Str<'a>,
        pub uid: Str<'a>,
        pub controller: Nullable<bool>,
    }
    struct Object<'a> {
        metadata: Nullable<Metadata<'a>>,
        #[serde(rename = "type")]
        secret_type: Str<'a>,
        immutable: Nullable<bool>,
        data: Pairs<'a>,
        string_data: Pairs<'a>,
        binary_data: Pairs<'a>,
        spec: Option<&'a RawValue>,
        rules: Option<&'a RawValue>,
    }
}

pub enum Body<'a> {
    /// A Secret or a ConfigMap.
    Data(Box<Secret<'a>>),
    Certificate(Box<CertificateSpec<'a>>),
    /// Read from `Resource::spec` by the rules of its kind, or not readable at all.
    Other,
}

pub struct Resource<'a> {
    pub kind: Kind,
    pub meta: Metadata<'a>,
    pub body: Body<'a>,
    /// `spec`, or a Role's `rules`.
    pub spec: Option<&'a RawValue>,
    pub faults: Vec<Fault>,
    pub budget: &'a Budget,
    secret_type: Str<'a>,
    immutable: bool,
    issuer: Option<String>,
}

/// What a `match` sees. A Certificate appears as the Secret that it will produce.
pub struct Subject<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub secret_type: Option<&'a str>,
    pub labels: &'a Pairs<'a>,
    pub annotations: &'a Pairs<'a>,
    pub issuer: Option<&'a str>,
    body: &'a Body<'a>,
}

impl Subject<'_> {
    pub fn has_data_key(&self, key: &str) -> bool {
        match self.body {
            Body::Data(secret) => secret.field(key).is_some(),
            Body::Certificate(_) => ["tls.crt", "tls.key", "ca.crt"].contains(&key),
            Body::Other => false,
        }
    }
}

impl<'a> Resource<'a> {
    /// `namespace` is the request's, for an object that does not name its own.
    pub fn parse(kind: Kind, json: &'a str, namespace: &'a str, budget: &'a Budget) -> Result<Self, Fault> {
        if !json.trim_start().starts_with('{') {
            return Err(Fault {
                field: "object".into(),
                problem: "is absent or not a map; send the whole object",
            });
        }
        let object: Object = json::parse(json, "")?;
        let (mut meta, mut faults) = (object.metadata.0, Vec::new());
        if !kind.is_namespaced() {
            meta.namespace = Str::default();
        } else if meta.namespace.is_empty() {
            meta.namespace = Str(namespace.into());
        }
        // Mutating webhooks run before the API server draws the five random characters.
        if meta.name.is_empty() && !meta.generate_name.is_empty() {
            meta.name = Str([&meta.generate_name, "xxxxx"].concat().into());
        }
        let mut data = |sections| Body::Data(Box::new(Secret::new(sections, budget, &mut faults)));
        let body = match kind {
            Kind::Secret => {
                data([(Section::StringData, object.string_data, false), (Section::Data, object.data, true)])
            }
            Kind::ConfigMap => {
                data([(Section::Data, object.data, false), (Section::BinaryData, object.binary_data, true)])
            }
            Kind::Certificate => match json::parse_part::<CertificateSpec>(object.spec, "spec") {
                Ok(mut spec) => {
                    spec.annotate(meta.name.clone());
                    Body::Certificate(Box::new(spec))
                }
                Err(fault) => {
                    faults.push(fault);
                    Body::Other
                }
            },
            _ => Body::Other,
        };
        let spec = if kind == Kind::Role { object.rules } else { object.spec };
        let mut resource = Self {
            kind,
            meta,
            body,
            spec,
            faults,
            budget,
            secret_type: object.secret_type,
            immutable: *object.immutable,
            issuer: None,
        };
        let subject = resource.subject(&resource.meta.labels);
        // Every glob of the contract is tried on these, so their length is work.
        if subject.name.len().max(subject.namespace.len()) > 1024 {
            return Err(Fault {
                field: "metadata".into(),
                problem: "has a name that Kubernetes would refuse; shorten it",
            });
        }
        resource.issuer = certificate::issuer(subject.annotations).filter(|issuer| issuer.len() <= 1024);
        Ok(resource)
    }

    /// `labels` stand in for the object's own, so that a change to them can be tried out.
    pub fn subject<'s>(&'s self, labels: &'s Pairs<'s>) -> Subject<'s> {
        let own = Subject {
            namespace: &self.meta.namespace,
            name: &self.meta.name,
            secret_type: (self.kind == Kind::Secret)
                .then(|| if self.secret_type.is_empty() { OPAQUE } else { &self.secret_type }),
            labels,
            annotations: &self.meta.annotations,
            issuer: self.issuer.as_deref(),
            body: &self.body,
        };
        let Body::Certificate(spec) = &self.body else { return own };
        let template = &spec.secret_template;
        Subject {
            name: &spec.secret_name,
            secret_type: Some(TLS),
            labels: &template.labels,
            annotations: &template.annotations,
            ..own
        }
    }

    pub fn into_key_holder(self) -> KeyHolder<'static> {
        let (name, labels) = match self.body {
            Body::Certificate(spec) => (spec.secret_name, spec.secret_template.0.labels),
            _ => (self.meta.name, self.meta.labels),
        };
        KeyHolder {
            name: name.0.into(),
            namespace: self.meta.namespace.0.into(),
            labels: labels.into_owned(),
        }
    }

    pub fn data(&self) -> Option<&Secret<'a>> {
        let Body::Data(secret) = &self.body else { return None };
        Some(secret)
    }

    pub fn parse_spec<T: Deserialize<'a> + Default>(&self) -> Result<T, Fault> {
        json::parse_part(self.spec, if self.kind == Kind::Role { "rules" } else { "spec" })
    }

    /// Nothing differs outside `metadata` and `status`.
    pub fn has_same_content(&self, other: &Self) -> bool {
        if let (Some(ours), Some(theirs)) = (self.data(), other.data()) {
            let none = Pairs::default();
            return self.subject(&none).secret_type == other.subject(&none).secret_type
                && self.immutable == other.immutable
                && ours.has_same_data(theirs);
        }
        let [ours, theirs] = [self, other].map(|resource| resource.spec.map_or("null", RawValue::get));
        // The API server writes both alike. A file made by hand may order or space them differently.
        let value = |json: &str| {
            (json.len() < 64 << 10).then(|| serde_json::from_str::<serde_json::Value>(json).ok()).flatten()
        };
        ours == theirs || value(ours).is_some_and(|ours| Some(ours) == value(theirs))
    }
}
