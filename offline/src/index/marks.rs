//! What an object's metadata says of it, and what the contract makes of it.

use std::fmt;

use pki_contract::internals::contract::presets::PRESETS;
use pki_contract::internals::contract::schema::{EntryRole, Minter, Settings};
use pki_contract::internals::resource::certificate::{CERTIFICATE_NAME, NEXT_PRIVATE_KEY};
use pki_contract::internals::resource::{FieldPath, Kind, Metadata, Nullable, is_subdomain, json, views};
use pki_contract::internals::rules::Case;
use pki_contract::internals::verdict::labels;

use super::consumers::Injection;
use crate::Object;

const BUNDLE_LABEL: &str = "trust.cert-manager.io/bundle";
const CLUSTER_CA: Upstream = Upstream::ControlPlane("the cluster's own CA");
/// ConfigMaps that a controller publishes, and what it copies them from.
static PUBLISHED: [(&str, Upstream); 4] = [
    ("kube-root-ca.crt", CLUSTER_CA),
    ("extension-apiserver-authentication", Upstream::ControlPlane("the API server's client CAs")),
    ("istio-ca-root-cert", Upstream::Published("istiod's CA")),
    ("openshift-service-ca.crt", Upstream::Published("OpenShift's service CA")),
];

/// All but `upstream` are only for a Secret or a ConfigMap.
#[derive(Default)]
pub struct Marks {
    /// The role of its entry.
    pub role: Option<EntryRole>,
    /// The value of the label `pki-contract/owner`.
    pub owner: String,
    pub is_exposed: bool,
    /// A label that would expose it is `false`: the platform has decided that it is not for the tenant.
    pub is_withheld: bool,
    /// A copier that the settings or any preset knows has marked it as a copy.
    pub is_copy: bool,
    /// cert-manager keeps a key in it until the certificate is issued.
    pub is_next_key: bool,
    /// It is Helm's record of one revision of a release.
    pub is_helm_release: bool,
    /// The metadata names a cert-manager Certificate.
    pub is_cert_managers: bool,
    /// Its entry says that an operator mints it.
    pub is_an_operators: bool,
    /// `Kind/name` of its first owner.
    pub owner_reference: Option<String>,
    /// The name of the `renewers` item that matches it, in the settings or in any preset.
    pub renewer: Option<String>,
    /// `Kind/name` of the issuer that cert-manager last asked for it.
    pub issuer: Option<String>,
    /// The names that its entry's `anchor` gives.
    pub anchors: Vec<String>,
    pub upstream: Option<Upstream>,
    pub kubeconfigs: Vec<FieldPath>,
}

/// What a controller copies an object's certificates from. An edit of the object itself would not last.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Upstream {
    /// With its name.
    Bundle(String),
    Injection(Injection),
    /// A copier's source, with its `NAMESPACE/NAME` if the copy says so.
    Original(Option<String>),
    /// A CA of the cluster itself, in words.
    ControlPlane(&'static str),
    /// An add-on's CA, in words.
    Published(&'static str),
    /// A Pod's template, or a mesh that writes its roots into each new Pod.
    Template,
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bundle(name) => write!(f, "Bundle {name}"),
            Self::Injection(Injection { kind, source: Some((namespace, name)), .. }) => {
                write!(f, "{} {namespace}/{name}", kind.name())
            }
            Self::Original(Some(name)) => f.write_str(name),
            Self::Injection(_) | Self::Original(None) => f.write_str("its source"),
            Self::ControlPlane(words) | Self::Published(words) => f.write_str(words),
            Self::Template => f.write_str("what the Pod was made from"),
        }
    }
}

views! {
    struct Whole<'a> { metadata: Nullable<Metadata<'a>> }
}

/// Empty where it cannot be read.
pub fn metadata(object: &Object) -> Metadata<'_> {
    json::parse::<Whole>(&object.json).unwrap_or_default().metadata.0
}

/// The user's settings, and every preset: what an add-on does is so whether or not its preset is on.
pub fn all_known<'c>(settings: &'c Settings) -> impl Iterator<Item = &'c Settings> {
    std::iter::once(settings).chain(PRESETS.iter().map(|(_, preset)| -> &'c Settings { preset }))
}

impl Marks {
    pub(super) fn of_any(object: &Object) -> Self {
        let metadata = metadata(object);
        let is_made = !metadata.owner_references.is_empty() && object.kind == Some(Kind::Pod);
        let injected = Injection::of(&metadata.annotations).map(Upstream::Injection);
        Self { upstream: injected.or(is_made.then_some(Upstream::Template)), ..Self::default() }
    }

    pub(super) fn of(case: &Case) -> Self {
        let (known, target) = (|| all_known(&case.contract.settings), case.target());
        let copier = known().flat_map(|terms| terms.copies.iter()).find(|mark| case.fits(&mark.scope));
        let original = copier.map(|mark| {
            let source = target.annotations.get(mark.source.as_ref()?)?;
            source.split('/').all(is_subdomain).then(|| source.to_owned())
        });
        let renewer = known().flat_map(|terms| terms.renewers.iter()).find(|item| case.fits(&item.scope));
        let engine = case.classification.matched.as_ref().map(|matched| matched.engine);
        let exposing = case.contract.all(case.namespace(), |terms| &terms.exposed);
        let mut exposing_labels = exposing.flat_map(|item| item.labels.0.iter());
        let owner = case.resource.meta.owner_references.first();
        let fields = case.resource.data().into_iter().flat_map(|data| &data.fields);
        let is_kubeconfig = |value| memchr::memmem::find(value, b"certificate-authority-data").is_some();
        Self {
            role: case.role(),
            owner: labels::owner(case).unwrap_or_default().into(),
            is_exposed: !case.classification.exposure.is_empty(),
            is_withheld: exposing_labels.any(|(key, _)| case.labels.get(key) == Some("false")),
            is_copy: copier.is_some(),
            is_next_key: case.labels.get(NEXT_PRIVATE_KEY) == Some("true"),
            is_helm_release: case.resource.secret_type() == Some("helm.sh/release.v1"),
            is_cert_managers: target.annotations.get(CERTIFICATE_NAME).is_some(),
            is_an_operators: engine.is_some_and(|engine| engine.minted_by == Some(Minter::Operator)),
            owner_reference: owner.map(|owner| format!("{}/{}", &*owner.kind, &*owner.name)),
            renewer: renewer.map(|item| item.name.to_string()),
            issuer: target.issuer.map(String::from),
            anchors: anchors(case),
            upstream: published(case).or(original.map(Upstream::Original)),
            kubeconfigs: fields
                .filter(|field| is_kubeconfig(field.value.reveal()))
                .map(FieldPath::from)
                .collect(),
        }
    }
}

fn published(case: &Case) -> Option<Upstream> {
    if let Some(bundle) = case.labels.get(BUNDLE_LABEL).filter(|name| is_subdomain(name)) {
        return Some(Upstream::Bundle(bundle.into()));
    }
    if case.resource.secret_type() == Some("kubernetes.io/service-account-token") {
        return Some(CLUSTER_CA);
    }
    let row = PUBLISHED.iter().find(|(name, _)| *name == &*case.resource.meta.name);
    row.filter(|_| case.resource.kind == Kind::ConfigMap).map(|(_, upstream)| upstream.clone())
}

/// For a Secret, or for the Certificate that writes it.
pub(super) fn anchors(case: &Case) -> Vec<String> {
    let Some(matched) = &case.classification.matched else { return Vec::new() };
    let templates = matched.entry.anchor.as_deref().unwrap_or_default().iter();
    templates.filter_map(|template| matched.names().fill(case.target().name, template)).collect()
}
