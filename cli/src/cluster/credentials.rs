//! Settles who we are, as kubectl would, before the `kube` crate sees the user.

use std::fs;
use std::time::Instant;

use http::{HeaderName, HeaderValue};
use kube::Config;
use kube::config::AuthInfo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::ExposeSecret;

use super::{plugin, proxy};

pub fn settle(config: &mut Config, deadline: Instant) -> Result<(), String> {
    // kubectl sends no credentials in the clear.
    if config.cluster_url.scheme_str() == Some("http") && !proxy::is_loopback(&config.cluster_url) {
        config.auth_info = AuthInfo::default();
    }
    let user = &mut config.auth_info;
    read_token_file(user)?;
    let has_certificate = user.client_certificate.is_some() || user.client_certificate_data.is_some();
    if let Some(exec) = user.exec.take()
        && user.token.is_none()
        && user.username.is_none()
        && !has_certificate
    {
        plugin::run(&exec, deadline)?.give_to(user);
    }
    if let Some(provider) = user.auth_provider.as_mut() {
        if provider.name != "oidc" {
            return Err(
                "kubectl has no `auth-provider` but oidc any more; use your cloud's `exec` plugin".into()
            );
        }
        // kubectl needs neither of these for a refresh. `e30` is `{}`, and the other part says `{"exp":0}`.
        provider.config.entry("client-secret".into()).or_default();
        provider.config.entry("id-token".into()).or_insert("e30.eyJleHAiOjB9.".into());
    }
    // `kube` panics on a token that cannot be a header.
    if user.token.as_ref().is_some_and(|token| HeaderValue::from_str(token.expose_secret()).is_err()) {
        return Err(
            "the user's token has a line break or another character that HTTP forbids; remove it".into()
        );
    }
    config.headers.extend(impersonation(user)?);
    Ok(())
}

/// The file's token comes before `token`, and may end in a line break.
fn read_token_file(user: &mut AuthInfo) -> Result<(), String> {
    let Some(path) = user.token_file.take() else { return Ok(()) };
    match fs::read_to_string(&path) {
        Ok(token) if !token.trim().is_empty() => user.token = Some(token.trim().into()),
        _ if user.token.is_some() => {}
        Ok(_) => return Err(format!("{path}: the token file is empty")),
        Err(error) => return Err(format!("{path}: the token file cannot be read ({})", error.kind())),
    }
    Ok(())
}

/// `kube` refuses a name outside ASCII, and drops the UID and the extras.
fn impersonation(user: &mut AuthInfo) -> Result<Vec<(HeaderName, HeaderValue)>, String> {
    let mut fields: Vec<(String, Vec<String>)> = vec![
        ("user".into(), Vec::from_iter(user.impersonate.take())),
        ("uid".into(), Vec::from_iter(user.impersonate_uid.take())),
        ("group".into(), user.impersonate_groups.take().unwrap_or_default()),
    ];
    for (key, values) in user.impersonate_user_extra.take().unwrap_or_default() {
        fields.push((format!("extra-{}", utf8_percent_encode(&key, NON_ALPHANUMERIC)), values));
    }
    let header = |field: &str, value: &str| {
        Some((
            format!("impersonate-{field}").parse::<HeaderName>().ok()?,
            HeaderValue::from_bytes(value.as_bytes()).ok()?,
        ))
    };
    let headers =
        fields.iter().flat_map(|(field, values)| values.iter().map(move |value| header(field, value)));
    headers
        .collect::<Option<_>>()
        .ok_or("the user's `as` has a character that HTTP forbids; remove it".into())
}
