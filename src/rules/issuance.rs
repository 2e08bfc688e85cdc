//! What an issuer is asked to sign. Limits are held against this, so that it makes no difference
//! whether a Certificate or a CertificateRequest asks.

use std::borrow::Cow;

use crate::contract::schema::{Duration, Part};
use crate::material::SigningRequest;
use crate::resource::certificate::{CertificateSpec, RequestSpec};
use crate::resource::distinguished_name::{self, COMMON_NAME};
use crate::resource::{Fault, FieldPath, Str};

const DEFAULT_DURATION: Duration = Duration::hours(2160);
const DEFAULT_USAGES: [&str; 2] = ["digital signature", "key encipherment"];

/// The attributes of a subject that a Certificate has fields for.
pub const SUBJECT: [(Part, &str); 9] = [
    (Part::CommonName, COMMON_NAME),
    (Part::Organizations, "2.5.4.10"),
    (Part::OrganizationalUnits, "2.5.4.11"),
    (Part::Countries, "2.5.4.6"),
    (Part::Localities, "2.5.4.7"),
    (Part::Provinces, "2.5.4.8"),
    (Part::StreetAddresses, "2.5.4.9"),
    (Part::PostalCodes, "2.5.4.17"),
    (Part::SerialNumber, "2.5.4.5"),
];

/// A field of the spec, or one item of it.
#[derive(Clone, Copy)]
pub struct Origin(pub &'static str, pub Option<usize>);

impl From<Origin> for FieldPath {
    fn from(Origin(field, item): Origin) -> Self {
        let path = Self::new("spec").then(field);
        match item {
            Some(at) => path.index(at),
            None => path,
        }
    }
}

pub struct Value<'a> {
    pub origin: Origin,
    pub text: Cow<'a, str>,
}

/// A value under an object identifier, which has no leading zeros.
pub struct Attribute<'a> {
    pub oid: Cow<'a, str>,
    pub value: Value<'a>,
}

pub struct RequestedKey<'a> {
    pub origin: Origin,
    /// As cert-manager names it, in any case.
    pub algorithm: &'a str,
    pub size: u32,
}

/// With cert-manager's defaults filled in.
pub struct Issuance<'a> {
    /// The one field that holds every name, in a request.
    pub all_names_in: Option<Origin>,
    pub subject: Vec<Attribute<'a>>,
    pub dns_names: Vec<Value<'a>>,
    pub ip_addresses: Vec<Value<'a>>,
    pub uris: Vec<Value<'a>>,
    pub email_addresses: Vec<Value<'a>>,
    pub other_names: Vec<Attribute<'a>>,
    pub usages: Vec<Value<'a>>,
    /// Where it asks for a CA, if it does.
    pub ca: Option<Origin>,
    pub duration: Duration,
    pub key: RequestedKey<'a>,
}

fn items<'a>(field: &'static str, list: &'a [Str]) -> Vec<Value<'a>> {
    list.iter()
        .enumerate()
        .map(|(at, item)| Value { origin: Origin(field, Some(at)), text: Cow::Borrowed(item) })
        .collect()
}

fn single<'a>(field: &'static str, text: &'a str) -> Vec<Value<'a>> {
    if text.is_empty() { Vec::new() } else { vec![Value { origin: Origin(field, None), text: text.into() }] }
}

fn usages<'a>(listed: &'a [Str]) -> Vec<Value<'a>> {
    if listed.is_empty() {
        DEFAULT_USAGES.iter().flat_map(|usage| single("usages", usage)).collect()
    } else {
        items("usages", listed)
    }
}

pub fn parse_duration(field: &'static str, text: Option<&Str>) -> Result<Option<Duration>, Fault> {
    let problem = "is not a Go duration; use the units h, m and s, as in 2160h for 90 days";
    text.map(|text| Duration::parse(text).ok_or_else(|| Fault::new(Origin(field, None), problem))).transpose()
}

/// The default stands in for a duration that cannot be read, which `malformed` reports.
pub fn duration(text: Option<&Str>) -> Duration {
    parse_duration("duration", text).ok().flatten().unwrap_or(DEFAULT_DURATION)
}

impl<'a> Issuance<'a> {
    pub fn of_certificate(spec: &'a CertificateSpec<'a>) -> Self {
        let fields = &spec.subject;
        let listed = [
            single("commonName", &spec.common_name),
            items("subject.organizations", &fields.organizations),
            items("subject.organizationalUnits", &fields.organizational_units),
            items("subject.countries", &fields.countries),
            items("subject.localities", &fields.localities),
            items("subject.provinces", &fields.provinces),
            items("subject.streetAddresses", &fields.street_addresses),
            items("subject.postalCodes", &fields.postal_codes),
            single("subject.serialNumber", &fields.serial_number),
        ];
        let mut subject = Vec::new();
        for ((_, oid), values) in SUBJECT.into_iter().zip(listed) {
            subject.extend(values.into_iter().map(|value| Attribute { oid: oid.into(), value }));
        }
        for (oid, text) in distinguished_name::attributes(&spec.literal_subject).unwrap_or_default() {
            let value = Value { origin: Origin("literalSubject", None), text: text.into() };
            subject.push(Attribute { oid: oid.into(), value });
        }
        let other_names = spec.other_names.iter().enumerate().map(|(at, name)| Attribute {
            oid: distinguished_name::canonical_oid(&name.oid).into(),
            value: Value { origin: Origin("otherNames", Some(at)), text: Cow::Borrowed(&name.utf8_value) },
        });
        let algorithm = Some(&*spec.private_key.algorithm).filter(|name| !name.is_empty()).unwrap_or("RSA");
        let size = match *spec.private_key.size {
            _ if algorithm.eq_ignore_ascii_case("Ed25519") => 256,
            0 if algorithm.eq_ignore_ascii_case("ECDSA") => 256,
            0 => 2048,
            size => size,
        };
        Self {
            all_names_in: None,
            subject,
            dns_names: items("dnsNames", &spec.dns_names),
            ip_addresses: items("ipAddresses", &spec.ip_addresses),
            uris: items("uris", &spec.uris),
            email_addresses: items("emailAddresses", &spec.email_addresses),
            other_names: other_names.collect(),
            usages: usages(&spec.usages),
            ca: spec.is_ca.then_some(Origin("isCA", None)),
            duration: duration(spec.duration.as_ref()),
            key: RequestedKey { origin: Origin("privateKey", None), algorithm, size },
        }
    }

    /// Issuers differ in whether they go by the spec or by the CSR, so what either asks for counts.
    pub fn of_request(spec: &'a RequestSpec<'a>, request: &'a SigningRequest) -> Result<Self, Fault> {
        let origin = Origin("request", None);
        let value = |text: &'a String| Value { origin, text: text.into() };
        let attribute = |(oid, text): &'a (String, String)| Attribute { oid: oid.into(), value: value(text) };
        let ca = spec.is_ca.then_some(Origin("isCA", None)).or(request.is_ca.then_some(origin));
        let mut usages = usages(&spec.usages);
        // cert-manager adds `cert sign` for every CA, and a Certificate need not list it either.
        let is_implied = |usage: &str| {
            usage == "cert sign" && ca.is_some() || spec.usages.iter().any(|listed| &**listed == usage)
        };
        usages.extend(request.usages.iter().filter(|usage| !is_implied(usage)).map(value));
        Ok(Self {
            all_names_in: Some(origin),
            subject: request.subject.iter().map(attribute).collect(),
            dns_names: request.dns_names.iter().map(value).collect(),
            ip_addresses: request
                .ip_addresses
                .iter()
                .map(|address| Value { origin, text: address.to_string().into() })
                .collect(),
            uris: request.uris.iter().map(value).collect(),
            email_addresses: request.email_addresses.iter().map(value).collect(),
            other_names: request.other_names.iter().map(attribute).collect(),
            usages,
            ca,
            duration: parse_duration("duration", spec.duration.as_ref())?.unwrap_or(DEFAULT_DURATION),
            key: RequestedKey {
                origin,
                algorithm: request.key.algorithm().unwrap_or_default(),
                size: request.key.bits().and_then(|bits| bits.try_into().ok()).unwrap_or_default(),
            },
        })
    }

    pub fn values(&self, part: Part) -> Vec<&Value<'a>> {
        match part {
            Part::DnsNames => self.dns_names.iter().collect(),
            Part::IpAddresses => self.ip_addresses.iter().collect(),
            Part::Uris => self.uris.iter().collect(),
            Part::EmailAddresses => self.email_addresses.iter().collect(),
            Part::OtherNames => self.other_names.iter().map(|name| &name.value).collect(),
            _ => {
                let oid = SUBJECT.iter().find(|(known, _)| *known == part).map(|(_, oid)| *oid);
                self.subject.iter().filter(|each| Some(&*each.oid) == oid).map(|each| &each.value).collect()
            }
        }
    }

    /// The names that a client may take for a host's: DNS names and common names.
    pub fn host_names(&self) -> Vec<&Value<'a>> {
        [self.values(Part::DnsNames), self.values(Part::CommonName)].concat()
    }
}
