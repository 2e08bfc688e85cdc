//! An API server on loopback that serves Secrets and Services, and misbehaves on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use pki_contract_e2e::pki::Identity;
use rustls::crypto::ring;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::*;

pub enum Reply {
    /// What a sound server would say. Its one Secret is `leak()`.
    Usual,
    Json(Value),
    Status(u16),
    HangUp,
    CutShort,
    Trickle,
}

pub struct Mock {
    pub port: u16,
    requests: Arc<Mutex<Vec<String>>>,
}

/// It is given a request's line and headers, and how many requests for that path came before.
pub trait Script: Fn(&str, usize) -> Reply + Send + Sync + 'static {}
impl<F: Fn(&str, usize) -> Reply + Send + Sync + 'static> Script for F {}

impl Mock {
    pub fn start(identity: Option<&Identity>, script: impl Script) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let (tls, requests) = (identity.map(tls_config), mock.requests.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let _ = match &tls {
                    Some(config) => {
                        let connection = ServerConnection::new(config.clone()).unwrap();
                        serve(StreamOwned::new(connection, stream), &requests, &script)
                    }
                    None => serve(stream, &requests, &script),
                };
            }
        });
        mock
    }

    pub fn sound(identity: Option<&Identity>) -> Self {
        Self::start(identity, |_, _| Reply::Usual)
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, and the other provider is banned")]
fn tls_config(identity: &Identity) -> Arc<ServerConfig> {
    let key = PrivateKeyDer::try_from(identity.key_der.clone()).unwrap();
    let key = CertifiedKey::new(
        vec![identity.crt_der.clone().into()],
        ring::sign::any_supported_type(&key).unwrap(),
    );
    let builder = ServerConfig::builder_with_provider(ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(key))))
}

fn path(request: &str) -> &str {
    request.split([' ', '?']).nth(1).unwrap_or_default()
}

fn serve(
    mut stream: impl Read + Write,
    requests: &Mutex<Vec<String>>,
    script: &impl Script,
) -> std::io::Result<()> {
    let (mut request, mut reader) = (String::new(), BufReader::new(&mut stream));
    while reader.read_line(&mut request)? > 2 {}
    let length =
        request.split_once("content-length: ").and_then(|(_, rest)| rest.lines().next()?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request)?;
    let mut requests = requests.lock().unwrap();
    let before = requests.iter().filter(|earlier| path(earlier) == path(&request)).count();
    requests.push(request.clone());
    drop(requests);

    let head = |status: u16, length: usize| {
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n")
    };
    let whole = |status, body: String| head(status, body.len()) + &body;
    let answer = match script(&request, before) {
        Reply::Usual => whole(200, usual(path(&request)).to_string()),
        Reply::Json(body) => whole(200, body.to_string()),
        Reply::Status(status) => whole(status, "hunter2".into()),
        Reply::HangUp => return Ok(()),
        Reply::CutShort => format!("{}{{\"items\": [{},", head(200, 1 << 20), yaml(&leak())),
        Reply::Trickle => {
            stream.write_all(head(200, 1 << 20).as_bytes())?;
            loop {
                stream.write_all(b" ")?;
                thread::sleep(Duration::from_millis(50));
            }
        }
    };
    stream.write_all(answer.as_bytes())?;
    stream.flush()
}

fn usual(path: &str) -> Value {
    let resource = |name: &str, kind: &str| json!({"name": name, "kind": kind, "namespaced": true, "singularName": "", "verbs": []});
    match path {
        "/api/v1" => {
            json!({"groupVersion": "v1", "resources": [resource("secrets", "Secret"), resource("services", "Service")]})
        }
        "/apis" => json!({"groups": []}),
        "/api/v1/secrets" => page(&[yaml(&leak())], ""),
        _ => page(&[], ""),
    }
}

pub fn page(items: &[Value], next: &str) -> Value {
    json!({"metadata": {"continue": next}, "items": items})
}
