//! A kubeconfig's `exec` plugin. `kube` runs one three times for each client and again for each request
//! near its token's end, always tells it that there is a terminal, and cannot stop one that hangs.

use std::io::{self, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use pki_contract_offline::input::single_document;
use serde::Deserialize;
use serde_json::json;

const LONGEST_ANSWER: u64 = 1 << 20;

#[derive(Deserialize)]
struct ExecCredential {
    status: Credentials,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Credentials {
    token: String,
    client_certificate_data: String,
    client_key_data: String,
}

impl Credentials {
    pub fn give_to(self, user: &mut AuthInfo) {
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        user.token = given(self.token).map(Into::into);
        user.client_certificate_data = given(BASE64_STANDARD.encode(self.client_certificate_data));
        user.client_key_data = given(BASE64_STANDARD.encode(self.client_key_data)).map(Into::into);
    }
}

pub fn run(exec: &ExecConfig, deadline: Instant) -> Result<Credentials, String> {
    let program = exec.command.as_deref().ok_or("the user's `exec` has no `command`")?;
    let failed = |what: &str| format!("the credential plugin `{program}` {what}");
    let has_terminal = io::stdin().is_terminal();
    if exec.interactive_mode == Some(ExecInteractiveMode::Always) && !has_terminal {
        return Err(failed("needs a terminal, and standard input is none"));
    }
    let is_interactive = has_terminal && exec.interactive_mode != Some(ExecInteractiveMode::Never);
    let mut child = command(program, exec, is_interactive).spawn().map_err(|error| {
        let hint = exec.install_hint.as_deref().unwrap_or("install it, or mend the kubeconfig");
        failed(&format!("cannot be started ({}); {}", error.kind(), hint.trim()))
    })?;

    let (sender, receiver) = mpsc::channel();
    let output = child.stdout.take();
    thread::spawn(move || {
        let mut answer = Vec::new();
        let read = output.map(|output| output.take(LONGEST_ANSWER).read_to_end(&mut answer));
        sender.send(read.and_then(Result::ok).map(|_| answer))
    });
    let Ok(answer) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) else {
        let _ = child.kill().and_then(|()| child.wait());
        return Err(failed("did not end within --timeout"));
    };
    if !child.wait().is_ok_and(|status| status.success()) {
        return Err(failed("failed, and so gave no usable credentials; try `kubectl auth whoami`"));
    }
    answer.and_then(|answer| parse(&answer)).ok_or_else(|| failed("printed no usable credentials"))
}

fn command(program: &str, exec: &ExecConfig, is_interactive: bool) -> Command {
    let mut spec = json!({"interactive": is_interactive});
    if let Some(cluster) = &exec.cluster {
        spec["cluster"] = json!(cluster);
    }
    let info = json!({"apiVersion": exec.api_version, "kind": "ExecCredential", "spec": spec});
    let variables = exec.env.iter().flatten().filter_map(|entry| entry.get("name").zip(entry.get("value")));
    let mut command = Command::new(program);
    command.args(exec.args.iter().flatten()).envs(variables).env("KUBERNETES_EXEC_INFO", info.to_string());
    // Standard input may hold the manifests.
    command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() }).stdout(Stdio::piped());
    command
}

fn parse(answer: &[u8]) -> Option<Credentials> {
    let ExecCredential { status } = serde_json::from_str(&single_document(answer).ok()?).ok()?;
    (!status.token.is_empty() || !status.client_key_data.is_empty()).then_some(status)
}
