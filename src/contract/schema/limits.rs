//! Limits on what a cert-manager Certificate may ask for.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::clock::Duration;
use super::engine::Match;
use super::values::{List, Text, Unset, words};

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
        /// What follows from this item at most warns, unless the rule is named under `rules`.
        #[serde(default)]
        pub warn_only: bool,
    }
}

schema! {
    /// A field left out is not limited, except that listing one kind of name forbids the kinds not listed.
    /// `{namespace}` in a glob is the Certificate's namespace.
    pub struct Allow {
        /// Globs for `Kind/name` in any case, or for a name of any kind.
        pub issuers: Option<List<Text>>,
        /// Without it, a common name is held to `dnsNames`.
        pub common_name: Option<List<Text>>,
        /// Case does not matter. `*` stays within a label and `**` spans labels.
        pub dns_names: Option<List<Text>>,
        /// False forbids asking for a wildcard name.
        pub wildcards: Option<bool>,
        pub ip_addresses: Option<List<Network>>,
        pub uris: Option<List<Text>>,
        pub email_addresses: Option<List<Text>>,
        pub other_names: Option<List<OidLimit>>,
        /// Namespaces whose Services' names may be taken, long or short. It limits no other name.
        pub service_namespaces: Option<List<Text>>,
        /// Namespaces that could pass for a top-level domain, so that `api.shop` counts as a Service's name.
        #[serde(default)]
        pub known_namespaces: List<Text>,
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

impl Unset for Allow {}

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
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Network(pub Text);

impl Network {
    /// `::ffff:192.0.2.0/120` is the IPv4 network that Go takes it for.
    pub fn parse(&self) -> Option<IpNet> {
        let network = match self.0.parse::<IpAddr>() {
            Ok(address) => address.into(),
            Err(_) => self.0.parse::<IpNet>().ok()?,
        };
        let address = network.trunc().addr().to_canonical();
        let host_bits = network.max_prefix_len() - network.prefix_len();
        IpNet::new(address, IpNet::from(address).max_prefix_len().checked_sub(host_bits)?).ok()
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Some(Self(text.into()))
            .filter(|network| network.parse().is_some())
            .ok_or("not a CIDR such as 192.0.2.0/24")
    }
}

impl std::fmt::Display for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::fmt::Display for KeyLimit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.algorithm.map_or("any algorithm", Algorithm::word))?;
        self.min_size.map_or(Ok(()), |size| write!(f, " from {size}"))?;
        self.max_size.map_or(Ok(()), |size| write!(f, " up to {size}"))
    }
}
