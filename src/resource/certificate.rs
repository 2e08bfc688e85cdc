//! cert-manager's Certificate, and the marks that cert-manager leaves on a Secret.

use super::{Items, Nullable, Pairs, Str, views};

pub const CERTIFICATE_NAME: &str = "cert-manager.io/certificate-name";
/// Labels the Secret in which cert-manager keeps a key until its certificate is issued.
pub const NEXT_PRIVATE_KEY: &str = "cert-manager.io/next-private-key";
/// Signs the stand-in that cert-manager writes while it waits for the real issuer.
pub const TEMPORARY_ISSUER: &str = "cert-manager.local";
const ISSUER_NAME: &str = "cert-manager.io/issuer-name";
const ISSUER_KIND: &str = "cert-manager.io/issuer-kind";
const ISSUER_GROUP: &str = "cert-manager.io/issuer-group";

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
        pub usages: Items<Str<'a>>,
        pub private_key: Nullable<KeySpec<'a>>,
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
    }
}

impl<'a> CertificateSpec<'a> {
    /// Adds to the template the annotations that cert-manager will add to the Secret.
    pub(super) fn annotate(&mut self, name: Str<'a>) {
        let IssuerRef { name: issuer, kind, group } = std::mem::take(&mut self.issuer_ref.0);
        for (key, value) in
            [(CERTIFICATE_NAME, name), (ISSUER_GROUP, group), (ISSUER_KIND, kind), (ISSUER_NAME, issuer)]
        {
            self.secret_template.0.annotations.set(key, value.0);
        }
    }
}

/// `Kind/name`, from cert-manager's annotations. Another group's `Issuer` is `Issuer.GROUP/name`,
/// so that it cannot pass for cert-manager's own.
pub(super) fn issuer(annotations: &Pairs) -> Option<String> {
    let name = annotations.get(ISSUER_NAME)?;
    let kind = annotations.get(ISSUER_KIND).filter(|kind| !kind.is_empty()).unwrap_or("Issuer");
    Some(match (kind, annotations.get(ISSUER_GROUP).unwrap_or_default()) {
        ("Issuer" | "ClusterIssuer", group) if !matches!(group, "" | "cert-manager.io") => {
            [kind, ".", group, "/", name].concat()
        }
        _ => [kind, "/", name].concat(),
    })
}
