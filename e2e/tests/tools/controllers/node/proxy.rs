//! Forwards port 443 of each Service to a ready Pod. The Services' addresses are on loopback.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Shutdown, SocketAddrV4, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::{io, thread};

use serde_json::Value;

use crate::chart::items;

type Target = Arc<Mutex<Option<SocketAddrV4>>>;

#[derive(Default)]
pub struct Proxy {
    /// By the Service's address.
    targets: BTreeMap<String, Target>,
}

impl Proxy {
    pub fn route(&mut self, services: &Value, ready: &[(&Value, Ipv4Addr)]) {
        for service in items(&services["items"]) {
            let spec = &service["spec"];
            let https = items(&spec["ports"]).find(|port| port["port"] == 443);
            let (Some(https), Some(selector)) = (https, spec["selector"].as_object()) else { continue };
            let is_selected = |pod: &Value| {
                pod["metadata"]["namespace"] == service["metadata"]["namespace"]
                    && selector.iter().all(|(key, value)| pod["metadata"]["labels"][key] == *value)
            };
            let behind = ready.iter().find(|(pod, _)| is_selected(pod));
            let address = spec["clusterIP"].as_str().unwrap();
            let target = self.targets.entry(address.to_owned()).or_insert_with(|| listen(address));
            *target.lock().unwrap() = behind
                .map(|(pod, address)| SocketAddrV4::new(*address, super::port(pod, &https["targetPort"])));
        }
    }
}

fn listen(address: &str) -> Target {
    let (listener, target) = (TcpListener::bind((address, 443)).unwrap(), Target::default());
    let current = target.clone();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let target = *current.lock().unwrap();
            if let Some(server) = target.and_then(|target| TcpStream::connect(target).ok()) {
                forward(client.try_clone().unwrap(), server.try_clone().unwrap());
                forward(server, client);
            }
        }
    });
    target
}

fn forward(mut from: TcpStream, mut to: TcpStream) {
    thread::spawn(move || {
        let _ = to.set_nodelay(true);
        let _ = io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Both);
    });
}
