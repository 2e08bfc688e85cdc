//! Loads certificate and key fields as Go's TLS stack would, and names the cause where it could not.

use std::ops::Range;

use super::budget::cost;
use super::pem::{self, CERTIFICATE};
use super::{Budget, Cause, Certificate, PrivateKey, Work, damage, from, strict, until};

const TOO_MUCH: Cause =
    "holds more PEM than can be loaded in one request; split it, or remove what is not needed";

/// The one cause that does not say that Go would fail.
pub const UNKNOWN_ALGORITHM: Cause = "is a key of an algorithm that is not known here, such as ML-DSA, so it \
    was not checked against its certificate; make sure that the server can load it";

fn spend(budget: &Budget, cost: usize) -> Result<(), Cause> {
    if budget.spend(Work::Loading, cost) { Ok(()) } else { Err(TOO_MUCH) }
}

/// Pays for one pass that finds the blocks of the text.
fn pay_for_pass(text: &[u8], budget: &Budget) -> Result<(), Cause> {
    let lines = memchr::memchr_iter(b'\n', text).count();
    spend(budget, cost::CANDIDATE.saturating_mul(lines).saturating_add(cost::PASS.saturating_mul(text.len())))
}

/// Naming a cause takes up to two more passes.
fn explain(text: &[u8], budget: &Budget, cause: fn(&[u8]) -> Cause) -> Cause {
    let paid = pay_for_pass(text, budget).and_then(|()| pay_for_pass(text, budget));
    paid.err().unwrap_or_else(|| cause(text))
}

/// What a text is meant to be, going by its first line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pem {
    Certificate,
    /// Not encrypted, and in a format of TLS.
    PrivateKey,
    PublicKey,
}

pub fn starts_as(text: &[u8]) -> Option<Pem> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let rest = until(text, 256).trim_ascii_start().strip_prefix(b"-----BEGIN ")?;
    let (label, after) = rest.split_at_checked(memchr::memchr(b'-', rest)?)?;
    let is_encrypted = memchr::memmem::find(after, b"ENCRYPTED").is_some();
    match label {
        CERTIFICATE => Some(Pem::Certificate),
        b"PRIVATE KEY" | b"RSA PRIVATE KEY" | b"EC PRIVATE KEY" if !is_encrypted => Some(Pem::PrivateKey),
        b"PUBLIC KEY" | b"RSA PUBLIC KEY" => Some(Pem::PublicKey),
        _ => None,
    }
}

pub struct Certificates {
    /// Never empty.
    pub all: Vec<Certificate>,
    /// Why a block before the first certificate of a chain was passed over.
    pub skipped: Option<Cause>,
    /// Why a certificate after the first of a chain does not load.
    pub damaged: Option<Cause>,
}

/// As `tls.X509KeyPair`: the first certificate must parse, and the rest need not.
pub fn chain(text: &[u8], budget: &Budget) -> Result<Certificates, Cause> {
    pay_for_pass(text, budget)?;
    let mut chain = Certificates { all: Vec::new(), skipped: None, damaged: None };
    let mut end = 0;
    for block in pem::blocks(text) {
        let cause = if chain.all.is_empty() { &mut chain.skipped } else { &mut chain.damaged };
        *cause = cause.or_else(|| damage::broken_block(from(until(text, block.span.start), end)));
        end = block.span.end;
        if block.label == CERTIFICATE {
            match certificate(block.der, budget).and_then(with_positive_serial) {
                Ok(certificate) => chain.all.push(certificate),
                Err(why) if chain.all.is_empty() || why == TOO_MUCH => return Err(why),
                Err(why) => *cause = cause.or(Some(why)),
            }
        }
    }
    if chain.all.is_empty() {
        return Err(explain(text, budget, damage::no_certificate));
    }
    chain.damaged = chain.damaged.or_else(|| damage::broken_block(from(text, end)));
    Ok(chain)
}

/// As `AppendCertsFromPEM`: one certificate that parses is enough.
pub fn pool(text: &[u8], budget: &Budget) -> Result<Certificates, Cause> {
    pay_for_pass(text, budget)?;
    let (mut all, mut cause) = (Vec::new(), None);
    for block in pem::blocks(text).filter(|block| block.label == CERTIFICATE && block.headers.is_empty()) {
        match certificate(block.der, budget).and_then(with_positive_serial) {
            Ok(certificate) => all.push(certificate),
            Err(TOO_MUCH) => return Err(TOO_MUCH),
            Err(why) => cause = Some(why),
        }
    }
    if all.is_empty() {
        return Err(cause.unwrap_or_else(|| explain(text, budget, damage::no_certificate)));
    }
    Ok(Certificates { all, skipped: None, damaged: None })
}

/// What the rules ask of a list of certificates. A trust anchor keeps no more than this, since a
/// bundle may hold thousands.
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

/// A trust anchor: every block is a whole certificate. Text between blocks is a comment. Old roots with a
/// negative serial number are still in public bundles, so they pass here.
pub fn anchor(text: &[u8], budget: &Budget, mut each: impl FnMut(&Certificate)) -> Result<(), Cause> {
    pay_for_pass(text, budget)?;
    let mut end = 0;
    for block in pem::blocks(text) {
        if let Some(cause) = damage::broken_block(from(until(text, block.span.start), end)) {
            return Err(cause);
        }
        end = block.span.end;
        if block.is_key() {
            return Err("holds a private key block; keep only CERTIFICATE blocks");
        } else if block.label != CERTIFICATE {
            return Err(damage::other_label(&block));
        } else if !block.headers.is_empty() {
            return Err("a block has header lines, so Go skips it; remove them");
        }
        each(&certificate(block.der, budget)?);
    }
    if end == 0 {
        return Err(explain(text, budget, damage::no_certificate));
    }
    damage::broken_block(from(text, end)).map_or(Ok(()), Err)
}

/// As `tls.X509KeyPair`: the first key block, and where it lies.
pub fn key(text: &[u8], budget: &Budget) -> Result<(PrivateKey, Range<usize>), Cause> {
    pay_for_pass(text, budget)?;
    let block =
        pem::blocks(text).find(pem::Block::is_key).ok_or_else(|| explain(text, budget, damage::no_key))?;
    spend(budget, PrivateKey::cost_of_parsing(&block.der))?;
    let key = PrivateKey::load(&block.der).ok_or_else(|| {
        if PrivateKey::has_unknown_algorithm(&block.der) {
            UNKNOWN_ALGORITHM
        } else {
            damage::bad_key(&block)
        }
    })?;
    if !key.is_consistent(budget) {
        return Err("the key's numbers do not fit together; it was damaged, so copy it again");
    }
    Ok((key, block.span))
}

fn certificate(der: Vec<u8>, budget: &Budget) -> Result<Certificate, Cause> {
    if der.len() > Certificate::LARGEST {
        return Err("a certificate is over 256 KiB, more than Go's TLS accepts; issue it with fewer names");
    }
    spend(budget, Certificate::cost_of_parsing(&der))?;
    let certificate = Certificate::parse(der).ok_or(strict::MALFORMED)?;
    spend(budget, strict::cost(&certificate))?;
    strict::check(&certificate)?;
    Ok(certificate)
}

fn with_positive_serial(certificate: Certificate) -> Result<Certificate, Cause> {
    if certificate.has_negative_serial {
        return Err("the certificate has a negative serial number, which Go refuses; issue it again");
    }
    Ok(certificate)
}
