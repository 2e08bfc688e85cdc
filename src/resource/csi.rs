//! A volume of cert-manager's CSI driver, read as the driver's `pkg/requestgen` reads it.

use super::certificate::{CertificateSpec, issuer_name};
use super::field_path::{FieldPath, Step};
use super::json::{Items, Nullable, Pairs, Str};

pub const DRIVER: &str = "csi.cert-manager.io";

/// Each attribute, and the field of a Certificate's spec that asks for the same.
const FIELDS: [(&str, &str); 18] = [
    ("issuer-name", "issuerRef"),
    ("common-name", "commonName"),
    ("literal-subject", "literalSubject"),
    ("dns-names", "dnsNames"),
    ("ip-sans", "ipAddresses"),
    ("uri-sans", "uris"),
    ("is-ca", "isCA"),
    ("duration", "duration"),
    ("key-usages", "usages"),
    ("key-algorithm", "privateKey"),
    ("organizations", "organizations"),
    ("organizationalunits", "organizationalUnits"),
    ("countries", "countries"),
    ("localities", "localities"),
    ("provinces", "provinces"),
    ("streetaddresses", "streetAddresses"),
    ("postalcodes", "postalCodes"),
    ("serialnumber", "serialNumber"),
];

pub struct CsiVolume<'w> {
    /// Of its `volumeAttributes`.
    pub path: FieldPath,
    pub attributes: &'w Pairs<'w>,
}

/// The variables that the driver fills in, and their values.
pub type Variables<'v> = [(&'static str, &'v str); 4];

impl CsiVolume<'_> {
    fn get(&self, name: &str) -> &str {
        self.attributes.get(&format!("{DRIVER}/{name}")).unwrap_or_default()
    }

    /// `Kind/name`.
    pub fn issuer(&self) -> String {
        issuer_name(self.get("issuer-name"), self.get("issuer-kind"), self.get("issuer-group"))
    }

    /// The most bytes that the attributes can come to once the variables are filled in.
    pub fn size(&self, variables: &Variables) -> usize {
        let longest = variables.iter().map(|(_, value)| value.len()).max().unwrap_or_default();
        let sizes = self
            .attributes
            .iter()
            .map(|(_, text)| text.matches('$').count().saturating_mul(longest).saturating_add(text.len()));
        sizes.fold(0, usize::saturating_add)
    }

    /// The Certificate that would ask for the same. Its issuer is `issuer`.
    pub fn spec(&self, variables: &Variables) -> CertificateSpec<'static> {
        let text = |name: &str| Str(expand(self.get(name), variables).into());
        let list = |name: &str| -> Items<Str> {
            let all = text(name);
            let items = all.split(',').filter(|_| !all.is_empty());
            Nullable(items.map(|item| Str(item.trim().to_owned().into())).collect())
        };
        let mut spec = CertificateSpec::default();
        spec.literal_subject = text("literal-subject");
        if spec.literal_subject.is_empty() {
            spec.common_name = text("common-name");
            let subject = &mut spec.subject.0;
            subject.organizations = list("organizations");
            subject.organizational_units = list("organizationalunits");
            subject.countries = list("countries");
            subject.localities = list("localities");
            subject.provinces = list("provinces");
            subject.street_addresses = list("streetaddresses");
            subject.postal_codes = list("postalcodes");
            subject.serial_number = text("serialnumber");
        }
        spec.dns_names = list("dns-names");
        spec.ip_addresses = list("ip-sans");
        spec.uris = list("uri-sans");
        spec.usages = list("key-usages");
        spec.is_ca = Nullable(self.get("is-ca").eq_ignore_ascii_case("true"));
        spec.duration = Some(text("duration")).filter(|duration| !duration.is_empty());
        spec.private_key.0.algorithm = text("key-algorithm");
        spec.private_key.0.size = Nullable(self.get("key-size").parse().unwrap_or_default());
        spec
    }

    /// The attribute behind a field of `spec`.
    pub fn source_of(&self, field: &FieldPath) -> FieldPath {
        let is_named =
            |name: &str| field.steps().iter().any(|step| matches!(step, Step::Key(key) if key == name));
        match FIELDS.iter().find(|(_, name)| is_named(name)) {
            Some((attribute, _)) => self.path.clone().key(&format!("{DRIVER}/{attribute}")),
            None => self.path.clone(),
        }
    }
}

/// Fills in `$NAME` and `${NAME}`. The driver refuses an unknown variable, so that one is left as it is.
fn expand(text: &str, variables: &Variables) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = variables.iter().find_map(|(name, value)| {
            let braced = || piece.strip_prefix('{')?.strip_prefix(name)?.strip_prefix('}');
            let bare = || {
                piece
                    .strip_prefix(name)
                    .filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
            };
            Some([value, braced().or_else(bare)?])
        });
        filled.extend(known.unwrap_or(["$", piece]));
    }
    filled
}
