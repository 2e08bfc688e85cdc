//! The servers that the API server calls and verifies with a `caBundle`: admission webhooks, conversion
//! webhooks and APIServices.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract::internals::resource::{
    Fault, FieldPath, Items, Kind, LabelSelector, Metadata, Nullable, Pairs, Str, is_subdomain, json, views,
};
use serde::de::IgnoredAny;

use crate::Object;
use crate::index::CertificateId;

/// The annotations by which cert-manager's CA injector fills in a `caBundle`, and what each names.
const INJECTIONS: [(&str, Kind); 2] = [
    ("cert-manager.io/inject-ca-from", Kind::Certificate),
    ("cert-manager.io/inject-ca-from-secret", Kind::Secret),
];

views! {
    struct Configuration<'a> { metadata: Nullable<Metadata<'a>>, webhooks: Items<Hook<'a>> }
    struct Hook<'a> {
        client_config: Nullable<Client<'a>>,
        failure_policy: Str<'a>,
        rules: Items<HookRule<'a>>,
        namespace_selector: Nullable<LabelSelector<'a>>,
        object_selector: Nullable<LabelSelector<'a>>,
        match_conditions: Items<IgnoredAny>,
    }
    struct HookRule<'a> {
        api_groups: Items<Str<'a>>,
        api_versions: Items<Str<'a>>,
        resources: Items<Str<'a>>,
        operations: Items<Str<'a>>,
        scope: Str<'a>,
    }
    /// A `clientConfig`, or the spec of an APIService.
    struct Client<'a> {
        service: Option<Target<'a>>,
        ca_bundle: Str<'a>,
        #[serde(rename = "insecureSkipTLSVerify")]
        is_insecure: Nullable<bool>,
    }
    struct Target<'a> { namespace: Str<'a>, name: Str<'a> }
    struct ApiService<'a> { metadata: Nullable<Metadata<'a>>, spec: Nullable<Client<'a>> }
    struct Definition<'a> { metadata: Nullable<Metadata<'a>>, spec: Nullable<DefinitionSpec<'a>> }
    struct DefinitionSpec<'a> { conversion: Nullable<Conversion<'a>> }
    struct Conversion<'a> { strategy: Str<'a>, webhook: Nullable<Converter<'a>> }
    struct Converter<'a> { client_config: Nullable<Client<'a>> }
    struct WholeService<'a> { spec: Nullable<ServiceSpec<'a>> }
    struct ServiceSpec<'a> { selector: Pairs<'a> }
}

pub struct Webhook<'a> {
    pub object: &'a Object,
    /// Where its `service` and its `caBundle` lie.
    pub field: FieldPath,
    /// Absent for a URL or a placeholder.
    pub service: Option<ServiceName>,
    pub ca_bundle: Vec<CertificateId>,
    pub has_empty_ca_bundle: bool,
    /// Its `caBundle` is neither empty, a placeholder nor certificates.
    pub has_broken_ca_bundle: bool,
    pub injection: Option<Injection>,
    /// The object was read from a cluster, so controllers have had their turn to fill it in.
    pub is_stored: bool,
    /// Present if it fails closed on writes of Secrets, under no condition but its selectors.
    pub admission: Option<Box<Admission<'a>>>,
}

pub struct Admission<'a> {
    pub field: FieldPath,
    pub namespaces: LabelSelector<'a>,
    pub objects: LabelSelector<'a>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ServiceName {
    pub namespace: String,
    pub name: String,
}

impl ServiceName {
    /// The one name that the API server asks for.
    pub fn host(&self) -> String {
        format!("{}.{}.svc", self.name, self.namespace)
    }
}

impl fmt::Display for ServiceName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Service {}/{}", self.namespace, self.name)
    }
}

/// The Certificate or the Secret whose CA the injector copies.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Injection {
    pub annotation: &'static str,
    pub kind: Kind,
    /// Its namespace and name. Absent for a placeholder.
    pub source: Option<(String, String)>,
}

impl Injection {
    pub fn of(annotations: &Pairs) -> Option<Self> {
        INJECTIONS.into_iter().find_map(|(annotation, kind)| {
            let source = annotations.get(annotation)?.split_once('/');
            let source = source.filter(|(namespace, name)| is_subdomain(namespace) && is_subdomain(name));
            Some(Self {
                annotation,
                kind,
                source: source.map(|(namespace, name)| (namespace.into(), name.into())),
            })
        })
    }
}

impl<'a> Webhook<'a> {
    pub fn ca_bundle_field(&self) -> FieldPath {
        self.field.clone().then("caBundle")
    }

    fn new(object: &'a Object, metadata: &Metadata, field: FieldPath, client: &Client) -> Self {
        let target =
            client.service.as_ref().filter(|to| is_subdomain(&to.namespace) && is_subdomain(&to.name));
        let text = client.ca_bundle.replace(['\n', '\r'], "");
        let is_placeholder = text.contains(['$', '<', '{'])
            || text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        let decoded = BASE64_STANDARD.decode(&text).ok();
        // Kubebuilder writes one line break, for a controller to replace.
        let is_empty = decoded.as_ref().is_some_and(|bytes| bytes.trim_ascii().is_empty());
        let is_pem =
            decoded.is_some_and(|bytes| memchr::memmem::find(&bytes, b"BEGIN CERTIFICATE").is_some());
        Self {
            object,
            field,
            service: target
                .map(|to| ServiceName { namespace: to.namespace.to_string(), name: to.name.to_string() }),
            ca_bundle: Vec::new(),
            has_empty_ca_bundle: is_empty,
            has_broken_ca_bundle: !(is_empty || is_placeholder || is_pem),
            injection: Injection::of(&metadata.annotations),
            is_stored: !metadata.uid.is_empty(),
            admission: None,
        }
    }

    pub(super) fn of_configuration(object: &'a Object) -> Result<Vec<Self>, Fault> {
        let Configuration { metadata, webhooks } = json::parse(&object.json)?;
        let read = |(at, hook): (usize, Hook<'a>)| {
            let field = FieldPath::new("webhooks").index(at);
            let webhook =
                Self::new(object, &metadata, field.clone().then("clientConfig"), &hook.client_config);
            let blocks_secrets = matches!(&*hook.failure_policy, "" | "Fail")
                && hook.match_conditions.is_empty()
                && hook.rules.iter().any(HookRule::has_secret_writes);
            let (namespaces, objects) = (hook.namespace_selector.0, hook.object_selector.0);
            Self {
                admission: blocks_secrets.then(|| Box::new(Admission { field, namespaces, objects })),
                ..webhook
            }
        };
        Ok(webhooks.0.into_iter().enumerate().map(read).collect())
    }

    /// One with no Service is served by the API server itself.
    pub(super) fn of_api_service(object: &'a Object) -> Result<Vec<Self>, Fault> {
        let ApiService { metadata, spec } = json::parse(&object.json)?;
        let is_verified = spec.service.is_some() && !*spec.is_insecure;
        Ok(Vec::from_iter(is_verified.then(|| Self::new(object, &metadata, "spec".into(), &spec))))
    }

    pub(super) fn of_conversion(object: &'a Object) -> Result<Vec<Self>, Fault> {
        let Definition { metadata, spec } = json::parse(&object.json)?;
        let (conversion, field) = (&spec.conversion, "spec.conversion.webhook.clientConfig");
        let webhook = || Self::new(object, &metadata, field.into(), &conversion.webhook.client_config);
        Ok(Vec::from_iter((&*conversion.strategy == "Webhook").then(webhook)))
    }
}

impl HookRule<'_> {
    fn has_secret_writes(&self) -> bool {
        let has = |list: &[Str], wanted: &[&str]| list.iter().any(|item| wanted.contains(&&**item));
        has(&self.api_groups, &["", "*"])
            && has(&self.api_versions, &["v1", "*"])
            && has(&self.resources, &["secrets", "secrets/*", "*", "*/*"])
            && has(&self.operations, &["CREATE", "UPDATE", "*"])
            && &*self.scope != "Cluster"
    }
}

pub struct Service<'a> {
    pub name: ServiceName,
    pub selector: Pairs<'a>,
}

impl<'a> Service<'a> {
    pub(super) fn read(object: &'a Object) -> Result<Self, Fault> {
        let name = ServiceName { namespace: object.place.namespace.clone(), name: object.place.name.clone() };
        Ok(Self { name, selector: json::parse::<WholeService>(&object.json)?.spec.0.selector })
    }
}
