//! The real policy-server, from PATH, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

pub struct PolicyServer {
    process: Child,
    port: u16,
    _folder: tempfile::TempDir,
}

fn free_port() -> io::Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

impl PolicyServer {
    /// Serves `gate` and `labeller`, and the other policies given.
    pub fn start(mut policies: Value) -> io::Result<Self> {
        let (folder, port) = (tempfile::tempdir()?, free_port()?);
        let module = format!("file://{}", crate::module_path().display());
        policies["gate"] = json!({"module": module, "settings": {"phase": "validate"}});
        policies["labeller"] =
            json!({"module": module, "allowedToMutate": true, "settings": {"phase": "mutate"}});
        fs::write(folder.path().join("policies.yml"), policies.to_string())?;
        // Without a trust file it calls Sigstore as it starts.
        fs::write(folder.path().join("trust.json"), "{}")?;
        let process = Command::new("policy-server")
            .args([
                "--addr",
                "127.0.0.1",
                "--port",
                &port.to_string(),
                "--readiness-probe-port",
                &free_port()?.to_string(),
            ])
            .args([
                "--policies",
                "policies.yml",
                "--sigstore-trust-config",
                "trust.json",
                "--log-level",
                "error",
            ])
            .arg("--ignore-kubernetes-connection-failure")
            .current_dir(folder.path())
            .env("KUBECONFIG", folder.path().join("none"))
            .env_remove("KUBERNETES_SERVICE_HOST")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| {
                io::Error::new(error.kind(), format!("policy-server is not on PATH ({error})"))
            })?;
        let mut server = Self { process, port, _folder: folder };
        for _ in 0..1200 {
            if server.connect().is_ok() {
                return Ok(server);
            } else if server.process.try_wait()?.is_some() {
                break;
            }
            thread::sleep(Duration::from_millis(100));
        }
        Err(io::Error::other("policy-server did not start"))
    }

    pub fn connect(&self) -> io::Result<Client> {
        let stream = TcpStream::connect(("127.0.0.1", self.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        Ok(Client(BufReader::new(stream)))
    }

    /// Resident memory in KiB.
    pub fn memory(&self) -> io::Result<u64> {
        let output =
            Command::new("ps").args(["-o", "rss=", "-p", &self.process.id().to_string()]).output()?;
        String::from_utf8_lossy(&output.stdout).trim().parse().map_err(io::Error::other)
    }
}

impl Drop for PolicyServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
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
