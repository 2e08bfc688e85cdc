//! Subject alternative names and name constraints, with the syntax that Go demands of them.

use std::net::IpAddr;

use super::der::{self, Der, SEQUENCE};
use super::extension;

/// The kinds of name that Go knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AltName<'a> {
    Email(&'a str),
    Dns(&'a str),
    Uri(&'a str),
    /// In a constraint, the address is followed by its mask.
    Ip(&'a [u8]),
    Other,
}

impl<'a> AltName<'a> {
    fn take(list: &mut Der<'a>) -> Option<Self> {
        let (tag, bytes) = list.take_any()?;
        let text = || std::str::from_utf8(bytes).ok().filter(|text| text.is_ascii());
        Some(match tag {
            0x81 => Self::Email(text()?),
            0x82 => Self::Dns(text()?),
            0x86 => Self::Uri(text()?),
            0x87 => Self::Ip(bytes),
            _ => Self::Other,
        })
    }

    fn is_valid_name(&self) -> bool {
        match *self {
            Self::Uri(uri) => uri_host(uri).is_some_and(is_domain),
            Self::Ip(address) => matches!(address.len(), 4 | 16),
            Self::Email(_) | Self::Dns(_) | Self::Other => true,
        }
    }

    fn is_valid_constraint(&self) -> bool {
        let is_suffix = |domain: &str| domain != "." && is_domain(domain.strip_prefix('.').unwrap_or(domain));
        match *self {
            Self::Email(address) if address.contains('@') => mailbox(address).is_some(),
            Self::Email(domain) | Self::Dns(domain) => is_suffix(domain),
            Self::Uri(domain) => domain.parse::<IpAddr>().is_err() && is_suffix(domain),
            Self::Ip(range) => matches!(range.len(), 8 | 32) && is_mask(super::from(range, range.len() / 2)),
            Self::Other => true,
        }
    }
}

/// The names in the extension, or `None` if Go refuses one.
pub fn alt_names(value: &[u8]) -> Option<Vec<AltName<'_>>> {
    extension::list(value, |list| AltName::take(list).filter(AltName::is_valid_name))
}

pub struct NameConstraints<'a> {
    pub permitted: Vec<AltName<'a>>,
    pub excluded: Vec<AltName<'a>>,
}

/// The constraints in the extension, or `None` if Go refuses one.
pub fn name_constraints(value: &[u8]) -> Option<NameConstraints<'_>> {
    let mut fields = Der(value).enter(SEQUENCE).filter(|_| der::is_one_sequence(value))?;
    let mut subtrees = |number| {
        let mut list = fields.enter_optional(der::explicit(number))?;
        let mut names = Vec::new();
        while !list.is_empty() {
            names.push(AltName::take(&mut list.enter(SEQUENCE)?).filter(AltName::is_valid_constraint)?);
        }
        Some(names)
    };
    let (permitted, excluded) = (subtrees(0)?, subtrees(1)?);
    let has_any = !permitted.is_empty() || !excluded.is_empty();
    (has_any && fields.is_empty()).then_some(NameConstraints { permitted, excluded })
}

/// Ones, and then only zeros.
fn is_mask(mask: &[u8]) -> bool {
    let mut rest = mask.iter().skip_while(|byte| **byte == 0xff);
    rest.next().is_none_or(|edge| edge.leading_ones() + edge.trailing_zeros() == 8)
        && rest.all(|byte| *byte == 0)
}

/// Go asks only for visible characters and no empty label. The empty name passes.
pub fn is_domain(name: &str) -> bool {
    name.is_empty()
        || name.bytes().all(|byte| byte.is_ascii_graphic()) && name.split('.').all(|label| !label.is_empty())
}

/// The local part, without its quoting, and the domain of an address as RFC 2821 has it.
pub fn mailbox(address: &str) -> Option<(String, &str)> {
    let is_quoted = address.starts_with('"');
    let mut rest = address.strip_prefix('"').unwrap_or(address).chars();
    let mut local = String::new();
    loop {
        match rest.next()? {
            '\\' => local.push(rest.next()?),
            '"' if is_quoted => break rest.next().filter(|next| *next == '@').map(drop)?,
            '@' if !is_quoted => break,
            '\0' | '\t' | '\n' | '\r' => return None,
            plain if is_quoted || plain.is_ascii_graphic() && !"\"(),:;<>[]".contains(plain) => {
                local.push(plain)
            }
            _ => return None,
        }
    }
    let has_sound_dots = is_quoted || local.split('.').all(|word| !word.is_empty());
    (has_sound_dots && is_domain(rest.as_str())).then_some((local, rest.as_str()))
}

/// The host and port, which may be empty, or `None` where Go's `url.Parse` fails. The `url` crate
/// follows the browsers' standard instead, which mends much that Go refuses.
pub fn uri_host(uri: &str) -> Option<&str> {
    let (uri, fragment) = uri.split_once('#').unwrap_or((uri, ""));
    if uri.bytes().any(|byte| byte.is_ascii_control()) || !has_sound_escapes(fragment) {
        return None;
    }
    let uri = uri.split_once('?').map_or(uri, |(before, _query)| before);
    let rest = match uri.split_once(':') {
        Some((scheme, rest)) if is_scheme(scheme) && !rest.starts_with('/') => return Some(""),
        Some((scheme, rest)) if is_scheme(scheme) => rest,
        Some((first_segment, _)) if !first_segment.contains('/') => return None,
        _ => uri,
    };
    if !has_sound_escapes(rest) {
        return None;
    }
    let Some(rest) = rest.strip_prefix("//") else { return Some("") };
    let authority = rest.split_once('/').map_or(rest, |(authority, _path)| authority);
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    // Other schemes may list several hosts, each with a port.
    let is_web = uri.starts_with("http:") || uri.starts_with("https:");
    if is_web && !host.starts_with('[') && host.matches(':').count() > 1 {
        return None;
    }
    (is_made_of(user, "-._:~!$&'()*+,;=%@") && is_host(host)).then_some(host)
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && is_made_of(text, "+-.")
}

fn is_host(host: &str) -> bool {
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(literal) = host.strip_prefix('[') {
        let Some((address, port)) = literal.rsplit_once(']') else { return false };
        let address = address.split_once("%25").map_or(address, |(address, _zone)| address);
        return address.parse::<std::net::Ipv6Addr>().is_ok()
            && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port));
    }
    let (name, port) = host.rsplit_once(':').unwrap_or((host, ""));
    is_port(port) && is_made_of(&name.replace("%25", ""), "-._~!$&'()*+,;=:]<>\"")
}

fn is_made_of(text: &str, symbols: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || symbols.contains(c))
}

fn has_sound_escapes(text: &str) -> bool {
    let starts_with_hex =
        |rest: &str| rest.get(..2).is_some_and(|pair| pair.bytes().all(|byte| byte.is_ascii_hexdigit()));
    text.split('%').skip(1).all(starts_with_hex)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_has_the_host_that_go_finds() {
        for (uri, host) in [
            ("spiffe://cluster.local/ns/a", Some("cluster.local")),
            ("https://user:word@example.org:8443/a?b#c", Some("example.org:8443")),
            ("https://[::1]:1/", Some("[::1]:1")),
            ("urn:uuid:1", Some("")),
            ("no/scheme:here", Some("")),
            (":no-scheme", None),
            ("https://example.org:port", None),
            ("https://a b/", None),
            ("https://example.org/%zz", None),
            ("https://example.org/\n", None),
        ] {
            assert_eq!(uri_host(uri), host, "{uri}");
        }
    }

    #[test]
    fn a_mailbox_may_be_quoted_but_not_malformed() {
        assert_eq!(mailbox("\"a@b\"@example.org"), Some(("a@b".into(), "example.org")));
        for address in
            ["example.org", "@example.org", "a..b@example.org", "a b@example.org", "a@example.org."]
        {
            assert_eq!(mailbox(address), None, "{address}");
        }
    }
}
