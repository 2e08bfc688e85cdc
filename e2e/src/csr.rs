//! Signing requests.

use rcgen::{CertificateParams, DistinguishedName, DnType, SanType};
use sha2::{Digest, Sha256};

use crate::pki::{Identity, armour, b64, custom, is_ca, purposes};

pub const COMMON_NAME: &str = "2.5.4.3";
pub const ORGANIZATION: &str = "2.5.4.10";

#[derive(Default)]
pub struct Csr<'a> {
    /// Object identifiers and their text.
    pub subject: &'a [(&'a str, &'a str)],
    pub dns_names: &'a [&'a str],
    pub uris: &'a [&'a str],
    pub is_ca: bool,
    /// The last number of each extended key usage.
    pub usages: &'a [u8],
}

impl Csr<'_> {
    pub fn with_key_of(&self, identity: &Identity) -> String {
        let mut params = CertificateParams::default();
        params.distinguished_name = DistinguishedName::new();
        for (id, text) in self.subject {
            let id: Vec<u64> = id.split('.').map(|number| number.parse().unwrap()).collect();
            params.distinguished_name.push(DnType::from_oid(&id), *text);
        }
        let dns_names = self.dns_names.iter().map(|name| SanType::DnsName(name.parse().unwrap()));
        let uris = self.uris.iter().map(|uri| SanType::URI(uri.parse().unwrap()));
        params.subject_alt_names = dns_names.chain(uris).collect();
        params.extended_key_usages = purposes(self.usages);
        // `rcgen` refuses its own `is_ca` in a request.
        params.custom_extensions.extend(self.is_ca.then(|| custom(&is_ca())));
        armour("CERTIFICATE REQUEST", params.serialize_request(&identity.rcgen_key()).unwrap().der())
    }
}

/// The pin of an identity's key, as `publicKeys` takes it.
pub fn pin(identity: &Identity) -> String {
    format!("sha256:{}", b64(Sha256::digest(&identity.public_der)))
}
