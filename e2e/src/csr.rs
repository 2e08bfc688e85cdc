//! Signing requests. The policy leaves their signature to cert-manager, so these carry none that holds.

use sha2::{Digest, Sha256};

use crate::pki::{Identity, armour, b64, der, oid, sequence};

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
        let attribute =
            |(id, text): &(&str, &str)| der(0x31, &[&sequence(&[&oid(id), &der(12, &[text.as_bytes()])])]);
        let subject: Vec<u8> = self.subject.iter().flat_map(attribute).collect();
        let names = |tag, names: &[&str]| -> Vec<u8> {
            names.iter().flat_map(|name| der(tag, &[name.as_bytes()])).collect()
        };
        let usages = self.usages.iter().flat_map(|usage| oid(&format!("1.3.6.1.5.5.7.3.{usage}"))).collect();
        let extensions: Vec<u8> = [
            ("2.5.29.17", [names(0x82, self.dns_names), names(0x86, self.uris)].concat()),
            ("2.5.29.19", if self.is_ca { vec![1, 1, 0xff] } else { Vec::new() }),
            ("2.5.29.37", usages),
        ]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .flat_map(|(id, value)| sequence(&[&oid(id), &der(4, &[&sequence(&[&value])])]))
        .collect();
        let requested = sequence(&[&oid("1.2.840.113549.1.9.14"), &der(0x31, &[&sequence(&[&extensions])])]);
        let info =
            sequence(&[&[2, 1, 0], &sequence(&[&subject]), &identity.public_der, &der(0xa0, &[&requested])]);
        let algorithm = sequence(&[&oid("1.2.840.10045.4.3.2")]);
        armour("CERTIFICATE REQUEST", &sequence(&[&info, &algorithm, &der(3, &[&[0; 65]])]))
    }
}

/// The pin of an identity's key, as `publicKeys` takes it.
pub fn pin(identity: &Identity) -> String {
    format!("sha256:{}", b64(Sha256::digest(&identity.public_der)))
}
