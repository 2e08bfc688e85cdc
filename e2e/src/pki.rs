//! Throwaway keys and certificates. A key follows from its seed, so every run sees the same ones.

mod key;

use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine};
use p256::pkcs8::ObjectIdentifier;
use p256::pkcs8::der::asn1::AnyRef;
use p256::pkcs8::der::{Decode, Encode};
use rcgen::{
    BasicConstraints, CertificateParams, CustomExtension, DistinguishedName, DnType, ExtendedKeyUsagePurpose,
    IsCa, Issuer, KeyIdMethod,
};
use sha2::{Digest, Sha256};
use time::OffsetDateTime;

pub use self::key::{Hash, Kind};
use self::key::{Key, RcgenKey};

pub const SERVER: u8 = 1;
pub const CLIENT: u8 = 2;
pub const DAY: i64 = 86_400;

pub static CA: LazyLock<Identity> = LazyLock::new(|| Spec::ca("interior-ca").self_signed());
pub static OTHER_CA: LazyLock<Identity> = LazyLock::new(|| Spec::ca("other-ca").self_signed());
pub static LEAF: LazyLock<Identity> = LazyLock::new(|| Spec::leaf("db").signed_by(&CA));
pub static RSA_CA: LazyLock<Identity> =
    LazyLock::new(|| Spec { key: Kind::Rsa(2048), ..Spec::ca("rsa-ca") }.self_signed());
pub static RSA_LEAF: LazyLock<Identity> =
    LazyLock::new(|| Spec { key: Kind::Rsa(2048), ..Spec::leaf("db") }.signed_by(&RSA_CA));

pub fn now() -> i64 {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64)
}

pub fn b64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn wrapped(text: &str, width: usize) -> String {
    text.as_bytes().chunks(width).map(|line| String::from_utf8_lossy(line) + "\n").collect()
}

pub fn armour(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}-----END {label}-----\n", wrapped(&b64(der), 64))
}

/// For what `rcgen` cannot write: key containers, rare extensions, and all that is wrong on purpose.
pub fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    let digits: Vec<u8> = body.len().to_be_bytes().into_iter().skip_while(|byte| *byte == 0).collect();
    let length = if body.len() < 128 {
        vec![body.len() as u8]
    } else {
        [&[0x80 | digits.len() as u8], &digits[..]].concat()
    };
    [&[tag], &length[..], &body].concat()
}

pub fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    der(0x30, parts)
}

pub fn oid(dotted: &str) -> Vec<u8> {
    der(6, &[ObjectIdentifier::new_unwrap(dotted).as_bytes()])
}

pub fn extension(id: &str, is_critical: bool, value: &[u8]) -> Vec<u8> {
    sequence(&[&oid(id), if is_critical { &[1, 1, 0xff] } else { &[] }, &der(4, &[value])])
}

/// The DER of each element of a SEQUENCE.
pub fn elements(sequence: &[u8]) -> Vec<Vec<u8>> {
    Vec::<AnyRef>::from_der(sequence).unwrap().iter().map(|element| element.to_der().unwrap()).collect()
}

/// What `extension` made, as `rcgen` takes it.
pub(crate) fn custom(extension: &[u8]) -> CustomExtension {
    let fields = Vec::<AnyRef>::from_der(extension).unwrap();
    let id: Vec<u64> = fields[0].decode_as::<ObjectIdentifier>().unwrap().arcs().map(u64::from).collect();
    let mut custom = CustomExtension::from_oid_content(&id, fields[fields.len() - 1].value().to_vec());
    custom.set_criticality(fields.len() == 3);
    custom
}

/// From the last number of each extended key usage.
pub(crate) fn purposes(usages: &[u8]) -> Vec<ExtendedKeyUsagePurpose> {
    let purpose = |usage: &u8| ExtendedKeyUsagePurpose::Other(vec![1, 3, 6, 1, 5, 5, 7, 3, (*usage).into()]);
    usages.iter().map(purpose).collect()
}

#[derive(Clone)]
pub struct Spec<'a> {
    /// The common name. The empty one gives an empty subject.
    pub name: &'a str,
    /// Another seed gives another key under the same name.
    pub seed: u64,
    pub key: Kind,
    pub hash: Hash,
    pub is_ca: bool,
    /// Seconds from now.
    pub validity: (i64, i64),
    pub usages: &'a [u8],
    /// DNS names and IP addresses.
    pub alt_names: &'a [&'a str],
    /// It has an authority key identifier.
    pub names_issuers_key: bool,
    pub version_1: bool,
    pub serial: u8,
    /// Made by `extension`. Each replaces the usual one of its kind.
    pub extensions: &'a [Vec<u8>],
}

pub struct Identity {
    pub crt: String,
    pub crt_der: Vec<u8>,
    /// PKCS#8.
    pub key: String,
    pub key_der: Vec<u8>,
    /// PKCS#1 or SEC1.
    pub traditional_der: Vec<u8>,
    pub public_der: Vec<u8>,
    /// `YYYYMMDD`.
    pub expires: String,
    params: CertificateParams,
    private: Key,
}

impl Identity {
    pub(crate) fn rcgen_key(&self) -> RcgenKey<'_> {
        RcgenKey::new(&self.private, &self.public_der)
    }

    /// Signs these fields as a certificate. The one after the serial number must name the same hash.
    pub fn sign_fields(&self, hash: Hash, fields: &[Vec<u8>]) -> Vec<u8> {
        let signed = sequence(&[&fields.concat()]);
        sequence(&[
            &signed,
            &self.private.algorithm(hash),
            &der(3, &[&[0], &self.private.sign(hash, &signed)]),
        ])
    }
}

fn time(from_now: i64) -> OffsetDateTime {
    static START: LazyLock<i64> = LazyLock::new(now);
    OffsetDateTime::from_unix_timestamp(*START + from_now).unwrap()
}

impl<'a> Spec<'a> {
    pub fn leaf(name: &'a str) -> Self {
        let (key, hash, validity) = (Kind::P256, Hash::Sha256, (-DAY, 89 * DAY));
        Self {
            name,
            seed: 0,
            key,
            hash,
            is_ca: false,
            validity,
            usages: &[SERVER, CLIENT],
            alt_names: &["127.0.0.1"],
            names_issuers_key: false,
            version_1: false,
            serial: 7,
            extensions: &[],
        }
    }

    pub fn ca(name: &'a str) -> Self {
        Self { is_ca: true, validity: (-DAY, 3649 * DAY), usages: &[], alt_names: &[], ..Self::leaf(name) }
    }

    pub fn days(self, start: i64, end: i64) -> Self {
        Self { validity: (start * DAY, end * DAY), ..self }
    }

    pub fn self_signed(&self) -> Identity {
        self.issue(None)
    }

    pub fn signed_by(&self, issuer: &Identity) -> Identity {
        self.issue(Some(issuer))
    }

    fn params(&self, public_der: &[u8]) -> CertificateParams {
        let has = |id| self.extensions.iter().any(|extension| elements(extension)[0] == oid(id));
        let alt_names = self.alt_names.iter().filter(|_| !has("2.5.29.17")).map(|name| name.to_string());
        let mut params = CertificateParams::new(alt_names.collect::<Vec<_>>()).unwrap();
        params.distinguished_name = DistinguishedName::new();
        if !self.name.is_empty() {
            params.distinguished_name.push(DnType::CommonName, self.name);
        }
        params.serial_number = Some(u64::from(self.serial).into());
        (params.not_before, params.not_after) = (time(self.validity.0), time(self.validity.1));
        params.key_identifier_method = KeyIdMethod::PreSpecified(Sha256::digest(public_der)[..20].to_vec());
        params.use_authority_key_identifier_extension = self.names_issuers_key;
        params.custom_extensions = self.extensions.iter().map(|extension| custom(extension)).collect();
        if !has("2.5.29.37") {
            params.extended_key_usages = purposes(self.usages);
        }
        match (self.is_ca && !has("2.5.29.19"), has("2.5.29.14")) {
            (true, false) => params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained),
            // `rcgen` would add a second key identifier.
            (true, true) => params.custom_extensions.push(custom(&is_ca())),
            (false, _) => {}
        }
        params
    }

    fn issue(&self, issuer: Option<&Identity>) -> Identity {
        let private = Key::new(self.key, Sha256::digest(format!("{} {}", self.name, self.seed)).into());
        let [key_der, traditional_der, public_der] = private.encodings();
        let end = time(self.validity.1);
        let own = Identity {
            crt: String::new(),
            crt_der: Vec::new(),
            key: armour("PRIVATE KEY", &key_der),
            key_der,
            traditional_der,
            params: self.params(&public_der),
            public_der,
            expires: format!("{}{:02}{:02}", end.year(), end.month() as u8, end.day()),
            private,
        };
        let crt_der = self.certificate(&own, issuer.unwrap_or(&own));
        Identity { crt: armour("CERTIFICATE", &crt_der), crt_der, ..own }
    }

    fn certificate(&self, own: &Identity, issuer: &Identity) -> Vec<u8> {
        let signer = Issuer::from_params(&issuer.params, issuer.rcgen_key());
        let made = own.params.signed_by(&own.rcgen_key(), &signer).unwrap().der().to_vec();
        // `rcgen` writes no other hash, negative serial number, P-521 key or version 1, so those are put in.
        let usual = elements(&elements(&made)[0]);
        let mut fields = usual.clone();
        fields[1] = vec![2, 1, self.serial];
        fields[2] = issuer.private.algorithm(self.hash);
        fields[6] = own.public_der.clone();
        let fields = if self.version_1 { &fields[1..7] } else { &fields };
        if fields == usual { made } else { issuer.sign_fields(self.hash, fields) }
    }
}

pub(crate) fn is_ca() -> Vec<u8> {
    extension("2.5.29.19", true, &sequence(&[&[1, 1, 0xff]]))
}
