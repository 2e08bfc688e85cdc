//! The real policy-server, from PATH, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::process::{Daemon, free_port, program};

pub struct PolicyServer(pub Daemon);

impl PolicyServer {
    /// Serves `gate` and `labeller`, and the other policies given, over plain HTTP and with no cluster.
    pub fn standalone(folder: &Path, mut policies: Value) -> io::Result<Self> {
        let module = format!("file://{}", crate::module_path().display());
        policies["gate"] = json!({"module": module, "settings": {"phase": "validate"}});
        policies["labeller"] =
            json!({"module": module, "allowedToMutate": true, "settings": {"phase": "mutate"}});
        Self::start(folder, free_port(), &policies, "--ignore-kubernetes-connection-failure")
    }

    /// It runs in the folder, and takes its cluster from the file `kubeconfig` there.
    pub fn start(folder: &Path, port: u16, policies: &Value, options: &str) -> io::Result<Self> {
        std::fs::write(folder.join("policies.yml"), policies.to_string())?;
        let common =
            "--addr 127.0.0.1 --policies policies.yml --sigstore-trust-config trust.json --log-level warn";
        let line =
            format!("policy-server {common} --port {port} --readiness-probe-port {} {options}", free_port());
        Daemon::start(program(folder, &line), port).map(Self)
    }

    pub fn connect(&self) -> io::Result<Client> {
        let stream = TcpStream::connect(("127.0.0.1", self.0.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        Ok(Client(BufReader::new(stream)))
    }
}

/// A whole HTTP request, built once so that sending it is all that is timed.
pub fn post(policy: &str, object: &Value) -> Vec<u8> {
    let request = crate::objects::request(object, None);
    let body = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string();
    format!("POST /validate/{policy} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}", body.len())
        .into()
}

pub struct Client(BufReader<TcpStream>);

impl Client {
    /// The body of a 200 answer.
    pub fn send(&mut self, post: &[u8]) -> io::Result<Vec<u8>> {
        self.0.get_mut().write_all(post)?;
        let head: Vec<_> = (&mut self.0)
            .lines()
            .take_while(|line| !matches!(line.as_deref(), Ok("")))
            .take(64)
            .collect::<io::Result<_>>()?;
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let length = length
            .filter(|_| head[0].contains(" 200 "))
            .ok_or_else(|| io::Error::other(format!("{:?}", head.first())))?;
        let mut body = vec![0; length];
        self.0.read_exact(&mut body)?;
        Ok(body)
    }
}
