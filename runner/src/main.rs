//! `run [REQUEST [SETTINGS]]` prints the module's verdict on a request, or on every example.
//! An empty argument counts as absent.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use pki_contract_runner::{Module, examples, module_path};
use serde_json::{Value, json};

const INDENT: &str = "          ";

/// There is no cluster here, so a look-up fails as it would without RBAC.
fn ask(module: &Module, operation: &str, payload: &Value) -> Result<Value, Box<dyn Error>> {
    let no_cluster = Box::new(|_: &str, _| Err("there is no cluster".into()));
    Ok(module.call(operation, payload.to_string().as_bytes(), no_cluster)?.response)
}

fn show(module: &Module, review: &Path, settings: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let request = examples::request(review)?;
    let settings = settings.map_or_else(|| examples::settings(review), examples::read)?;
    if let Some(problem) = ask(module, "validate_settings", &settings)?["message"].as_str() {
        return Err(format!("the settings are not valid: {problem}").into());
    }
    let response = ask(module, "validate", &json!({"request": request, "settings": settings}))?;
    let verdict = if response["accepted"] == true { "ADMITTED" } else { "DENIED" };
    println!("{verdict:8}  {}", review.file_name().unwrap_or_default().display());
    for line in response["message"].as_str().unwrap_or_default().lines() {
        println!("{INDENT}{line}");
    }
    for warning in response["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        println!("{INDENT}warning: {warning}");
    }
    if let Some(reason) = response["audit_annotations"]["exception"].as_str() {
        println!("{INDENT}excepted: {reason}");
    }
    if let Some(mutated) = response.get("mutated_object") {
        let (before, after) = (&request["object"]["metadata"]["labels"], &mutated["metadata"]["labels"]);
        show_labels('-', before, after);
        show_labels('+', after, before);
    }
    Ok(())
}

/// Prints the labels that `others` does not have.
fn show_labels(sign: char, labels: &Value, others: &Value) {
    for (key, value) in labels.as_object().into_iter().flatten() {
        if others[key] != *value {
            let value = value.as_str().unwrap_or_default();
            println!("{INDENT}{sign} {}={}", key.escape_debug(), value.escape_debug());
        }
    }
}

fn argument(position: usize) -> Option<PathBuf> {
    std::env::args_os().nth(position).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn run() -> Result<(), Box<dyn Error>> {
    let module = Module::load(&module_path())?;
    for review in argument(1).map_or_else(examples::all, |path| vec![path]) {
        show(&module, &review, argument(2).as_deref())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
