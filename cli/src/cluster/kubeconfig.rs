//! Finds and reads the kubeconfig as kubectl does, where the `kube` crate would not.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::{env, fs};

use kube::Config;
use kube::config::{AuthInfo, Cluster, Kubeconfig, KubeconfigError};
use secrecy::ExposeSecret;

use super::proxy;

/// How to reach the cluster, and its context's name.
pub fn load(context: Option<&str>) -> Result<(Config, String), String> {
    let Some(mut kubeconfig) = merged()? else {
        if context.is_some() || env::var_os("KUBERNETES_SERVICE_HOST").is_none() {
            return Err("there is no kubeconfig; set KUBECONFIG".into());
        }
        let mut config = Config::incluster()
            .map_err(|error| format!("there is no kubeconfig, and no ServiceAccount to use: {error}"))?;
        config.proxy_url = proxy::from_environment(&config.cluster_url)?;
        return Ok((config, "in-cluster".into()));
    };
    let context = context.map(String::from).or(kubeconfig.current_context.take());
    let context = context.ok_or("the kubeconfig has no current context; pass --context")?;
    kubeconfig.current_context = Some(context.clone());
    kubeconfig.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()).for_each(tidy_cluster);
    kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()).for_each(tidy_user);
    let has_own_proxy = names_a_proxy(&kubeconfig, &context);
    let mut config = Config::try_from(kubeconfig).map_err(describe)?;
    if !matches!(config.cluster_url.scheme_str(), Some("http" | "https")) {
        return Err(NOT_A_URL.into());
    }
    if !has_own_proxy {
        config.proxy_url = proxy::from_environment(&config.cluster_url)?;
    }
    Ok((config, context))
}

/// The files that exist. Of each entry the first counts.
fn merged() -> Result<Option<Kubeconfig>, String> {
    let paths: Vec<PathBuf> = match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => env::home_dir().map(|home| home.join(".kube").join("config")).into_iter().collect(),
    };
    let mut merged: Option<Kubeconfig> = None;
    for path in paths {
        // `kube` panics on it.
        let is_cut_utf16 = |bytes: Vec<u8>| matches!(bytes[..], [0xfe | 0xff, ..]) && bytes.len() % 2 == 1;
        if path.is_file() && fs::read(&path).is_ok_and(is_cut_utf16) {
            return Err(format!("{}: the kubeconfig is cut short", path.display()));
        }
        let mut next = match Kubeconfig::read_from(path) {
            Err(KubeconfigError::ReadConfig(error, _)) if error.kind() == ErrorKind::NotFound => continue,
            other => other.map_err(describe)?,
        };
        unset_if_empty([&mut next.current_context]);
        merged = Some(merged.unwrap_or_default().merge(next).map_err(describe)?);
    }
    Ok(merged)
}

/// To Go an empty text is no value, and base64 may have line breaks.
fn tidy_cluster(cluster: &mut Cluster) {
    cluster.certificate_authority_data = cluster.certificate_authority_data.as_deref().and_then(unwrapped);
    unset_if_empty([&mut cluster.proxy_url, &mut cluster.tls_server_name]);
}

fn tidy_user(user: &mut AuthInfo) {
    user.client_certificate_data = user.client_certificate_data.as_deref().and_then(unwrapped);
    user.client_key_data =
        user.client_key_data.as_ref().and_then(|key| unwrapped(key.expose_secret())).map(Into::into);
    user.token.take_if(|token| token.expose_secret().is_empty());
    unset_if_empty([&mut user.username, &mut user.impersonate, &mut user.impersonate_uid]);
}

fn unwrapped(base64: &str) -> Option<String> {
    Some(base64.replace(['\r', '\n'], "")).filter(|text| !text.is_empty())
}

fn unset_if_empty<const N: usize>(fields: [&mut Option<String>; N]) {
    for field in fields {
        field.take_if(|text| text.is_empty());
    }
}

fn names_a_proxy(kubeconfig: &Kubeconfig, context: &str) -> bool {
    let context = kubeconfig.contexts.iter().find(|named| named.name == context);
    let Some(context) = context.and_then(|named| named.context.as_ref()) else { return false };
    let cluster = kubeconfig.clusters.iter().find(|named| named.name == context.cluster);
    cluster.and_then(|named| named.cluster.as_ref()).is_some_and(|cluster| cluster.proxy_url.is_some())
}

const NOT_A_URL: &str = "the kubeconfig's `server` is not a URL with a scheme; write it as https://HOST:PORT";

/// The library's own words can quote the file, which holds credentials.
fn describe(error: KubeconfigError) -> String {
    match error {
        KubeconfigError::LoadContext(name) => {
            format!("the kubeconfig has no context `{name}`; see `kubectl config get-contexts`")
        }
        KubeconfigError::LoadClusterOfContext(name) => {
            format!("the kubeconfig has no cluster `{name}`; see `kubectl config get-clusters`")
        }
        KubeconfigError::ReadConfig(error, path) => {
            format!("{}: the kubeconfig cannot be read ({}); set KUBECONFIG", path.display(), error.kind())
        }
        KubeconfigError::Parse(_) => "the kubeconfig is not valid; `kubectl config view` says where".into(),
        KubeconfigError::KindMismatch | KubeconfigError::ApiVersionMismatch => {
            "a file in KUBECONFIG is no kubeconfig: its `kind` or `apiVersion` differs".into()
        }
        KubeconfigError::MissingClusterUrl | KubeconfigError::ParseClusterUrl(_) => NOT_A_URL.into(),
        KubeconfigError::ParseProxyUrl(_) => {
            "the kubeconfig's `proxy-url`, or HTTPS_PROXY, is not a URL".into()
        }
        KubeconfigError::LoadCertificateAuthority(_) | KubeconfigError::ParseCertificates(_) => {
            "the kubeconfig's certificate authority cannot be loaded".into()
        }
        _ => "the kubeconfig's cluster or user cannot be used; try `kubectl version`".into(),
    }
}
