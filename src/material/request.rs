//! A certificate signing request (PKCS#10), as cert-manager reads it.

use std::net::IpAddr;

use x509_parser::asn1_rs::{FromDer, Oid};
use x509_parser::certification_request::X509CertificationRequest;
use x509_parser::cri_attributes::ParsedCriAttribute;
use x509_parser::extensions::{GeneralName, ParsedExtension, X509Extension};

use super::certificate::{ANY_PURPOSE, KEY_PURPOSE};
use super::der::{self, Der, INTEGER, SEQUENCE};
use super::name::{self, Text};
use super::{Cause, Certificate, PublicKey, alt_name, extension, pem};

const NOT_PEM: Cause = "is not PEM; put a CERTIFICATE REQUEST block here";
const TOO_LARGE: Cause = "is over 256 KiB; ask for fewer names";
const MALFORMED: Cause = "is not a whole, valid signing request; make it again";
const BAD_SUBJECT: Cause = "has a subject that cannot be read as text; make the request again";
const BAD_KEY: Cause = "has a key that is not a sound RSA, ECDSA or Ed25519 key; make the request again";
const REPEATED: Cause = "has one attribute or extension twice; make the request again";
const BAD_EXTENSION: Cause = "has an extension that cannot be read; make the request again";

/// In the order of their bits.
const KEY_USAGES: [&str; 9] = [
    "digital signature",
    "content commitment",
    "key encipherment",
    "data encipherment",
    "key agreement",
    "cert sign",
    "crl sign",
    "encipher only",
    "decipher only",
];

/// All that a request asks for. Its signature is not verified: cert-manager does that.
#[derive(Debug)]
pub struct SigningRequest {
    /// Each attribute's dotted identifier, such as `2.5.4.3`, and its text.
    pub subject: Vec<(String, String)>,
    pub dns_names: Vec<String>,
    pub ip_addresses: Vec<IpAddr>,
    pub uris: Vec<String>,
    pub email_addresses: Vec<String>,
    /// Each otherName's dotted identifier and its text, which is empty if the value is not a string.
    /// A name of any further kind is here too, with a word such as `directoryName` for the identifier.
    pub other_names: Vec<(String, String)>,
    /// Always RSA, ECDSA or Ed25519.
    pub key: PublicKey,
    pub is_ca: bool,
    /// Key usages and extended key usages under cert-manager's names, or else as dotted identifiers.
    pub usages: Vec<String>,
}

impl SigningRequest {
    /// Like cert-manager, this reads the first PEM block, whatever its label.
    pub fn parse(text: &[u8]) -> Result<Self, Cause> {
        if text.len() > Certificate::LARGEST {
            return Err(TOO_LARGE);
        }
        let der = pem::blocks(text).next().ok_or(NOT_PEM)?.der;
        let Ok(([], parsed)) = X509CertificationRequest::from_der(&der) else { return Err(MALFORMED) };
        let info = &parsed.certification_request_info;
        let key = PublicKey::read(&info.subject_pki);
        if key.algorithm().is_none() || key.check().is_err() {
            return Err(BAD_KEY);
        }
        let mut request = Self {
            subject: subject(&der).ok_or(BAD_SUBJECT)?,
            dns_names: Vec::new(),
            ip_addresses: Vec::new(),
            uris: Vec::new(),
            email_addresses: Vec::new(),
            other_names: Vec::new(),
            key,
            is_ca: false,
            usages: Vec::new(),
        };
        all_differ(info.iter_attributes().map(|attribute| &attribute.oid))?;
        for attribute in info.iter_attributes() {
            if let ParsedCriAttribute::ExtensionRequest(asked) = attribute.parsed_attribute() {
                all_differ(asked.extensions.iter().map(|extension| &extension.oid))?;
                for extension in &asked.extensions {
                    request.add_extension(extension).ok_or(BAD_EXTENSION)?;
                }
            }
        }
        Ok(request)
    }

    fn add_extension(&mut self, extension: &X509Extension) -> Option<()> {
        match (extension.oid.as_bytes(), extension.parsed_extension()) {
            (_, ParsedExtension::ParseError { .. }) => return None,
            (_, ParsedExtension::SubjectAlternativeName(names)) => {
                // Go must agree that they are sound, and on how many there are.
                alt_name::alt_names(extension.value)
                    .filter(|read| read.len() == names.general_names.len())?;
                names.general_names.iter().try_for_each(|name| self.add_name(name))?;
            }
            (extension::BASIC_CONSTRAINTS, _) => {
                self.is_ca = extension::basic_constraints(extension.value)?.is_ca
            }
            (extension::KEY_USAGE, _) => {
                let bits = extension::key_usage(extension.value)?;
                let set = KEY_USAGES.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
                self.usages.extend(set.map(|(_, usage)| usage.to_string()));
            }
            (extension::EXTENDED_KEY_USAGE, _) => {
                self.usages.extend(extension::extended_key_usages(extension.value)?.into_iter().map(purpose));
            }
            _ => {}
        }
        Some(())
    }

    fn add_name(&mut self, name: &GeneralName) -> Option<()> {
        let mut add_other = |kind: &str| self.other_names.push((kind.into(), String::new()));
        match *name {
            GeneralName::DNSName(name) => self.dns_names.push(name.into()),
            GeneralName::URI(uri) => self.uris.push(uri.into()),
            GeneralName::RFC822Name(address) => self.email_addresses.push(address.into()),
            GeneralName::IPAddress(bytes) => {
                let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
                let address = v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?;
                // Go signs an IPv4-mapped address as the IPv4 address.
                self.ip_addresses.push(address.to_canonical());
            }
            GeneralName::OtherName(ref oid, value) => {
                let oid = Some(oid.as_bytes()).filter(|oid| der::is_oid(oid) && oid.len() <= 64)?;
                let (tag, bytes) = Der(value).enter(der::explicit(0))?.take_any()?;
                self.other_names.push((dotted(oid), Text(tag, bytes).decode().unwrap_or_default()));
            }
            GeneralName::DirectoryName(_) => add_other("directoryName"),
            GeneralName::RegisteredID(_) => add_other("registeredID"),
            GeneralName::X400Address(_) => add_other("x400Address"),
            GeneralName::EDIPartyName(_) => add_other("ediPartyName"),
            GeneralName::Invalid(..) => return None,
        }
        Some(())
    }
}

fn subject(request: &[u8]) -> Option<Vec<(String, String)>> {
    let mut fields = Der(request).enter(SEQUENCE)?.enter(SEQUENCE)?;
    let _version = fields.take(INTEGER)?;
    let attributes = name::attributes(fields.take_whole(SEQUENCE)?)?;
    attributes.iter().map(|attribute| Some((dotted(attribute.oid), attribute.value.decode()?))).collect()
}

fn all_differ<'a>(identifiers: impl Iterator<Item = &'a Oid<'a>>) -> Result<(), Cause> {
    let mut identifiers: Vec<_> = identifiers.map(Oid::as_bytes).collect();
    identifiers.sort_unstable();
    if identifiers.is_sorted_by(|a, b| a < b) { Ok(()) } else { Err(REPEATED) }
}

fn dotted(oid: &[u8]) -> String {
    Oid::new(oid.into()).to_id_string()
}

fn purpose(oid: &[u8]) -> String {
    let name = match (oid, oid.strip_prefix(KEY_PURPOSE)) {
        (ANY_PURPOSE, _) => "any",
        (_, Some([1])) => "server auth",
        (_, Some([2])) => "client auth",
        (_, Some([3])) => "code signing",
        (_, Some([4])) => "email protection",
        (_, Some([5])) => "ipsec end system",
        (_, Some([6])) => "ipsec tunnel",
        (_, Some([7])) => "ipsec user",
        (_, Some([8])) => "timestamping",
        (_, Some([9])) => "ocsp signing",
        (b"\x2b\x06\x01\x04\x01\x82\x37\x0a\x03\x03", _) => "microsoft sgc",
        (b"\x60\x86\x48\x01\x86\xf8\x42\x04\x01", _) => "netscape sgc",
        _ => return dotted(oid),
    };
    name.into()
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
        let body = parts.concat();
        let length = u8::try_from(body.len()).unwrap();
        [&[tag][..], if length < 0x80 { &[] } else { &[0x81] }, &[length], &body].concat()
    }

    fn extension(oid: &[u8], value: &[u8]) -> Vec<u8> {
        element(SEQUENCE, &[&element(der::OID, &[oid]), &element(der::OCTET_STRING, &[value])])
    }

    fn asking(extensions: &[&[u8]]) -> Vec<u8> {
        let extension_request = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x09\x0e";
        element(SEQUENCE, &[extension_request, &element(der::SET, &[&element(SEQUENCE, extensions)])])
    }

    /// For an Ed25519 key, and with an empty signature.
    fn parse(subject: &[u8], attributes: &[&[u8]]) -> Result<SigningRequest, Cause> {
        let algorithm = b"\x30\x05\x06\x03\x2b\x65\x70";
        let key = element(SEQUENCE, &[algorithm, &element(der::BIT_STRING, &[&[0], &[9; 32]])]);
        let info = element(
            SEQUENCE,
            &[&[2, 1, 0], &element(SEQUENCE, &[subject]), &key, &element(0xa0, attributes)],
        );
        let body = BASE64_STANDARD.encode(element(SEQUENCE, &[&info, algorithm, &[3, 1, 0]]));
        let text =
            format!("-----BEGIN CERTIFICATE REQUEST-----\n{body}\n-----END CERTIFICATE REQUEST-----\n");
        SigningRequest::parse(text.as_bytes())
    }

    #[test]
    fn all_that_is_asked_for_is_read() {
        let organization_after_an_empty_part = b"\x31\x00\x31\x0b\x30\x09\x06\x03\x55\x04\x0a\x1e\x02\0x";
        let names =
            b"\x30\x18\x82\x01a\x87\x04\x0a\0\0\x01\xa0\x09\x06\x02\x2a\x03\xa0\x03\x0c\x01u\x88\x02\x2a\x03";
        let attribute = asking(&[
            &extension(extension::ALT_NAMES, names),
            &extension(extension::BASIC_CONSTRAINTS, b"\x30\x03\x01\x01\xff"),
            &extension(extension::KEY_USAGE, b"\x03\x02\x02\x84"),
            &extension(
                extension::EXTENDED_KEY_USAGE,
                b"\x30\x0e\x06\x08\x2b\x06\x01\x05\x05\x07\x03\x02\x06\x02\x2a\x04",
            ),
        ]);
        let request = parse(organization_after_an_empty_part, &[&attribute]).unwrap();
        assert_eq!(request.subject, [("2.5.4.10".into(), "x".into())]);
        assert_eq!(request.dns_names, ["a"]);
        assert_eq!(request.ip_addresses, [IpAddr::from([10, 0, 0, 1])]);
        assert_eq!(
            request.other_names,
            [("1.2.3".into(), "u".into()), ("registeredID".into(), String::new())]
        );
        assert_eq!(request.usages, ["digital signature", "cert sign", "client auth", "1.2.4"]);
        assert_eq!((request.is_ca, request.key.algorithm()), (true, Some("Ed25519")));
    }

    #[test]
    fn nothing_is_skipped() {
        let names = extension(extension::ALT_NAMES, b"\x30\x03\x82\x01a");
        let broken = extension(extension::ALT_NAMES, b"\x30\x03\x82\x05a");
        assert_eq!(parse(b"", &[&asking(&[&names, &names])]).err(), Some(REPEATED));
        assert_eq!(parse(b"", &[&asking(&[]), &asking(&[&names])]).err(), Some(REPEATED));
        assert_eq!(parse(b"", &[&asking(&[&broken])]).err(), Some(BAD_EXTENSION));
        assert_eq!(parse(b"", &[&asking(&[&[5, 0], &names])]).err(), Some(MALFORMED));
        assert_eq!(parse(b"\x05\x00", &[]).err(), Some(BAD_SUBJECT));
        assert_eq!(SigningRequest::parse(b"hello").err(), Some(NOT_PEM));
    }
}
