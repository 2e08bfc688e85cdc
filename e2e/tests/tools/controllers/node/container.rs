//! A Pod's one container, as a process with the Pod's arguments, environment, volumes and account.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use pki_contract_e2e::api::Api;
use pki_contract_e2e::process::program;
use serde_json::{Value, json};

use crate::chart::items;

/// The end of an image's name, and its command line here. The Pod's own arguments come before these options,
/// which make up for the lack of a Pod's own network and of the files that tell a program it is in a cluster.
const IMAGES: [(&str, &str); 8] = [
    ("/controller", "kubewarden-controller --leader-elect=false"),
    ("/policy-server", "policy-server --addr ADDRESS --sigstore-trust-config trust.json"),
    ("/audit-scanner", "audit-scanner --insecure-ssl"),
    ("/cert-manager-controller", "cert-manager-controller --kubeconfig kubeconfig --leader-elect=false"),
    ("/cert-manager-webhook", "cert-manager-webhook --kubeconfig kubeconfig --metrics-listen-address 0"),
    ("/cert-manager-cainjector", "cert-manager-cainjector --leader-elect=false --metrics-listen-address 0"),
    (
        "/kustomize-controller",
        "kustomize-controller --enable-leader-election=false --metrics-addr 0 --health-addr ADDRESS:9440",
    ),
    ("/sleep", "sleep infinity"),
];

fn name_in(line: &str) -> &str {
    line.split(' ').next().unwrap()
}

pub fn programs() -> impl Iterator<Item = &'static str> {
    IMAGES.iter().map(|(_, line)| name_in(line))
}

fn command_line(pod: &Value) -> Option<&'static str> {
    let (image, _tag) = pod["spec"]["containers"][0]["image"].as_str()?.rsplit_once(':')?;
    IMAGES.iter().find(|(end, _)| image.ends_with(end)).map(|(_, line)| *line)
}

pub fn program_of(pod: &Value) -> Option<&'static str> {
    command_line(pod).map(name_in)
}

pub fn log_path(folder: &Path, program: &str) -> PathBuf {
    folder.join(format!("{program}.log"))
}

pub struct Container {
    child: Child,
    /// Two policy-servers run during a roll-out, so each container has an address of its own.
    pub address: Ipv4Addr,
    was_ready: bool,
}

impl Container {
    /// `None` while a volume or the account is missing.
    pub fn start(api: &Api, pod: &Value, folder: &Path, number: u16) -> Option<Self> {
        let (container, namespace) = (&pod["spec"]["containers"][0], pod["metadata"]["namespace"].as_str()?);
        let in_namespace = format!("/api/v1/namespaces/{namespace}");
        let root = folder.join(number.to_string());
        fs::create_dir_all(root.join("tmp")).unwrap();
        let mut mounts = Vec::new();
        for mount in items(&container["volumeMounts"]) {
            let volume = items(&pod["spec"]["volumes"]).find(|volume| volume["name"] == mount["name"])?;
            let path = mount["mountPath"].as_str()?;
            write_volume(api, &in_namespace, volume, &root.join(&path[1..]))?;
            mounts.push(path);
        }
        let account =
            format!("{in_namespace}/serviceaccounts/{}/token", pod["spec"]["serviceAccountName"].as_str()?);
        let token = api.send("POST", &account, &json!({"spec": {"expirationSeconds": 86400}}));
        let token = token.is_ok().then(|| token.ok())?;
        fs::write(root.join("kubeconfig"), api.kubeconfig(json!({"token": token["status"]["token"]})))
            .unwrap();

        let localised = |text: &Value| {
            let text = text.as_str().unwrap().replace("$(POD_NAMESPACE)", namespace);
            let is_mounted = mounts.iter().any(|mount| text.starts_with(mount));
            if is_mounted { format!("{}{text}", root.display()) } else { text }
        };
        let address = Ipv4Addr::from_bits(Ipv4Addr::new(127, 2, 0, 0).to_bits() + u32::from(number));
        let line = command_line(pod)?.replace("ADDRESS", &address.to_string());
        let mut command = program(&root, name_in(&line));
        command.args(items(&container["command"]).skip(1).chain(items(&container["args"])).map(localised));
        command.args(line.split(' ').skip(1)).env("TMPDIR", root.join("tmp"));
        for variable in items(&container["env"]) {
            // These charts take only the Pod's namespace from a field.
            let value = variable.get("value").map_or(namespace.to_owned(), localised);
            command.env(variable["name"].as_str()?, value);
        }
        let log = File::options().create(true).append(true).open(log_path(folder, name_in(&line))).unwrap();
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        Some(Self { child, address, was_ready: false })
    }

    pub fn exit(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Once ready it stays so, since a busy machine would fail a later probe.
    pub fn is_ready(&mut self, pod: &Value) -> bool {
        let probe = &pod["spec"]["containers"][0]["readinessProbe"]["httpGet"];
        self.was_ready = self.was_ready || probe.is_null() || self.answers(pod, probe).is_ok_and(|ok| ok);
        self.was_ready
    }

    fn answers(&self, pod: &Value, probe: &Value) -> std::io::Result<bool> {
        let mut stream = TcpStream::connect((self.address, super::port(pod, &probe["port"])))?;
        stream.set_read_timeout(Some(Duration::from_secs(2)))?;
        write!(stream, "GET {} HTTP/1.0\r\n\r\n", probe["path"].as_str().unwrap())?;
        let mut status_line = [0; 12];
        stream.read_exact(&mut status_line)?;
        Ok(status_line.ends_with(b" 200"))
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Any volume that is neither a Secret nor a ConfigMap is an empty folder.
fn write_volume(api: &Api, in_namespace: &str, volume: &Value, folder: &Path) -> Option<()> {
    fs::create_dir_all(folder).unwrap();
    let (source, path) = match (volume.get("secret"), volume.get("configMap")) {
        (Some(secret), _) => (secret, format!("secrets/{}", secret["secretName"].as_str()?)),
        (_, Some(map)) => (map, format!("configmaps/{}", map["name"].as_str()?)),
        _ => return Some(()),
    };
    let reply = api.get(&format!("{in_namespace}/{path}"));
    let stored = reply.is_ok().then(|| reply.ok())?;
    for (key, value) in stored["data"].as_object()? {
        let item = items(&source["items"]).find(|item| item["key"] == **key);
        let file = folder.join(item.and_then(|item| item["path"].as_str()).unwrap_or(key));
        match stored["kind"] == "Secret" {
            true => fs::write(file, BASE64_STANDARD.decode(value.as_str()?).unwrap()).unwrap(),
            false => fs::write(file, value.as_str()?).unwrap(),
        }
    }
    Some(())
}
