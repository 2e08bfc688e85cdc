//! What a kubelet and kube-proxy would do, for Pods whose programs are on PATH. Other Pods stay pending.

mod container;
mod proxy;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use pki_contract_e2e::api::{Api, path};
use pki_contract_e2e::objects::Edit;
use serde_json::{Value, json};

use crate::chart::items;
use container::Container;
use proxy::Proxy;

/// As if the image were pulled.
const PULL_TIME: Duration = Duration::from_secs(3);

/// Runs until the test's process ends, and the Pods' programs end with that.
pub struct Node {
    folder: PathBuf,
    stopped: Arc<Mutex<BTreeSet<&'static str>>>,
}

impl Node {
    pub fn start(api: &Api, folder: PathBuf) -> Self {
        let node = Self { folder, stopped: Arc::default() };
        let mut kubelet = Kubelet {
            api: api.clone(),
            folder: node.folder.clone(),
            running: BTreeMap::new(),
            first_seen: BTreeMap::new(),
            started: 0,
        };
        let (stopped, mut proxy) = (node.stopped.clone(), Proxy::default());
        thread::spawn(move || {
            loop {
                let stopped = stopped.lock().unwrap().clone();
                kubelet.sync(&stopped, &mut proxy);
                thread::sleep(Duration::from_millis(700));
            }
        });
        node
    }

    /// Ends the program in every Pod, and keeps it from starting, as a crash loop would.
    pub fn stop(&self, program: &'static str) {
        self.stopped.lock().unwrap().insert(program);
    }

    pub fn resume_all(&self) {
        self.stopped.lock().unwrap().clear();
    }

    /// What the program has written, in all of its Pods.
    pub fn log(&self, program: &str) -> String {
        fs::read_to_string(container::log_path(&self.folder, program)).unwrap_or_default()
    }

    pub fn print_logs(&self) {
        for program in container::programs() {
            let log = self.log(program);
            for line in Vec::from_iter(log.lines().rev().take(5)).into_iter().rev() {
                eprintln!("  {program}: {line:.400}");
            }
        }
    }
}

struct Kubelet {
    api: Api,
    folder: PathBuf,
    /// By the Pod's uid.
    running: BTreeMap<String, Container>,
    first_seen: BTreeMap<String, Instant>,
    started: u16,
}

impl Kubelet {
    fn sync(&mut self, stopped: &BTreeSet<&str>, proxy: &mut Proxy) {
        let [pods, services] = ["pods", "services"].map(|kind| self.api.get(&format!("/api/v1/{kind}")));
        if !pods.is_ok() || !services.is_ok() {
            return;
        }
        let (pods, mut before, mut ready) = (pods.ok(), std::mem::take(&mut self.running), Vec::new());
        for pod in items(&pods["items"]).filter(|pod| pod["status"]["phase"] != "Succeeded") {
            let Some(program) = container::program_of(pod) else { continue };
            let uid = pod["metadata"]["uid"].as_str().unwrap();
            // Kubewarden makes a Pod for each policy that changes, and only the last is worth starting.
            if self.first_seen.entry(uid.to_owned()).or_insert_with(Instant::now).elapsed() < PULL_TIME {
                continue;
            }
            let mut container = match stopped.contains(program) {
                true => None,
                false => before.remove(uid).or_else(|| {
                    self.started += 1;
                    Container::start(&self.api, pod, &self.folder, self.started)
                }),
            };
            let exit = container.as_mut().and_then(Container::exit);
            let is_ready =
                exit.is_none() && container.as_mut().is_some_and(|container| container.is_ready(pod));
            let is_done = exit.is_some_and(|exit| exit.success()) && pod["spec"]["restartPolicy"] != "Always";
            if let Some(container) = container.filter(|_| exit.is_none() || is_done) {
                ready.extend(is_ready.then_some((pod, container.address)));
                self.running.insert(uid.to_owned(), container);
            }
            self.report(pod, if is_done { "Succeeded" } else { "Running" }, is_ready);
        }
        proxy.route(&services.ok(), &ready);
    }

    /// A write that meets another is made again in the next round.
    fn report(&self, pod: &Value, phase: &str, is_ready: bool) {
        let ready = if is_ready { "True" } else { "False" };
        if pod["status"]["phase"] != phase || pod["status"]["conditions"][0]["status"] != ready {
            let pod = pod.clone().with("/apiVersion", "v1").with("/kind", "Pod").with("/status/phase", phase);
            let pod = pod.with("/status/conditions", json!([{"type": "Ready", "status": ready}]));
            self.api.send("PUT", &format!("{}/status", path(&pod)), &pod);
        }
    }
}

/// A port of the Pod's container, which may be given by its name.
fn port(pod: &Value, port: &Value) -> u16 {
    let named = items(&pod["spec"]["containers"][0]["ports"]).find(|named| named["name"] == *port);
    named.map_or(port, |named| &named["containerPort"]).as_u64().unwrap().try_into().unwrap()
}
