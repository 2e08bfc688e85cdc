//! A key-bearing CA Secret to the key-free trust anchor of its release.

use std::collections::BTreeMap;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use pem::{EncodeConfig, LineEnding, Pem};
use pki_contract::internals::contract::LABEL_PREFIX;
use pki_contract::internals::material::{Budget, load};
use pki_contract::internals::resource::names::is_label_value;
use pki_contract::internals::resource::{FieldPath, Kind, Owner, is_subdomain};
use serde::Serialize;
use serde_json::json;

use crate::check::judge;
use crate::{Manifests, Policy};

/// Cozystack's lineage webhook finds a Secret's application through its owners or, with none, through this label.
const RELEASE_LABEL: &str = "helm.toolkit.fluxcd.io/name";

/// The Secret `RELEASE.tenant-ca`. `to_string` gives its manifest.
#[derive(Serialize)]
pub struct Anchor {
    pub name: String,
    /// Absent if the source names none.
    pub namespace: Option<String>,
    pub labels: BTreeMap<String, String>,
    /// The source's owners, so that the anchor is deleted with it.
    pub owners: Vec<OwnerReference>,
    /// In PEM.
    pub certificates: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
}

impl Manifests {
    /// The anchor for the one Secret read. It is built from the parsed certificates alone, and is
    /// returned only if the default contract would admit it.
    pub fn extract(&self, release: &str, key: &str, now: i64) -> Result<Anchor, String> {
        let secrets: Vec<_> =
            self.documents.iter().filter(|document| document.kind == Kind::Secret).collect();
        let [source] = secrets[..] else {
            return Err(format!("the input has {} Secrets; give exactly one", secrets.len()));
        };
        let (name, namespace) = (format!("{release}.tenant-ca"), &source.place.namespace);
        if !is_subdomain(&name) || !is_label_value(release) || !is_subdomain(namespace) {
            return Err("the release or the namespace is not a name that Kubernetes would take".into());
        }
        if source.encrypted_keys.iter().any(|encrypted| encrypted == key) {
            return Err("the Secret is encrypted; pipe it through `sops decrypt` first".into());
        }
        let budget = Budget::offline();
        let resource =
            source.write().parse(&budget).map_err(|fault| format!("{}: {}", fault.field, fault.problem))?;
        let refuse = |cause: &str| format!("{}: {cause}", FieldPath::new("data").key(key));
        let found = resource.data().and_then(|secret| Some((secret, &secret.field(key)?.value)));
        let (secret, text) = found
            .filter(|(_, text)| !text.is_empty())
            .ok_or_else(|| refuse("is absent or empty; name the CA certificate's field with --key"))?;
        if secret.holds_key_in(key) {
            return Err(refuse("holds a private key; name a field that holds only certificates"));
        }
        let (mut certificates, config) = (String::new(), EncodeConfig::new().set_line_ending(LineEnding::LF));
        load::anchor(text.reveal(), &Budget::offline(), |found| {
            certificates += &pem::encode_config(&Pem::new("CERTIFICATE", found.der()), config);
        })
        .map_err(refuse)?;
        let mut anchor = Anchor {
            name,
            namespace: source.names_namespace.then(|| namespace.clone()),
            labels: BTreeMap::from([(RELEASE_LABEL.into(), release.into())]),
            owners: resource.meta.owner_references.iter().filter_map(OwnerReference::of).collect(),
            certificates,
        };

        let mut written = Manifests::new(namespace);
        written.read("", anchor.to_string().into_bytes());
        let policy = Policy::new(b"")?;
        let judgement = judge(&policy, &written, now, &|| {});
        if let Some(denial) = judgement.findings.iter().find(|reported| reported.is_denial()) {
            return Err(refuse(&denial.finding.message));
        }
        let stamps = judgement.labelled.iter().flat_map(|labelled| &labelled.labels);
        let stamps = stamps.filter(|(key, _)| !key.starts_with(LABEL_PREFIX));
        anchor
            .labels
            .extend(stamps.filter_map(|(key, value)| Some((key.to_string(), value.as_ref()?.to_string()))));
        Ok(anchor)
    }
}

impl OwnerReference {
    /// An anchor that a Secret owns is never shown to the tenant. Nothing is copied that could hold a key.
    fn of(owner: &Owner) -> Option<Self> {
        let parts = [&owner.api_version, &owner.kind, &owner.name, &owner.uid].map(|part| part.to_string());
        let is_name = |part: &String| part.split('/').all(|piece| is_subdomain(&piece.to_ascii_lowercase()));
        let is_fit = parts.iter().all(is_name) && &*owner.kind != "Secret";
        let [api_version, kind, name, uid] = parts;
        is_fit.then_some(Self { api_version, kind, name, uid })
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {}", self.name)?;
        if let Some(namespace) = &self.namespace {
            writeln!(f, "  namespace: \"{namespace}\"")?;
        }
        writeln!(f, "  labels:")?;
        for (key, value) in &self.labels {
            writeln!(f, "    {key}: \"{value}\"")?;
        }
        if !self.owners.is_empty() {
            writeln!(f, "  ownerReferences: {}", json!(self.owners))?;
        }
        writeln!(f, "type: Opaque\ndata:\n  ca.crt: {}", BASE64_STANDARD.encode(&self.certificates))
    }
}
