//! A key-bearing CA Secret to the key-free trust anchor of its release.

use base64::prelude::{BASE64_STANDARD, Engine};
use pem::{EncodeConfig, LineEnding, Pem};

use crate::check::judge;
use crate::{Manifests, Policy};
use pki_contract::internals::contract::LABEL_PREFIX;
use pki_contract::internals::material::Budget;
use pki_contract::internals::material::load;
use pki_contract::internals::resource::FieldPath;
use pki_contract::internals::resource::{Kind, is_subdomain};

impl Manifests {
    /// The manifest of `RELEASE.tenant-ca`, from the one Secret read. It is built from the parsed
    /// certificates alone, and is returned only if the default contract would admit it.
    pub fn extract(&self, release: &str, key: &str, now: i64) -> Result<String, String> {
        let secrets: Vec<_> =
            self.documents.iter().filter(|document| document.kind == Kind::Secret).collect();
        let [source] = secrets[..] else {
            return Err(format!("the input has {} Secrets; give exactly one", secrets.len()));
        };
        let (name, namespace) = (format!("{release}.tenant-ca"), &source.place.namespace);
        if !is_subdomain(&name) || !is_subdomain(namespace) {
            return Err("the release or the namespace is not a name that Kubernetes would take".into());
        }
        if source.encrypted_keys.iter().any(|encrypted| encrypted == key) {
            return Err("the Secret is encrypted; pipe it through `sops decrypt` first".into());
        }
        let budget = Budget::default();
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
        let mut blocks = Vec::new();
        load::anchor(text.reveal(), &Budget::default(), |found| {
            blocks.push(Pem::new("CERTIFICATE", found.der()))
        })
        .map_err(refuse)?;
        let config = EncodeConfig::new().set_line_ending(LineEnding::LF);
        let data = BASE64_STANDARD
            .encode(blocks.iter().map(|block| pem::encode_config(block, config)).collect::<String>());
        let namespace =
            if source.names_namespace { format!("  namespace: \"{namespace}\"\n") } else { String::new() };
        let manifest = |labels: &str| {
            format!(
                "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n{namespace}{labels}type: Opaque\ndata:\n  ca.crt: {data}\n"
            )
        };

        let mut anchor = Manifests::new(&source.place.namespace);
        anchor.read("", manifest("").into_bytes());
        let policy = Policy::new(b"")?;
        let judgement = judge(&policy, &anchor, now, &|| {});
        if let Some(denial) = judgement.findings.iter().find(|reported| reported.is_denial()) {
            return Err(refuse(&denial.finding.message));
        }
        let stamps = judgement
            .labelled
            .iter()
            .flat_map(|labelled| &labelled.labels)
            .filter(|(key, _)| !key.starts_with(LABEL_PREFIX));
        let stamps = stamps.filter_map(|(key, value)| Some(format!("    {key}: \"{}\"\n", value.as_ref()?)));
        Ok(manifest(&format!("  labels:\n{}", stamps.collect::<String>())))
    }
}
