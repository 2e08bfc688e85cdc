//! The proxy that Go takes from the environment.
//!
//! `kube` 4 overlooks NO_PROXY. `kube` 5.3 refuses one that ends in a comma, and misses subdomains and
//! `IP:PORT`. hyper's matcher lacks only ports, loopback, and `*` for an address.

use std::env;
use std::net::IpAddr;

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

pub fn from_environment(server: &Uri) -> Result<Option<Uri>, String> {
    let is_https = server.scheme_str() == Some("https");
    let name = if is_https { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let Some(proxy) = variable(name) else { return Ok(None) };
    let port = format!(":{}", server.port_u16().unwrap_or(if is_https { 443 } else { 80 }));
    let list = variable("NO_PROXY").unwrap_or_default().to_lowercase();
    let mut exempt = Vec::new();
    for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
        let host = entry.strip_suffix(&port).unwrap_or(entry).trim_matches(['[', ']']);
        exempt.push(host.strip_prefix("*.").unwrap_or(host));
    }
    // The matcher is asked only whether the server is exempt, so any proxy will do.
    let matcher = Matcher::builder().all("http://proxy").no(exempt.join(",")).build();
    if is_loopback(server) || exempt.contains(&"*") || matcher.intercept(server).is_none() {
        return Ok(None);
    }
    // To Go both schemes of SOCKS leave names to the proxy.
    let url =
        if proxy.contains("://") { proxy.replace("socks5h:", "socks5:") } else { format!("http://{proxy}") };
    url.parse().map(Some).map_err(|_| format!("{name} is not a URL"))
}

pub fn is_loopback(server: &Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn variable(name: &str) -> Option<String> {
    [name.to_owned(), name.to_lowercase()]
        .iter()
        .filter_map(|name| env::var(name).ok())
        .find(|text| !text.is_empty())
}
