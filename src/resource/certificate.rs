//! cert-manager's Certificate and CertificateRequest, and the marks that cert-manager leaves on a Secret.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Fault, Items, Nullable, Pairs, Str, views};
use super::names::LONGEST_NAME;

pub const CERTIFICATE_NAME: &str = "cert-manager.io/certificate-name";
/// Labels the Secret in which cert-manager keeps a key until its certificate is issued.
pub const NEXT_PRIVATE_KEY: &str = "cert-manager.io/next-private-key";
/// Signs the stand-in that cert-manager writes while it waits for the real issuer.
pub const TEMPORARY_ISSUER: &str = "cert-manager.local";
const ISSUER_NAME: &str = "cert-manager.io/issuer-name";
const ISSUER_KIND: &str = "cert-manager.io/issuer-kind";
const ISSUER_GROUP: &str = "cert-manager.io/issuer-group";
/// Each name is tried against every glob, so their number is work.
const MOST_NAMES: usize = 50_000;

views! {
    pub struct CertificateSpec<'a> {
        pub secret_name: Str<'a>,
        pub secret_template: Nullable<Template<'a>>,
        issuer_ref: Nullable<IssuerRef<'a>>,
        #[serde(rename = "isCA")]
        pub is_ca: Nullable<bool>,
        pub common_name: Str<'a>,
        pub dns_names: Items<Str<'a>>,
        pub ip_addresses: Items<Str<'a>>,
        pub uris: Items<Str<'a>>,
        pub email_addresses: Items<Str<'a>>,
        pub other_names: Items<OtherName<'a>>,
        pub subject: Nullable<SubjectFields<'a>>,
        pub literal_subject: Str<'a>,
        pub duration: Option<Str<'a>>,
        pub renew_before: Option<Str<'a>>,
        pub renew_before_percentage: Nullable<i64>,
        pub usages: Items<Str<'a>>,
        pub private_key: Nullable<KeySpec<'a>>,
        keystores: Nullable<Keystores>,
        additional_output_formats: Items<OutputFormat<'a>>,
    }
    pub struct RequestSpec<'a> {
        /// The CSR: PEM, in base64.
        pub request: Str<'a>,
        issuer_ref: Nullable<IssuerRef<'a>>,
        #[serde(rename = "isCA")]
        pub is_ca: Nullable<bool>,
        pub duration: Option<Str<'a>>,
        pub usages: Items<Str<'a>>,
        pub username: Str<'a>,
    }
    struct OutputFormat<'a> {
        #[serde(rename = "type")]
        name: Str<'a>,
    }
    pub struct Template<'a> {
        pub labels: Pairs<'a>,
        pub annotations: Pairs<'a>,
    }
    struct IssuerRef<'a> {
        name: Str<'a>,
        kind: Str<'a>,
        group: Str<'a>,
    }
    pub struct OtherName<'a> {
        pub oid: Str<'a>,
        pub utf8_value: Str<'a>,
    }
    pub struct SubjectFields<'a> {
        pub organizations: Items<Str<'a>>,
        pub organizational_units: Items<Str<'a>>,
        pub countries: Items<Str<'a>>,
        pub localities: Items<Str<'a>>,
        pub provinces: Items<Str<'a>>,
        pub street_addresses: Items<Str<'a>>,
        pub postal_codes: Items<Str<'a>>,
        pub serial_number: Str<'a>,
    }
    pub struct KeySpec<'a> {
        pub algorithm: Str<'a>,
        pub size: Nullable<u32>,
        pub rotation_policy: Str<'a>,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keystores {
    jks: Nullable<Keystore>,
    pkcs12: Nullable<Keystore>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keystore {
    create: Nullable<bool>,
}

impl<'a> CertificateSpec<'a> {
    /// The template gains the annotations that cert-manager will add to the Secret.
    pub(super) fn parse(spec: Option<&'a RawValue>, name: Str<'a>) -> Result<Box<Self>, Fault> {
        let mut spec: Box<Self> = json::parse_field(spec, "spec")?;
        if spec.secret_name.is_empty() {
            return Err(Fault::new("spec.secretName", "is absent; name the Secret to write"));
        }
        if spec.dns_names.len() + spec.uris.len() + spec.email_addresses.len() > MOST_NAMES {
            return Err(Fault::new("spec", "has over 50,000 names, too many to check; split it"));
        }
        let IssuerRef { name: issuer, kind, group } = std::mem::take(&mut spec.issuer_ref.0);
        for (key, value) in
            [(CERTIFICATE_NAME, name), (ISSUER_GROUP, group), (ISSUER_KIND, kind), (ISSUER_NAME, issuer)]
        {
            spec.secret_template.0.annotations.set(key, value.0);
        }
        Ok(spec)
    }

    /// Whether its Secret will have the data key.
    pub fn writes(&self, key: &str) -> bool {
        let has_format = |name| self.additional_output_formats.iter().any(|format| &*format.name == name);
        match key {
            "tls.crt" | "tls.key" | "ca.crt" => true,
            "keystore.jks" | "truststore.jks" => *self.keystores.jks.create,
            "keystore.p12" | "truststore.p12" => *self.keystores.pkcs12.create,
            "key.der" => has_format("DER"),
            "tls-combined.pem" => has_format("CombinedPEM"),
            _ => false,
        }
    }
}

impl RequestSpec<'_> {
    /// `Kind/name`.
    pub fn issuer(&self) -> Result<String, Fault> {
        let IssuerRef { name, kind, group } = &*self.issuer_ref;
        let problem = "has a name that Kubernetes would refuse; shorten it";
        Some(issuer_name(name, kind, group))
            .filter(|name| name.len() <= LONGEST_NAME)
            .ok_or_else(|| Fault::new("spec.issuerRef", problem))
    }
}

/// `Kind/name`, from cert-manager's annotations.
pub(super) fn issuer(annotations: &Pairs) -> Option<String> {
    let [kind, group] = [ISSUER_KIND, ISSUER_GROUP].map(|key| annotations.get(key).unwrap_or_default());
    Some(issuer_name(annotations.get(ISSUER_NAME)?, kind, group)).filter(|name| name.len() <= LONGEST_NAME)
}

/// Another group's `Issuer` is `Issuer.GROUP/name`, so that it cannot pass for cert-manager's own.
pub fn issuer_name(name: &str, kind: &str, group: &str) -> String {
    let kind = if kind.is_empty() { "Issuer" } else { kind };
    let is_namesake = ["Issuer", "ClusterIssuer"].iter().any(|own| own.eq_ignore_ascii_case(kind));
    if is_namesake && !matches!(group, "" | "cert-manager.io") {
        [kind, ".", group, "/", name].concat()
    } else {
        [kind, "/", name].concat()
    }
}
