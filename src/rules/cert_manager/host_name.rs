//! What a host name is: internal or public, a Service's or not, and which names a wildcard covers.

use std::net::IpAddr;

use crate::contract::glob;
use crate::resource::is_subdomain;

/// Top-level names that no public CA may sign: reserved by RFCs 6761, 6762 and 9476 and by ICANN,
/// closed to certificates (`arpa`), or never delegated and common inside clusters.
const INTERNAL: [&str; 21] = [
    "alt",
    "arpa",
    "cluster",
    "consul",
    "corp",
    "domain",
    "example",
    "home",
    "internal",
    "intra",
    "intranet",
    "invalid",
    "lan",
    "local",
    "localdomain",
    "localhost",
    "mail",
    "pod",
    "private",
    "svc",
    "test",
];

/// The Service that every cluster has.
const API_SERVER: &str = "kubernetes.default";

/// As DNS compares names.
pub fn canonical(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

/// No public CA may sign this name or address.
pub fn is_internal(name: &str) -> bool {
    let name = canonical(name);
    if let Ok(address) = name.parse::<IpAddr>() {
        return match address.to_canonical() {
            IpAddr::V4(v4) => {
                // Carrier-grade NAT and benchmarking, which clusters borrow, then multicast and all above it.
                let is_reserved =
                    matches!(v4.octets(), [100, 64..128, ..] | [198, 18 | 19, ..] | [224..=255, ..]);
                v4.is_private()
                    || v4.is_loopback()
                    || v4.is_link_local()
                    || v4.is_unspecified()
                    || is_reserved
            }
            IpAddr::V6(v6) => {
                v6.is_unique_local() || v6.is_loopback() || v6.is_unicast_link_local() || v6.is_unspecified()
            }
        };
    }
    name.rsplit_once('.').is_none_or(|(_, last)| INTERNAL.contains(&last) || cannot_be_public(last))
}

/// A public top-level name has only letters, unless it is Punycode.
fn cannot_be_public(last: &str) -> bool {
    !last.starts_with("xn--") && last.contains(|c: char| c.is_ascii_digit() || c == '-')
}

pub fn is_api_server(name: &str) -> bool {
    let name = canonical(name);
    ["kubernetes", API_SERVER, "kubernetes.default.svc"].contains(&&*name)
        || name.starts_with("kubernetes.default.svc.")
}

/// The namespace in `SERVICE.NAMESPACE` or `POD.SERVICE.NAMESPACE`, which a Pod's DNS search path completes.
/// A last label of letters alone may as well be a domain's, so it counts only if `is_namespace` agrees.
pub fn short_service_namespace(name: &str, is_namespace: impl Fn(&str) -> bool) -> Option<String> {
    if is_api_server(name) {
        return Some("default".into());
    }
    let name = canonical(name);
    let is_host = is_subdomain(name.strip_prefix("*.").unwrap_or(&name)) && name.parse::<IpAddr>().is_err();
    let (service, last) = name.rsplit_once('.').filter(|_| is_host)?;
    let is_service = match service.matches('.').count() {
        0 => cannot_be_public(last) || last == "default" || is_namespace(last),
        1 => cannot_be_public(last) || last == "default",
        _ => false,
    };
    is_service.then(|| last.to_owned())
}

/// The namespace in `SERVICE.NAMESPACE.svc`, with or without a cluster domain after it. Under a
/// public domain such a name may as well be anyone's own, so it counts only if `is_namespace` agrees.
pub fn service_namespace(name: &str, is_namespace: impl Fn(&str) -> bool) -> Option<String> {
    let name = canonical(name);
    let (service, domain) =
        name.strip_suffix(".svc").map(|service| (service, "")).or_else(|| name.rsplit_once(".svc."))?;
    let namespace = service.rsplit('.').next()?;
    let is_plausible = service == API_SERVER || service.contains('.') && is_namespace(namespace);
    (is_internal(domain) || is_plausible).then(|| namespace.to_owned())
}

/// What follows the first label of a wildcard name, from its dot on.
pub fn wildcard_base(name: &str) -> Option<&str> {
    let (first, base) = name.split_at_checked(name.find('.').unwrap_or(name.len()))?;
    first.contains('*').then_some(base)
}

/// Whether a wildcard name is good for some name that the DNS glob fits. Both are canonical.
pub fn wildcard_covers(name: &str, glob: &str) -> bool {
    let Some(base) = wildcard_base(name) else { return false };
    // The wildcard can stand for whatever the glob's first label asks, up to its end or into a `**`.
    let end = glob.find('.').unwrap_or(glob.len());
    let starts = glob.match_indices("**").map(|(at, _)| at).filter(|at| *at < end);
    starts.chain([end]).any(|at| glob.get(at..).is_some_and(|rest| glob::fits_dns(rest, base)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn internal_names_are_told_from_public_ones() {
        for name in [
            "db",
            "a.CORP.internal.",
            "nas.lan",
            "a.home.arpa",
            "a.test",
            "a.k8s",
            "10.0.0.1",
            "100.64.0.1",
            "198.19.0.1",
            "224.0.0.1",
            "::ffff:127.0.0.1",
            "fd00::1",
        ] {
            assert!(is_internal(name), "{name}");
        }
        for name in
            ["example.org", "internal.example.org", "a.xn--p1ai", "8.8.8.8", "100.128.0.1", "2001:4860::1"]
        {
            assert!(!is_internal(name), "{name}");
        }
    }

    #[test]
    fn a_wildcard_covers_one_label() {
        for (glob, expected) in [
            ("admin.example.org", true),
            ("adm*.example.org", true),
            ("admin.**", true),
            ("admin**", true),
            ("a.b.example.org", false),
            ("example.org", false),
            ("**.internal.example.org", false),
        ] {
            assert_eq!(wildcard_covers("*.example.org", glob), expected, "{glob}");
        }
        assert!(!wildcard_covers("a.example.org", "b.example.org"));
    }
}
