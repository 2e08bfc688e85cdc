//! Loads certificate and key fields as Go's TLS stack would, and names the cause where it could not.
//! Every cause is a constant, so none can quote the value.

use std::ops::Range;

use memchr::memmem;

use super::pem::{self, Block};
use super::{Budget, Certificate, PrivateKey, der, encoding, from, strict, until};

pub use super::Cause;

const CERTIFICATE: &[u8] = b"CERTIFICATE";
/// The identifier that starts a curve which is spelled out rather than named.
const PRIME_FIELD: &[u8] = b"\x06\x07\x2a\x86\x48\xce\x3d\x01\x01";

fn has(text: &[u8], needle: &[u8]) -> bool {
    memmem::find(text, needle).is_some()
}

fn is_key(block: &Block) -> bool {
    block.label == b"PRIVATE KEY" || block.label.ends_with(b" PRIVATE KEY")
}

pub struct Certificates {
    /// Never empty.
    pub all: Vec<Certificate>,
    /// Why a block before the first certificate was passed over.
    pub skipped: Option<Cause>,
}

/// As `tls.X509KeyPair`: the first certificate must parse, and the rest is not looked at.
pub fn chain(text: &[u8]) -> Result<Certificates, Cause> {
    let mut blocks = pem::blocks(text).filter(|block| block.label == CERTIFICATE);
    let first = blocks.next().ok_or_else(|| no_certificate(text))?;
    let skipped = damage(until(text, first.span.start));
    let mut all = vec![loadable(first.der, false)?];
    all.extend(blocks.filter_map(|block| Certificate::parse(block.der)));
    Ok(Certificates { all, skipped })
}

/// As `AppendCertsFromPEM`: one certificate that parses is enough.
pub fn pool(text: &[u8]) -> Result<Certificates, Cause> {
    let mut cause = None;
    let blocks = pem::blocks(text).filter(|block| block.label == CERTIFICATE && block.headers.is_empty());
    let all: Vec<_> =
        blocks.filter_map(|block| loadable(block.der, false).map_err(|why| cause = Some(why)).ok()).collect();
    if all.is_empty() {
        return Err(cause.unwrap_or_else(|| no_certificate(text)));
    }
    Ok(Certificates { all, skipped: None })
}

/// What the rules ask of a list of certificates. A trust anchor keeps no more than this, since each
/// page of memory that a request touches costs a fault.
#[derive(Default)]
pub struct Survey {
    count: usize,
    /// The position of the first that is neither a CA nor self-issued.
    pub first_leaf: Option<usize>,
    pub last_expiry: Option<i64>,
    pub smallest_rsa: Option<usize>,
    /// One that is not self-issued has an MD5 or SHA-1 signature.
    pub has_weak_signature: bool,
}

impl Survey {
    pub fn add(&mut self, certificate: &Certificate) {
        if !certificate.is_self_issued() {
            self.first_leaf = self.first_leaf.or((!certificate.is_ca()).then_some(self.count));
            self.has_weak_signature |= certificate.has_weak_signature();
        }
        self.last_expiry = self.last_expiry.max(Some(certificate.not_after));
        self.smallest_rsa = self.smallest_rsa.into_iter().chain(certificate.public_key().rsa_bits()).min();
        self.count += 1;
    }
}

/// A trust anchor: every block is a whole certificate. Text between blocks is a comment.
pub fn anchor(text: &[u8], mut each: impl FnMut(&Certificate)) -> Result<(), Cause> {
    let mut end = 0;
    for block in pem::blocks(text) {
        damage(text.get(end..block.span.start).unwrap_or_default()).map_or(Ok(()), Err)?;
        end = block.span.end;
        if is_key(&block) {
            return Err("holds a private key block; keep only CERTIFICATE blocks");
        } else if block.label != CERTIFICATE {
            return Err(other_label(&block));
        } else if !block.headers.is_empty() {
            return Err("a block has header lines, so Go skips it; remove them");
        }
        each(&loadable(block.der, true)?);
    }
    if end == 0 {
        return Err(no_certificate(text));
    }
    damage(from(text, end)).map_or(Ok(()), Err)
}

/// As `tls.X509KeyPair`: the first key block, and where it lies.
pub fn key(text: &[u8], budget: &Budget) -> Result<(PrivateKey, Range<usize>), Cause> {
    let Some(block) = pem::blocks(text).find(is_key) else {
        return Err(damage(text).unwrap_or_else(|| match pem::blocks(text).last() {
            Some(block) if block.label == CERTIFICATE => {
                "holds a certificate and no key; if the fields are swapped, swap them back"
            }
            Some(_) => "holds PEM blocks but no PRIVATE KEY; put the private key here",
            None => not_pem(text),
        }));
    };
    match PrivateKey::parse(&block.der) {
        Some(key) if key.is_consistent(budget) => Ok((key, block.span)),
        Some(_) => Err("the key's numbers do not fit together; it was damaged, so copy it again"),
        None if block.label == b"ENCRYPTED PRIVATE KEY" || has(block.headers, b"ENCRYPTED") => {
            Err("the key is encrypted, and Go cannot ask for a passphrase; decrypt it with `openssl pkey`")
        }
        None if block.label == b"OPENSSH PRIVATE KEY" => {
            Err("the key is in OpenSSH format; convert it with `ssh-keygen -p -m PKCS8`")
        }
        None if has(&block.der, PRIME_FIELD) => Err(
            "the key has explicit curve parameters, which Go refuses; convert it with `openssl ec -param_enc named_curve`",
        ),
        None => Err(
            "is not a whole RSA, ECDSA (NIST curve) or Ed25519 key in PKCS#1, PKCS#8 or SEC1; export it again",
        ),
    }
}

/// Old roots with a negative serial number are still in public bundles, so a trust anchor may hold one.
fn loadable(der: Vec<u8>, is_in_anchor: bool) -> Result<Certificate, Cause> {
    if der.len() > Certificate::LARGEST {
        return Err("a certificate is over 256 KiB, more than Go's TLS accepts; issue it with fewer names");
    }
    let certificate = Certificate::parse(der).ok_or(strict::MALFORMED)?;
    strict::check(&certificate)?;
    if certificate.has_negative_serial && !is_in_anchor {
        return Err("the certificate has a negative serial number, which Go refuses; issue it again");
    }
    Ok(certificate)
}

fn no_certificate(text: &[u8]) -> Cause {
    damage(text).unwrap_or_else(|| match pem::blocks(text).last() {
        Some(block) if is_key(&block) => {
            "holds a private key and no certificate; if the fields are swapped, swap them back"
        }
        Some(block) => other_label(&block),
        None => not_pem(text),
    })
}

fn other_label(block: &Block) -> Cause {
    match block.label {
        b"TRUSTED CERTIFICATE" => {
            "is OpenSSL's TRUSTED CERTIFICATE, which Go skips; convert it with `openssl x509`"
        }
        b"CERTIFICATE REQUEST" | b"NEW CERTIFICATE REQUEST" => {
            "holds a signing request; put the issued certificate here"
        }
        b"PKCS7" => "holds a PKCS#7 bundle; convert it with `openssl pkcs7 -print_certs`",
        _ => "holds a block that is not a plain CERTIFICATE; keep only certificates here",
    }
}

/// Why Go passes over the first armour in the text that is not a whole block.
fn damage(text: &[u8]) -> Option<Cause> {
    let mut end = 0;
    let gaps = pem::blocks(text).map(|block| std::mem::replace(&mut end, block.span.end)..block.span.start);
    let damaged = gaps.filter_map(|gap| text.get(gap)).find(|gap| pem::has_armour(gap));
    let text = damaged.or_else(|| Some(from(text, end)).filter(|rest| pem::has_armour(rest)))?;
    let Some(begin) = memmem::find(text, b"-----BEGIN ") else {
        return Some("a BEGIN line is missing or mangled; it needs five dashes on each side");
    };
    let (before, block) = (until(text, begin), from(text, begin + 5));
    let before = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let after_label = from(block, memmem::find(block, b"-----").map_or(block.len(), |at| at + 5));
    let rest_of_line = after_label.split(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
    Some(if rest_of_line.starts_with(b"\\n") || rest_of_line.starts_with(b"\\r") {
        "has literal \\n escapes (a backslash and an n) for line ends; write real line ends"
    } else if before.ends_with(b"\xef\xbb\xbf") {
        "has a byte-order mark (BOM) before BEGIN; save it as UTF-8 without one"
    } else if rest_of_line.len() > 8 {
        "has lost its line ends; put BEGIN, the body and END on lines of their own, each with a newline"
    } else if !before.is_empty() && before.trim_ascii().is_empty() {
        "is indented; BEGIN and END must start their lines"
    } else if !before.is_empty() || !rest_of_line.is_empty() {
        "has stray characters on its BEGIN line; remove quotes or extra dashes"
    } else if has(block, b"-----\r\r") || block.ends_with(b"-----\r") {
        "has stray carriage returns; convert its line ends to LF"
    } else if has(block, b"----------BEGIN ") || has(block, b"----- -----BEGIN ") {
        "has blocks glued together; put a line end (newline) after each END line"
    } else if has(block, b" -----END ") || has(block, b"\t-----END ") {
        "is indented, or has lost a line end; BEGIN and END must start their lines"
    } else if !has(block, b"\n-----END ") {
        "a block is cut short, with no END line of its own; copy it whole"
    } else {
        "a block has bad base64 or an END line that does not match; copy it again"
    })
}

fn not_pem(text: &[u8]) -> Cause {
    let is_der = |bytes: &[u8]| der::Der(bytes).take(der::SEQUENCE).is_some_and(|value| value.len() > 32);
    match encoding::base64(text, b" \t\r\n") {
        Some(inner) if pem::has_armour(&inner) => "is base64 applied twice; encode the PEM text only once",
        Some(inner) if is_der(&inner) => {
            "is a base64 body with its PEM armour missing; add the BEGIN and END lines"
        }
        _ if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") => {
            "is UTF-16 with a byte-order mark (BOM); save it as UTF-8 without one"
        }
        _ if is_der(text) && !text.is_ascii() => {
            "is binary DER; convert it to PEM with `openssl x509` or `openssl pkey`"
        }
        _ => "is not PEM, as it has no BEGIN line; put PEM text here, or leave the field empty",
    }
}
