//! A client for kube-apiserver that keeps its connection, for tests that send many requests.

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::objects::plural;
use crate::pki::{CA, b64};

#[derive(Clone)]
pub struct Api {
    agent: Agent,
    url: String,
    token: String,
    user: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// Empty if the server could not be reached.
    pub text: String,
    pub warnings: Vec<String>,
}

impl Reply {
    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The object in a successful answer.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.is_ok(), "{}: {}", self.status, self.text);
        serde_json::from_str(&self.text).expect("the answer is JSON")
    }
}

impl Api {
    pub(crate) fn new(url: &str, token: &str) -> Self {
        let roots = RootCerts::new_with_certs(&[Certificate::from_der(&CA.crt_der).to_owned()]);
        // ureq's own choice, aws-lc, takes a minute to compile.
        #[allow(deprecated, reason = "ring lacks post-quantum algorithms, which loopback does not need")]
        let ring = rustls::crypto::ring::default_provider().into();
        let tls = TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(ring).build();
        let config = Agent::config_builder().tls_config(tls).proxy(None).http_status_as_error(false);
        Self { agent: config.build().into(), url: url.into(), token: token.into(), user: None }
    }

    /// The text of a kubeconfig for this server.
    pub fn kubeconfig(&self, credentials: Value) -> String {
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": self.url, "certificate-authority-data": b64(&CA.crt)}}],
            "users": [{"name": "test", "user": credentials}],
        });
        config.to_string()
    }

    /// Admission sees this user, who may still do everything.
    pub fn acting_as(&self, user: &str) -> Self {
        Self { user: Some(user.into()), ..self.clone() }
    }

    /// A body of `null` is left out. The status is 0 if the server could not be reached.
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Reply {
        let content_type =
            if method == "PATCH" { "application/apply-patch+yaml" } else { "application/json" };
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", content_type);
        if let Some(user) = &self.user {
            request = request.header("impersonate-user", user).header("impersonate-group", "system:masters");
        }
        let request = request
            .body(if body.is_null() { String::new() } else { body.to_string() })
            .expect("a valid path");
        let Ok(mut response) = self.agent.run(request) else {
            return Reply { status: 0, text: String::new(), warnings: Vec::new() };
        };
        let warnings = response.headers().get_all("warning").iter();
        Reply {
            status: response.status().as_u16(),
            warnings: warnings.map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned()).collect(),
            text: response.body_mut().read_to_string().expect("a whole answer"),
        }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &Value::Null)
    }

    pub fn create(&self, object: &Value) -> Reply {
        self.send("POST", &collection(object), object)
    }

    /// A CREATE that passes through admission and is not stored.
    pub fn dry_run(&self, object: &Value) -> Reply {
        self.send("POST", &format!("{}?dryRun=All", collection(object)), object)
    }

    pub fn replace(&self, object: &Value) -> Reply {
        self.send("PUT", &path(object), object)
    }

    /// Creates or updates, by server-side apply.
    pub fn apply(&self, object: &Value) -> Reply {
        self.send("PATCH", &format!("{}?fieldManager=tests&force=true", path(object)), object)
    }

    pub fn delete(&self, object: &Value) -> Reply {
        self.send("DELETE", &path(object), &Value::Null)
    }
}

/// Where objects of this one's kind and namespace are listed and created.
pub fn collection(object: &Value) -> String {
    let version = object["apiVersion"].as_str().expect("an apiVersion");
    let root = if version == "v1" { "api" } else { "apis" };
    let resource = plural(object["kind"].as_str().expect("a kind"));
    match object["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("/{root}/{version}/namespaces/{namespace}/{resource}"),
        None => format!("/{root}/{version}/{resource}"),
    }
}

pub fn path(object: &Value) -> String {
    format!("{}/{}", collection(object), object["metadata"]["name"].as_str().expect("a name"))
}
