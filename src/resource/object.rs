//! One object: its metadata, and as much of its body as every rule needs.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::certificate::{self, CertificateSpec};
use super::data::{Data, Section};
use super::json::{self, Fault, Items, Members, Nullable, Pairs, Str, views};
use super::kind::Kind;
use super::names::LONGEST_NAME;
use crate::material::Budget;

pub const HELM_RELEASE: &str = "helm.sh/release.v1";
pub const OPAQUE: &str = "Opaque";
pub const TLS: &str = "kubernetes.io/tls";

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
    }
}

pub enum Body<'a> {
    /// A Secret or a ConfigMap.
    Data(Box<Data<'a>>),
    Certificate(Box<CertificateSpec<'a>>),
    /// Read with `Resource::read` by the rules of its kind, or not readable at all.
    Other,
}

pub struct Resource<'a> {
    pub kind: Kind,
    pub meta: Metadata<'a>,
    pub body: Body<'a>,
    /// What is wrong with an object that could still be read in part.
    pub faults: Vec<Fault>,
    pub budget: &'a Budget,
    /// The whole object.
    pub json: &'a str,
    spec: Option<&'a RawValue>,
    secret_type: Str<'a>,
    immutable: bool,
    /// `Kind/name`, of a Certificate or of the Secret that cert-manager wrote for one.
    pub(super) issuer: Option<String>,
}

impl<'a> Resource<'a> {
    /// `namespace` is the request's, for an object that does not name its own.
    pub fn parse(kind: Kind, json: &'a str, namespace: &'a str, budget: &'a Budget) -> Result<Self, Fault> {
        if !json.trim_start().starts_with('{') {
            return Err(Fault::new("object", "is absent or not a map; send the whole object"));
        }
        let Object { metadata, secret_type, immutable, data, string_data, binary_data, spec } =
            json::parse(json)?;
        let (mut meta, mut faults) = (metadata.0, Vec::new());
        if !kind.is_namespaced() {
            meta.namespace = Str::default();
        } else if meta.namespace.is_empty() {
            meta.namespace = Str(namespace.into());
        }
        // Mutating webhooks run before the API server draws the five random characters.
        if meta.name.is_empty() && !meta.generate_name.is_empty() {
            meta.name = Str([&meta.generate_name, "xxxxx"].concat().into());
        }
        let mut decode = |sections| Body::Data(Box::new(Data::new(sections, budget, &mut faults)));
        let body = match kind {
            Kind::Secret => decode([(Section::StringData, string_data, false), (Section::Data, data, true)]),
            Kind::ConfigMap => {
                decode([(Section::Data, data, false), (Section::BinaryData, binary_data, true)])
            }
            Kind::Certificate => match CertificateSpec::parse(spec, meta.name.clone()) {
                Ok(spec) => Body::Certificate(spec),
                Err(fault) => {
                    faults.push(fault);
                    Body::Other
                }
            },
            _ => Body::Other,
        };
        let (name, annotations) = match &body {
            Body::Certificate(spec) => (&spec.secret_name, &spec.secret_template.annotations),
            _ => (&meta.name, &meta.annotations),
        };
        if name.len().max(meta.namespace.len()) > LONGEST_NAME {
            return Err(Fault::new("metadata", "has a name that Kubernetes would refuse; shorten it"));
        }
        let issuer = certificate::issuer(annotations);
        Ok(Self { kind, meta, body, faults, budget, json, spec, secret_type, immutable: *immutable, issuer })
    }

    pub fn data(&self) -> Option<&Data<'a>> {
        let Body::Data(data) = &self.body else { return None };
        Some(data)
    }

    pub fn secret_type(&self) -> Option<&str> {
        (self.kind == Kind::Secret)
            .then(|| if self.secret_type.is_empty() { OPAQUE } else { &self.secret_type })
    }

    /// A top-level field, such as `spec` or `rules`. One that is absent gives the default.
    pub fn read<T: Deserialize<'a> + Default>(&self, field: &'static str) -> Result<T, Fault> {
        json::parse_field(self.raw(field), field)
    }

    fn raw(&self, field: &str) -> Option<&'a RawValue> {
        if field == "spec" {
            return self.spec;
        }
        let members: Members<&RawValue> = serde_json::from_str(self.json).ok()?;
        members.0.into_iter().rfind(|(name, _)| &**name == field).map(|(_, raw)| raw)
    }

    /// Only metadata and status differ.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.kind.content().iter().all(|field| match (*field, self.data().zip(other.data())) {
            // These have several spellings: a default left out, or a value under `stringData`.
            ("type", _) => self.secret_type() == other.secret_type(),
            ("immutable", _) => self.immutable == other.immutable,
            (_, Some((ours, theirs))) => ours.has_same_data(theirs),
            _ => json::are_equal(self.raw(field), other.raw(field)),
        })
    }
}
