//! The time and memory that the command line takes on large dumps. Memory is read from Linux's `/proc`.
//!
//! `BENCH_CLI` names another program to measure, and `BENCH_BEFORE` version 0.1.0, to compare it with.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use pki_contract_e2e::objects::{Edit, yaml};
use pki_contract_e2e::{cli_path, process, workloads};
use serde_json::{Value, json};

use crate::{Goals, Result, print_heading, teams};

const TEAMS: usize = 5_000;
const RUNS: usize = 3;
const MOST_SECONDS: f64 = 5.0;
const MOST_MEBIBYTES: f64 = 300.0;
/// For ten times the input.
const MOST_GROWTH: f64 = 15.0;
/// The rules that find outages between objects. Together they may add a third to `check`.
const OUTAGE_RULES: [&str; 9] = [
    "untrusted-certificate",
    "wrong-name",
    "missing-reference",
    "stale-certificate",
    "outlives-issuer",
    "unsafe-rotation",
    "expiring",
    "frozen-mount",
    "webhook-deadlock",
];
const CHECK: &str = "check --fail-on warn --settings settings.yaml cluster.json";

struct Run {
    seconds: f64,
    mebibytes: u64,
    output: String,
}

/// A build of the command line, and the folder that it runs in.
struct Program<'a> {
    path: PathBuf,
    folder: &'a Path,
}

pub fn tables(goals: &mut Goals) -> Result {
    let folder = tempfile::tempdir()?;
    let program = |path| Program { path, folder: folder.path() };
    let named = |variable| env::var_os(variable).map(fs::canonicalize).transpose();
    let ours = program(named("BENCH_CLI")?.unwrap_or_else(cli_path));
    let whole = whole_cluster(&ours, goals)?;
    more_work(&ours, &whole[1].1, goals)?;
    match named("BENCH_BEFORE")? {
        Some(path) => beside_earlier(&program(path), &whole, goals)?,
        None => println!("\nSKIPPED: the comparison with version 0.1.0, because BENCH_BEFORE is not set"),
    }
    many_secrets(&ours)
}

type Runs = [(&'static str, Run); 3];

/// Leaves the dump and its settings in the folder.
fn whole_cluster(ours: &Program, goals: &mut Goals) -> Result<Runs> {
    let [tenth, whole] = [TEAMS / 10, TEAMS].map(|teams| {
        ours.write("cluster.json", list(teams::cluster(teams)))?;
        commands(ours)
    });
    let (tenth, whole) = (tenth?, whole?);
    print_heading(&[
        "Command",
        "Seconds",
        "Goal",
        "Peak memory, MiB",
        "Goal",
        "Over a tenth of the input",
        "Goal",
    ]);
    for ((name, tenth), (_, whole)) in tenth.iter().zip(&whole) {
        let cells = [
            goals.cells(name, whole.seconds, Some(MOST_SECONDS)),
            goals.cells(name, whole.mebibytes as f64, Some(MOST_MEBIBYTES)).replace(".00", ""),
            goals.cells(name, whole.seconds / tenth.seconds, Some(MOST_GROWTH)),
        ];
        println!("| `{name}` | {} |", cells.join(" | "));
    }
    Ok(whole)
}

fn commands(program: &Program) -> Result<Runs> {
    let init = program.measure("init cluster.json")?;
    assert!(init.output.contains("corp-ca"), "init missed the shared CA");
    program.write("settings.yaml", &init.output)?;
    let check = program.measure(CHECK)?;
    let who_can = program.measure(&format!("who-can --secret {} cluster.json", teams::SHARED_CA))?;
    assert!(who_can.output.contains("ingress-nginx"), "who-can missed a reader");
    Ok([("init", init), ("check", check), ("who-can --secret", who_can)])
}

/// What the outage rules add to `check`, and what more consumers do.
fn more_work(ours: &Program, check: &Run, goals: &mut Goals) -> Result {
    let settings = yaml(&fs::read_to_string(ours.folder.join("settings.yaml"))?);
    let without = OUTAGE_RULES.iter().fold(settings, |settings, rule| settings.set(&["rules", rule], "off"));
    ours.write("settings.yaml", without)?;
    let outages = check.seconds / ours.measure(CHECK)?.seconds;
    let [few, many] = [TEAMS / 10, TEAMS].map(|count| {
        ours.write("consumers.json", list(teams::consumers(count)))?;
        ours.measure("check --fail-on warn consumers.json")
    });
    print_heading(&["`check`", "Times as long", "Goal"]);
    for (name, ratio, goal) in [
        ("with the outage rules, over without", outages, 1.33),
        ("with ten times the consumers", many?.seconds / few?.seconds, MOST_GROWTH),
    ] {
        println!("| {name} | {} |", goals.cells(name, ratio, Some(goal)));
    }
    Ok(())
}

fn beside_earlier(earlier: &Program, ours: &Runs, goals: &mut Goals) -> Result {
    print_heading(&["Command", "Seconds in 0.1.0", "Time over it", "Goal", "Memory over it", "Goal"]);
    for ((name, before), (_, now)) in commands(earlier)?.iter().zip(ours).take(2) {
        let time = goals.cells(name, now.seconds / before.seconds, Some(0.5));
        let memory = goals.cells(name, now.mebibytes as f64 / before.mebibytes as f64, Some(1.0));
        println!("| `{name}` | {:.2} | {time} | {memory} |", before.seconds);
    }
    Ok(())
}

/// A fifth each of passwords, exposed passwords, anchors, RSA leaves and P-256 leaves.
fn many_secrets(ours: &Program) -> Result {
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
        ours.write("secrets", &text)?;
        let Run { seconds, mebibytes, .. } = ours.run("check --fail-on warn secrets")?;
        println!("| {COUNT} Secrets, {format} | {} | {seconds:.1} | {mebibytes} |", text.len() >> 20);
    }
    Ok(())
}

fn list(items: Vec<Value>) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

impl Program<'_> {
    fn write(&self, file: &str, content: impl ToString) -> Result {
        Ok(fs::write(self.folder.join(file), content.to_string())?)
    }

    /// The run with the median time.
    fn measure(&self, arguments: &str) -> Result<Run> {
        let mut runs = (0..RUNS).map(|_| self.run(arguments)).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(runs.swap_remove(RUNS / 2))
    }

    fn run(&self, arguments: &str) -> Result<Run> {
        let folder = self.folder;
        let (output, errors) = (folder.join("output"), folder.join("errors"));
        let mut command = Command::new(&self.path);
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
            let said = fs::read_to_string(errors)? + &fs::read_to_string(output)?;
            return Err(format!("`{arguments}` failed: {said:.1000}").into());
        }
        Ok(Run { seconds, mebibytes, output: fs::read_to_string(output)? })
    }
}
