//! Why a request failed, in words. The library's own can quote a response or a credential.

use std::error::Error;
use std::fmt;
use std::io;
use std::time::Duration;

use kube::client::{AuthError, RustlsTlsError};

const WAY_ROUND: &str =
    "as a way round, run `kubectl proxy`, and use a kubeconfig whose `server` is its address";

/// What rustls refuses and Go takes, by the words of rustls's error.
const TLS_CAUSES: [(&str, &str); 5] = [
    ("UnsupportedCertVersion", "a certificate is X.509 version 1, which is not supported"),
    (
        "failed to parse private key",
        "the client's key is not supported, as P-521 and RSA under 2048 bits are not",
    ),
    ("CaUsedAsEndEntity", "the server's own certificate is a CA's, which is not supported"),
    (
        "BadSignature",
        "a signature of the server's is wrong, or is by an RSA key under 2048 bits, which is not supported",
    ),
    ("HandshakeFailure", "the server takes no cipher or key that we offer; P-521 is not supported"),
];

#[derive(Debug)]
pub enum Failure {
    Status {
        code: u16,
        retry_after: Option<Duration>,
    },
    /// It may work the next time.
    Network(String),
    Lasting(String),
    TimedOut,
}

impl Failure {
    pub fn has_status(&self, wanted: u16) -> bool {
        matches!(self, Self::Status { code, .. } if *code == wanted)
    }

    pub fn not_an_api_server() -> Self {
        Self::Lasting("the answer is not an API server's; check the kubeconfig's `server`".into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status { code: 401, .. } => {
                f.write_str("the API server does not accept the credentials; log in again")
            }
            Self::Status { code: 403, .. } => {
                f.write_str("the API server does not let this account discover its kinds; log in")
            }
            Self::Status { code: 410, .. } => {
                f.write_str("the list keeps expiring between two pages; try again")
            }
            Self::Status { code, .. } => write!(f, "the API server answered with status {code}"),
            Self::Network(cause) => write!(f, "the API server cannot be reached: {cause}"),
            Self::Lasting(problem) => f.write_str(problem),
            Self::TimedOut => f.write_str("the API server has not answered in full within --timeout"),
        }
    }
}

impl Error for Failure {}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        let lasting = |problem: &str| Self::Lasting(problem.into());
        match &error {
            kube::Error::Auth(_) => oidc(),
            kube::Error::Service(cause) => of_connection(cause.as_ref()),
            kube::Error::HyperError(cause) => of_connection(cause),
            kube::Error::RustlsTls(RustlsTlsError::InvalidPrivateKey(cause)) => unsupported_tls(cause)
                .unwrap_or_else(|| {
                    lasting("the kubeconfig's client certificate and key are not a usable pair")
                }),
            kube::Error::RustlsTls(_) => {
                lasting("the kubeconfig's certificates or key cannot be used for TLS")
            }
            kube::Error::InferKubeconfig(_) => {
                lasting("the kubeconfig's client certificate or key cannot be loaded")
            }
            kube::Error::ProxyProtocolUnsupported { .. } | kube::Error::ProxyProtocolDisabled { .. } => {
                Self::Lasting(format!("the proxy's scheme is not http, https or socks5; {WAY_ROUND}"))
            }
            _ => Self::not_an_api_server(),
        }
    }
}

/// All other credentials are settled before `kube` sees them.
fn oidc() -> Failure {
    Failure::Lasting(format!(
        "the user's OIDC token cannot be refreshed; any kubectl command refreshes it, or, {WAY_ROUND}"
    ))
}

fn unsupported_tls(error: &dyn Error) -> Option<Failure> {
    let words = format!("{error:?}");
    let (_, cause) = TLS_CAUSES.iter().find(|(sign, _)| words.contains(sign))?;
    Some(Failure::Lasting(format!("{cause}; {WAY_ROUND}")))
}

/// The innermost cause is the network's or TLS's, such as "Connection refused".
fn of_connection(mut cause: &(dyn Error + 'static)) -> Failure {
    loop {
        if cause.is::<AuthError>() {
            return oidc();
        }
        // The `source` of an `io::Error` skips the error that it wraps.
        let wrapped = cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
        match wrapped.map(|inner| inner as &(dyn Error + 'static)).or(cause.source()) {
            Some(inner) => cause = inner,
            None => break,
        }
    }
    unsupported_tls(cause).unwrap_or_else(|| match cause.to_string() {
        words if words.contains("peer certificate") => Failure::Lasting(format!(
            "the API server is not trusted: {words}; check the kubeconfig's CA and `server`"
        )),
        words => Failure::Network(words),
    })
}
