//! What Go asks of a path besides its signatures.

use super::{constraints, policy};
use crate::material::budget::cost;
use crate::material::{Certificate, extension, strict};

/// How far an issuer's clock may run ahead of ours, in seconds.
pub const CLOCK_SKEW: i64 = 5 * 60;

const KEY_CERT_SIGN: u16 = 1 << 5;

/// Why one certificate spoils a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// With the end of its validity.
    Expired(i64),
    /// With the start of its validity.
    NotYetValid(i64),
    NotCa,
    NoCertSign,
    /// With the number of intermediates that it allows.
    PathLength(u64),
    UnknownCriticalExtension,
    /// With the kind of name below it that breaks its constraints.
    NameConstraint(&'static str),
    Policy,
}

/// An upper estimate of the instructions that `check` takes.
pub fn cost(path: &[&Certificate]) -> usize {
    let reading = path.iter().map(|certificate| cost::PARSE + cost::STEP * certificate.der().len());
    reading.fold(constraints::cost(path), usize::saturating_add)
}

/// `path` runs from the leaf to the anchor.
pub fn check<'a>(path: &[&'a Certificate], now: i64) -> Result<(), (&'a Certificate, Flaw)> {
    for (position, &certificate) in path.iter().enumerate() {
        let blame = |flaw| (certificate, flaw);
        if certificate
            .extensions()
            .any(|extension| extension.is_critical && !strict::is_understood(extension))
        {
            return Err(blame(Flaw::UnknownCriticalExtension));
        }
        if position > 0 {
            let below = path.get(..position).unwrap_or_default();
            check_issuer(certificate, position + 1 == path.len(), below.len() - 1, now).map_err(blame)?;
            constraints::check(certificate, below).map_err(|kind| blame(Flaw::NameConstraint(kind)))?;
        }
    }
    policy::check(path).map_err(|certificate| (certificate, Flaw::Policy))
}

fn check_issuer(
    issuer: &Certificate,
    is_anchor: bool,
    intermediates_below: usize,
    now: i64,
) -> Result<(), Flaw> {
    // Only an anchor may be too old to have basic constraints.
    let is_old_root = is_anchor && issuer.is_old_version;
    if !issuer.claims_ca && !is_old_root {
        return Err(Flaw::NotCa);
    }
    let usages = issuer.extension(extension::KEY_USAGE).and_then(extension::key_usage).unwrap_or(0);
    if usages != 0 && usages & KEY_CERT_SIGN == 0 {
        return Err(Flaw::NoCertSign);
    }
    if issuer.not_after < now {
        return Err(Flaw::Expired(issuer.not_after));
    }
    if issuer.not_before > now.saturating_add(CLOCK_SKEW) {
        return Err(Flaw::NotYetValid(issuer.not_before));
    }
    // Unlike RFC 5280, Go also counts intermediates that are self-issued.
    match issuer.basic_constraints().and_then(|constraints| constraints.path_length) {
        Some(allowed) if intermediates_below as u64 > allowed => Err(Flaw::PathLength(allowed)),
        _ => Ok(()),
    }
}
