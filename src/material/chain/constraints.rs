//! A CA's name constraints, applied to the alternative names of every certificate below it.

use std::mem::discriminant;
use std::net::{IpAddr, Ipv6Addr};

use crate::material::alt_name::{self, AltName, NameConstraints};
use crate::material::budget::cost;
use crate::material::{Certificate, extension};

/// An upper estimate of the instructions that checking a whole path takes: each name meets each constraint.
pub fn cost(path: &[&Certificate]) -> usize {
    let bytes = |oid| {
        path.iter().filter_map(|certificate| certificate.extension(oid)).map(<[u8]>::len).sum::<usize>()
    };
    bytes(extension::NAME_CONSTRAINTS).saturating_mul(bytes(extension::ALT_NAMES)).saturating_mul(cost::WALK)
}

/// The error is the kind of name that breaks a constraint.
pub fn check(authority: &Certificate, below: &[&Certificate]) -> Result<(), &'static str> {
    let Some(constraints) =
        authority.extension(extension::NAME_CONSTRAINTS).and_then(alt_name::name_constraints)
    else {
        return Ok(());
    };
    for name in below.iter().flat_map(|certificate| certificate.alt_names()) {
        // Under any constraint, Go refuses a name that it could not compare.
        let (kind, is_comparable) = match name {
            AltName::Dns(domain) => ("DNS name", alt_name::is_domain(domain)),
            AltName::Ip(_) => ("IP address", true),
            AltName::Email(address) => ("email address", alt_name::mailbox(address).is_some()),
            AltName::Uri(uri) => ("URI", uri_domain(uri).is_some()),
            AltName::Other => continue,
        };
        if !is_comparable || !allows(&constraints, name) {
            return Err(kind);
        }
    }
    Ok(())
}

fn allows(constraints: &NameConstraints, name: AltName) -> bool {
    let mut permitted =
        constraints.permitted.iter().filter(|one| discriminant(*one) == discriminant(&name)).peekable();
    let is_permitted = permitted.peek().is_none() || permitted.any(|one| covers(*one, name, is_within));
    is_permitted && !constraints.excluded.iter().any(|one| covers(*one, name, may_be_within))
}

fn covers(constraint: AltName, name: AltName, within: fn(&str, &str) -> bool) -> bool {
    match (constraint, name) {
        (AltName::Dns(suffix), AltName::Dns(domain)) => within(domain, suffix),
        (AltName::Uri(suffix), AltName::Uri(uri)) => {
            uri_domain(uri).is_some_and(|domain| within(domain, suffix))
        }
        (AltName::Email(constraint), AltName::Email(address)) => {
            let Some((local, domain)) = alt_name::mailbox(address) else { return false };
            match alt_name::mailbox(constraint) {
                Some(whole) => whole.0 == local && whole.1.eq_ignore_ascii_case(domain),
                None => within(domain, constraint),
            }
        }
        (AltName::Ip(range), AltName::Ip(address)) => {
            let Some((network, mask)) = range.split_at_checked(address.len()) else { return false };
            let differences = network.iter().zip(address).map(|(a, b)| a ^ b);
            mask.len() == address.len()
                && is_ipv4_in_ipv6(network) == is_ipv4_in_ipv6(address)
                && differences.zip(mask).all(|(difference, mask)| difference & mask == 0)
        }
        _ => false,
    }
}

/// Go shortens such an address to four bytes before it compares, so `::/0` does not cover it.
fn is_ipv4_in_ipv6(address: &[u8]) -> bool {
    <[u8; 16]>::try_from(address).is_ok_and(|address| Ipv6Addr::from(address).to_ipv4_mapped().is_some())
}

/// `example.org` covers itself and all below it, `.example.org` only what is below, and the empty suffix all.
fn is_within(domain: &str, suffix: &str) -> bool {
    let split = domain.len().checked_sub(suffix.len()).and_then(|at| domain.split_at_checked(at));
    split.is_some_and(|(head, tail)| {
        let is_at_label =
            suffix.is_empty() || suffix.starts_with('.') || head.is_empty() || head.ends_with('.');
        is_at_label && tail.eq_ignore_ascii_case(suffix)
    })
}

/// `*.example.org` is also excluded by `admin.example.org`, which it could stand for.
fn may_be_within(domain: &str, suffix: &str) -> bool {
    let are_siblings = match (domain.split_once('.'), suffix.split_once('.')) {
        (Some((_, parent)), Some((_, other))) => parent.eq_ignore_ascii_case(other),
        _ => false,
    };
    is_within(domain, suffix) || domain.starts_with('*') && are_siblings
}

/// `None` for a URI with no host, or with an address for one.
fn uri_domain(uri: &str) -> Option<&str> {
    let host = alt_name::uri_host(uri).filter(|host| !host.is_empty() && !host.starts_with('['))?;
    let domain = host.rsplit_once(':').map_or(host, |(domain, _port)| domain);
    (domain.parse::<IpAddr>().is_err() && !domain.contains(':') && alt_name::is_domain(domain))
        .then_some(domain)
}
