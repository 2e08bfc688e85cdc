//! Limits on what a cert-manager Certificate may ask for.

use std::net::IpAddr;

use serde::Deserialize;

use super::clock::Duration;
use super::engine::Match;
use super::values::{List, Text, words};

words!(Algorithm { Rsa = "RSA", Ecdsa = "ECDSA", Ed25519 = "Ed25519", });
words!(
    /// A part of a Certificate that can be required.
    Part {
        CommonName = "commonName",
        DnsNames = "dnsNames",
        IpAddresses = "ipAddresses",
        Uris = "uris",
        EmailAddresses = "emailAddresses",
        OtherNames = "otherNames",
        Organizations = "subject.organizations",
        OrganizationalUnits = "subject.organizationalUnits",
        Countries = "subject.countries",
        Localities = "subject.localities",
        Provinces = "subject.provinces",
        StreetAddresses = "subject.streetAddresses",
        PostalCodes = "subject.postalCodes",
        SerialNumber = "subject.serialNumber",
    }
);

schema! {
    /// Every item that matches a Certificate applies to it.
    pub struct CertificateLimit {
        #[serde(default, rename = "match")]
        pub scope: Match,
        pub allow: Allow,
    }
}

schema! {
    /// A field left out is not limited, except that listing one kind of name forbids the kinds not listed.
    /// `{namespace}` in a glob is the Certificate's namespace.
    pub struct Allow {
        /// `Kind/name` globs.
        pub issuers: Option<List<Text>>,
        /// Without it, a common name is held to `dnsNames`.
        pub common_name: Option<List<Text>>,
        /// Case does not matter. `*` stays within a label and `**` spans labels.
        pub dns_names: Option<List<Text>>,
        pub ip_addresses: Option<List<Network>>,
        pub uris: Option<List<Text>>,
        pub email_addresses: Option<List<Text>>,
        pub other_names: Option<List<OidLimit>>,
        /// Namespaces whose `.svc` names may be taken. It limits no other name.
        pub service_namespaces: Option<List<Text>>,
        pub subject: Option<SubjectLimit>,
        /// Parts that must be present.
        #[serde(default)]
        pub required: List<Part>,
        /// cert-manager's key usages.
        pub usages: Option<List<Text>>,
        /// False forbids a CA.
        #[serde(rename = "isCA")]
        pub is_ca: Option<bool>,
        pub min_duration: Option<Duration>,
        pub max_duration: Option<Duration>,
        /// The key must fit one of these.
        pub keys: Option<List<KeyLimit>>,
    }
}

schema! {
    pub struct SubjectLimit {
        pub organizations: Option<List<Text>>,
        pub organizational_units: Option<List<Text>>,
        pub countries: Option<List<Text>>,
        pub localities: Option<List<Text>>,
        pub provinces: Option<List<Text>>,
        pub street_addresses: Option<List<Text>>,
        pub postal_codes: Option<List<Text>>,
        pub serial_number: Option<List<Text>>,
        /// Any other attribute of a `literalSubject`.
        pub other_attributes: Option<List<OidLimit>>,
    }
}

schema! {
    /// The values allowed under one object identifier.
    pub struct OidLimit {
        pub oid: Text,
        pub values: List<Text>,
        #[serde(default)]
        pub required: bool,
    }
}

schema! {
    pub struct KeyLimit {
        pub algorithm: Option<Algorithm>,
        pub min_size: Option<u32>,
        pub max_size: Option<u32>,
    }
}

/// A CIDR, or one address.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Network {
    pub text: Text,
    pub address: u128,
    pub host_bits: u32,
}

/// IPv4 is mapped into IPv6, so that `::ffff:192.0.2.1` is the address that Go takes it for.
fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

impl Network {
    pub fn contains(&self, address: IpAddr) -> bool {
        let is_v4 = |bits: u128| bits >> 32 == 0xffff;
        is_v4(bits(address)) == is_v4(self.address)
            && (bits(address) ^ self.address).checked_shr(self.host_bits).unwrap_or(0) == 0
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parse = || {
            let (address, prefix) = text.split_once('/').map_or((&*text, None), |(a, p)| (a, Some(p)));
            let address: IpAddr = address.parse().ok()?;
            let width: u32 = if address.is_ipv4() { 32 } else { 128 };
            Some((bits(address), width.checked_sub(prefix.map_or(Ok(width), str::parse).ok()?)?))
        };
        let (address, host_bits) = parse().ok_or("not a CIDR such as 192.0.2.0/24")?;
        Ok(Self { text: text.into(), address, host_bits })
    }
}

impl std::fmt::Display for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.fmt(f)
    }
}
