//! The time and memory that the command line takes on large dumps. Memory is read from Linux's `/proc`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use pki_contract_e2e::objects::Edit;
use pki_contract_e2e::{cli_path, process, workloads};
use serde_json::{Value, json};

use crate::{Result, beside_goal, print_heading, teams};

const OBJECTS: usize = 30_000;
const MOST_SECONDS: f64 = 5.0;
const MOST_MEBIBYTES: f64 = 300.0;
/// For ten times the input.
const MOST_GROWTH: f64 = 15.0;

struct Run {
    seconds: f64,
    mebibytes: u64,
    output: String,
}

pub fn tables() -> Result {
    let folder = tempfile::tempdir()?;
    whole_cluster(folder.path())?;
    many_secrets(folder.path())
}

fn whole_cluster(folder: &Path) -> Result {
    let [tenth, whole] = [OBJECTS / 10, OBJECTS].map(|objects| commands(folder, objects));
    print_heading(&[
        "Command",
        "Seconds",
        "Goal",
        "Peak memory, MiB",
        "Goal",
        "Over a tenth of the input",
        "Goal",
    ]);
    for ((name, tenth), (_, whole)) in tenth?.into_iter().zip(whole?) {
        let cells = [
            beside_goal(whole.seconds, Some(MOST_SECONDS)),
            beside_goal(whole.mebibytes as f64, Some(MOST_MEBIBYTES)).replace(".00", ""),
            beside_goal(whole.seconds / tenth.seconds, Some(MOST_GROWTH)),
        ];
        println!("| `{name}` | {} |", cells.join(" | "));
    }
    Ok(())
}

fn commands(folder: &Path, objects: usize) -> Result<[(&'static str, Run); 3]> {
    let cluster = teams::cluster(objects / teams::OBJECTS_PER_TEAM);
    fs::write(folder.join("cluster.json"), list(cluster).to_string())?;
    let init = measure(folder, "init cluster.json")?;
    assert!(init.output.contains("corp-ca"), "init missed the shared CA");
    fs::write(folder.join("settings.yaml"), &init.output)?;
    let check = measure(folder, "check --settings settings.yaml cluster.json")?;
    assert!(check.output.contains("0 denials, 0 warnings"), "the cluster is not sound");
    let who_can = measure(folder, &format!("who-can --secret {} cluster.json", teams::SHARED_CA))?;
    assert!(who_can.output.contains("ServiceAccount/ingress/controller"), "who-can missed a reader");
    Ok([("init", init), ("check", check), ("who-can --secret", who_can)])
}

/// A fifth each of passwords, exposed passwords, anchors, RSA leaves and P-256 leaves.
fn many_secrets(folder: &Path) -> Result {
    const COUNT: usize = 50_000;
    let objects = workloads::typical().into_iter().map(|(_, object)| object);
    let secrets: Vec<_> = objects.filter(|object| object["kind"] == "Secret").take(5).collect();
    // One namespace, since a key that lies in two is a finding.
    let numbered = |number: usize| {
        secrets[number % secrets.len()].clone().with("/metadata/name", format!("app-{number}"))
    };
    let dump = list((0..COUNT).map(numbered).collect());
    print_heading(&["Dump", "Input, MiB", "Seconds", "Peak memory, MiB"]);
    for (format, text) in [("JSON", format!("{dump:#}")), ("YAML", yaml_serde::to_string(&dump)?)] {
        fs::write(folder.join("secrets"), &text)?;
        let Run { seconds, mebibytes, output } = measure(folder, "check secrets")?;
        assert!(output.contains("0 denials, 0 warnings"), "the Secrets are not sound");
        println!("| {COUNT} Secrets, {format} | {} | {seconds:.1} | {mebibytes} |", text.len() >> 20);
    }
    Ok(())
}

fn list(items: Vec<Value>) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

fn measure(folder: &Path, arguments: &str) -> Result<Run> {
    let (output, errors) = (folder.join("output"), folder.join("errors"));
    let mut command = Command::new(cli_path());
    command.args(arguments.split(' ')).current_dir(folder);
    command.stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let start = Instant::now();
    let mut child = command.spawn()?;
    let mut mebibytes = 0;
    while child.try_wait()?.is_none() {
        mebibytes = process::memory(child.id(), "VmHWM").unwrap_or(mebibytes);
        thread::sleep(Duration::from_millis(5));
    }
    let seconds = start.elapsed().as_secs_f64();
    if !child.wait()?.success() {
        return Err(format!("`{arguments}` failed: {}", fs::read_to_string(errors)?).into());
    }
    Ok(Run { seconds, mebibytes, output: fs::read_to_string(output)? })
}
