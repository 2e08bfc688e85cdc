//! From the kubeconfig to a client.

use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};

use super::failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The API server gives up on a list after one minute.
const READ_TIMEOUT: Duration = Duration::from_secs(70);

/// The client, and the name of its context.
pub async fn client(context: Option<&str>) -> Result<(Client, String), String> {
    let kubeconfig = Kubeconfig::read().map_err(describe)?;
    let context = context.map(String::from).or(kubeconfig.current_context.clone());
    let context = context.ok_or_else(|| describe(KubeconfigError::CurrentContextNotSet))?;
    let has_own_proxy = names_a_proxy(&kubeconfig, &context);
    let options = KubeConfigOptions { context: Some(context.clone()), ..KubeConfigOptions::default() };
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(describe)?;
    config.connect_timeout = Some(CONNECT_TIMEOUT);
    config.read_timeout = Some(READ_TIMEOUT);
    // kube takes HTTPS_PROXY and overlooks NO_PROXY.
    if !has_own_proxy && Matcher::from_env().intercept(&config.cluster_url).is_none() {
        config.proxy_url = None;
    }
    let client = Client::try_from(config)
        .map_err(|error| format!("cluster {context}: {}", failure::describe(&error)))?;
    Ok((client, context))
}

fn names_a_proxy(kubeconfig: &Kubeconfig, context: &str) -> bool {
    let context = kubeconfig.contexts.iter().find(|named| named.name == context);
    let Some(context) = context.and_then(|named| named.context.as_ref()) else { return false };
    let cluster = kubeconfig.clusters.iter().find(|named| named.name == context.cluster);
    cluster.and_then(|named| named.cluster.as_ref()).is_some_and(|cluster| cluster.proxy_url.is_some())
}

/// The library's own words can quote the file, which holds credentials.
fn describe(error: KubeconfigError) -> String {
    match error {
        KubeconfigError::CurrentContextNotSet => {
            "the kubeconfig has no current context; pass --context".into()
        }
        KubeconfigError::LoadContext(name) => {
            format!("the kubeconfig has no context `{name}`; see `kubectl config get-contexts`")
        }
        KubeconfigError::FindPath => "there is no kubeconfig; set KUBECONFIG".into(),
        KubeconfigError::ReadConfig(error, path) => {
            format!("{}: the kubeconfig cannot be read ({}); set KUBECONFIG", path.display(), error.kind())
        }
        KubeconfigError::Parse(_) => "the kubeconfig is not valid; `kubectl config view` says where".into(),
        KubeconfigError::LoadCertificateAuthority(_) | KubeconfigError::ParseCertificates(_) => {
            "the kubeconfig's certificate authority cannot be loaded".into()
        }
        _ => "the kubeconfig's cluster or user cannot be used; try `kubectl version`".into(),
    }
}
