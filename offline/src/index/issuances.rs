//! What cert-manager is asked to sign: by a Certificate, a direct request, an Ingress or a Gateway.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::contract::Contract;
use pki_contract::internals::contract::schema::EntryRole;
use pki_contract::internals::material::{Budget, SigningRequest};
use pki_contract::internals::resource::certificate::{CertificateSpec, RequestSpec};
use pki_contract::internals::resource::{Body, FieldPath, Kind, Resource};
use pki_contract::internals::rules::{Case, Clock, Context};
use pki_contract::internals::verdict::labels;

use super::shim::{self, ShimCertificate};
use super::{Issuers, Renewal, marks};
use crate::{Manifests, Object};

const EXTRA_KEYS: [&str; 6] =
    ["keystore.jks", "keystore.p12", "truststore.jks", "truststore.p12", "key.der", "tls-combined.pem"];

pub struct Issuance<'a> {
    /// The object that asks for it. Every path here is one in that object.
    pub object: &'a Object,
    /// The name of the Certificate, or of the request.
    pub name: String,
    /// `Kind/name` of the object that decides what it says. For a Certificate that cert-manager made
    /// for an Ingress or a Gateway, that is the Ingress or the Gateway.
    pub author: String,
    /// `Kind/name`.
    pub issuer: String,
    /// The Secret to write. A request has none.
    pub secret: Option<(String, FieldPath)>,
    /// In small letters, with no final dot.
    pub dns_names: Vec<(String, FieldPath)>,
    /// False where `dns_names` holds the common name, for want of any other.
    pub has_dns_names: bool,
    pub common_name: String,
    pub is_ca: bool,
    pub renewal: Renewal,
    /// The data keys that it writes besides `tls.crt`, `tls.key` and `ca.crt`.
    pub extra_keys: Vec<&'static str>,
    /// The names that the `anchor` of its Secret's entry gives.
    pub anchors: Vec<String>,
    /// What the contract makes of the Secret that it will write.
    pub role: Option<EntryRole>,
    pub owner: String,
    pub is_exposed: bool,
    /// The Certificate that an Ingress or a Gateway will cause.
    pub(crate) caused: Option<Box<ShimCertificate>>,
}

impl<'a> Issuance<'a> {
    pub fn namespace(&self) -> &'a str {
        &self.object.place.namespace
    }

    pub fn asks_the_same_as(&self, other: &Issuance) -> bool {
        self.issuer == other.issuer && self.sorted_names() == other.sorted_names()
    }

    fn sorted_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.dns_names.iter().map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(super) fn requested_by(object: &'a Object, case: &Case) -> Vec<Self> {
        let resource = case.resource;
        match (&resource.body, resource.kind) {
            (Body::Certificate(spec), _) => vec![Self::of_certificate(object, case, spec)],
            (_, Kind::CertificateRequest) => Vec::from_iter(Self::of_request(object, case)),
            _ => Vec::new(),
        }
    }

    fn of_certificate(object: &'a Object, case: &Case, spec: &CertificateSpec) -> Self {
        let meta = &case.resource.meta;
        let names = spec.dns_names.iter().enumerate();
        let mut dns_names: Vec<_> =
            names.map(|(at, name)| (canonical(name), FieldPath::new("spec.dnsNames").index(at))).collect();
        // Only where there is no other name do some clients fall back on the common name.
        if dns_names.is_empty() && !*spec.is_ca && !spec.common_name.is_empty() {
            dns_names.push((canonical(&spec.common_name), "spec.commonName".into()));
        }
        let mut owners = meta.owner_references.iter();
        let author = match owners.find(|owner| matches!(&*owner.kind, "Ingress" | "Gateway" | "ListenerSet"))
        {
            Some(owner) => format!("{}/{}", &*owner.kind, &*owner.name),
            None => format!("Certificate/{}", object.place.name),
        };
        Self {
            object,
            name: meta.name.to_string(),
            author,
            issuer: case.target().issuer.unwrap_or_default().into(),
            secret: Some((spec.secret_name.to_string(), "spec.secretName".into())),
            dns_names,
            has_dns_names: !spec.dns_names.is_empty(),
            common_name: canonical(&spec.common_name),
            is_ca: *spec.is_ca,
            renewal: Renewal::of(object, case.resource, spec),
            extra_keys: EXTRA_KEYS.into_iter().filter(|key| spec.writes(key)).collect(),
            anchors: marks::anchors(case),
            role: case.role(),
            owner: labels::owner(case).unwrap_or_default().into(),
            is_exposed: !case.classification.exposure.is_empty(),
            caused: None,
        }
    }

    /// Those of Ingresses, Gateways and ListenerSets, whose issuer may be named by another object.
    pub(super) fn by_shim(contract: &Contract, manifests: &'a Manifests, issuers: &Issuers) -> Vec<Self> {
        let context = Context { contract, clock: Clock::At(0), cluster: None };
        let certificates = shim::certificates(manifests, issuers).into_iter();
        certificates.filter_map(|(object, caused)| Self::of_shim(object, context, caused)).collect()
    }

    fn of_shim(object: &'a Object, context: Context, caused: ShimCertificate) -> Option<Self> {
        let budget = Budget::offline();
        let resource =
            Resource::parse(Kind::Certificate, &caused.json, &object.place.namespace, &budget).ok()?;
        let Body::Certificate(spec) = &resource.body else { return None };
        let mut issuance = Self::of_certificate(object, &Case::new(context, &resource), spec);
        for (_, field) in issuance.secret.iter_mut().chain(&mut issuance.dns_names) {
            *field = caused.source_of(field);
        }
        Some(Self { caused: Some(Box::new(caused)), ..issuance })
    }

    /// cert-manager's own requests are left out: they repeat a Certificate, as it is or as it once was.
    fn of_request(object: &'a Object, case: &Case) -> Option<Self> {
        let spec: RequestSpec = case.resource.read("spec").ok()?;
        if case.contract.is_trusted_requester(&spec.username, case.namespace()) {
            return None;
        }
        let request = SigningRequest::parse(&BASE64_STANDARD.decode(&*spec.request).ok()?).ok()?;
        Some(Self {
            object,
            name: object.place.name.clone(),
            author: format!("CertificateRequest/{}", object.place.name),
            issuer: spec.issuer().ok()?,
            secret: None,
            dns_names: request
                .dns_names
                .iter()
                .map(|name| (canonical(name), "spec.request".into()))
                .collect(),
            has_dns_names: !request.dns_names.is_empty(),
            common_name: String::new(),
            is_ca: *spec.is_ca || request.is_ca,
            renewal: Renewal::default(),
            extra_keys: Vec::new(),
            anchors: Vec::new(),
            role: None,
            owner: String::new(),
            is_exposed: false,
            caused: None,
        })
    }
}

fn canonical(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

/// Drops what an Ingress or a Gateway asks for if it will cause nothing: the Certificate of that name
/// says so already, or was written by hand, in which case cert-manager leaves it alone.
pub(super) fn drop_needless(issuances: &mut Vec<Issuance>) {
    let certificates = issuances.iter().filter(|issuance| issuance.object.kind == Some(Kind::Certificate));
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for issuance in certificates {
        by_name.entry((issuance.namespace(), &issuance.name)).or_default().push(issuance);
    }
    let is_needless = |issuance: &Issuance| {
        let existing =
            by_name.get(&(issuance.namespace(), &issuance.name)).filter(|_| issuance.caused.is_some());
        let mut existing = existing.into_iter().flatten();
        existing.any(|made| made.author.starts_with("Certificate/") || made.asks_the_same_as(issuance))
    };
    let mut needless = issuances.iter().map(is_needless).collect::<Vec<_>>().into_iter();
    issuances.retain(|_| needless.next() == Some(false));
}
