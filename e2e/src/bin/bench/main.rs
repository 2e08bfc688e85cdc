//! `bench [PART...]` prints the tables of docs/performance.md. A figure that misses its goal is in bold,
//! and makes the run fail.

mod cli;
mod end_to_end;
mod instructions;
mod latency;
mod teams;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::Duration;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Part = fn(&mut Goals) -> Result;

/// Each part, with the programs that it needs on PATH.
const PARTS: [(&str, Part, &[&str]); 4] = [
    ("instructions", instructions::tables, &[]),
    ("latency", latency::table, &["policy-server", "opa"]),
    ("end-to-end", end_to_end::tables, &["policy-server", "etcd", "kube-apiserver", "opa"]),
    ("cli", cli::tables, &[]),
];

/// A policy that reads the request and admits it.
const EMPTY_MODULE: &str = r#"(module
  (import "wapc" "__guest_request" (func $read (param i32 i32)))
  (import "wapc" "__guest_response" (func $answer (param i32 i32)))
  (memory (export "memory") 32)
  (data (i32.const 0) "{\"valid\":true,\"accepted\":true}")
  (func (export "__guest_call") (param i32 i32) (result i32)
    (call $read (i32.const 32) (i32.const 64)) (call $answer (i32.const 0) (i32.const 30)) (i32.const 1))
  (@custom "io.kubewarden.metadata" "{\"protocolVersion\":\"v1\",\"rules\":[],\"mutating\":false}"))"#;

/// Writes the empty module into the folder, and returns its URL.
fn empty_module(folder: &Path) -> Result<String> {
    let path = folder.join("empty.wasm");
    fs::write(&path, wat::parse_str(EMPTY_MODULE)?)?;
    Ok(file_url(&path))
}

fn file_url(path: &Path) -> String {
    format!("file://{}", path.display())
}

fn median_milliseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// The rows with a figure that missed its goal.
#[derive(Default)]
struct Goals {
    missed: Vec<String>,
}

impl Goals {
    /// Two cells of a table: the figure, and the most that it may be, if it has a goal.
    fn cells(&mut self, row: &str, figure: f64, goal: Option<f64>) -> String {
        match goal {
            Some(goal) if figure <= goal => format!("{figure:.2} | {goal}"),
            Some(goal) => {
                self.missed.push(format!("{row} ({figure:.2}, goal {goal})"));
                format!("**{figure:.2}** | {goal}")
            }
            None => format!("{figure:.2} |"),
        }
    }
}

fn print_heading(columns: &[&str]) {
    println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

fn main() -> Result {
    let names = PARTS.map(|(name, ..)| name);
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no part {unknown}; choose from {}", names.join(", ")).into());
    }
    let mut goals = Goals::default();
    for (name, part, programs) in PARTS {
        if !chosen.is_empty() && !chosen.iter().any(|wanted| wanted == name) {
            continue;
        }
        match programs.iter().find(|program| !is_on_path(program)) {
            Some(missing) if !chosen.is_empty() => {
                return Err(format!("{name} needs {missing} on PATH").into());
            }
            Some(missing) => println!("\nSKIPPED: {name}, because {missing} is not on PATH"),
            None => part(&mut goals)?,
        }
    }
    if goals.missed.is_empty() { Ok(()) } else { Err(format!("missed: {}", goals.missed.join("; ")).into()) }
}
