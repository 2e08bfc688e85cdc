//! A failed request in words. The library's own can quote a response or a credential plugin's output.

use std::error::Error;

pub fn describe(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => match status.code {
            401 => "the API server does not accept the credentials; log in again".into(),
            403 => "the API server does not let this account discover its kinds; log in".into(),
            410 => "the list expired between two pages; try again".into(),
            code => format!("the API server answered with status {code}"),
        },
        kube::Error::Auth(_) => NO_CREDENTIALS.into(),
        kube::Error::Service(cause) => unreachable_server(cause.as_ref()),
        kube::Error::HyperError(cause) => unreachable_server(cause),
        kube::Error::RustlsTls(_) => "the kubeconfig's certificates or key cannot be used for TLS".into(),
        kube::Error::ProxyProtocolUnsupported { .. } | kube::Error::ProxyProtocolDisabled { .. } => {
            "only an HTTP proxy is supported; pipe in `kubectl get -o json` instead".into()
        }
        _ => "the answer is not an API server's; check the kubeconfig's `server`".into(),
    }
}

const NO_CREDENTIALS: &str = "the kubeconfig's user gave no usable credentials; try `kubectl auth whoami`";

/// The innermost cause is the network's or TLS's, such as "Connection refused".
fn unreachable_server(mut cause: &(dyn Error + 'static)) -> String {
    loop {
        if cause.is::<kube::client::AuthError>() {
            return NO_CREDENTIALS.into();
        }
        match cause.source() {
            Some(inner) => cause = inner,
            None => return format!("the API server cannot be reached: {cause}"),
        }
    }
}
