//! `run [REQUEST [SETTINGS]]` prints the module's verdict on a request, or on every example.
//! An empty argument counts as absent.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use pki_contract_e2e::{examples, host, wasm};
use serde_json::Value;

fn show(review: &Path, settings: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let request = examples::request(review)?;
    let settings = settings.map_or_else(|| examples::settings(review), examples::read)?;
    wasm::validate_settings(&settings).map_err(|error| format!("the settings are not valid: {error}"))?;
    // There is no cluster here, so a look-up fails as it would without RBAC.
    let response =
        wasm::validate(&request, &settings, &host::Cluster { forbidden: true, ..host::Cluster::default() });
    let verdict = if response["accepted"] == true { "ADMITTED" } else { "DENIED" };
    println!("{verdict:8}  {}", review.file_name().unwrap_or_default().display());
    for line in response["message"].as_str().unwrap_or_default().lines() {
        println!("          {line}");
    }
    for warning in response["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        println!("          warning: {warning}");
    }
    if let Some(reason) = response["audit_annotations"]["exception"].as_str() {
        println!("          excepted: {reason}");
    }
    if let Some(after) = response.get("mutated_object") {
        let [before, after] = [&request["object"], after].map(|object| &object["metadata"]["labels"]);
        for (sign, labels, other) in [('-', before, after), ('+', after, before)] {
            for (key, value) in
                labels.as_object().into_iter().flatten().filter(|(key, value)| other[key.as_str()] != **value)
            {
                println!(
                    "          {sign} {}={}",
                    key.escape_debug(),
                    value.as_str().unwrap_or_default().escape_debug()
                );
            }
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let [request, settings] =
        [1, 2].map(|at| std::env::args_os().nth(at).filter(|path| !path.is_empty()).map(PathBuf::from));
    let reviews = request.map_or_else(examples::all, |path| vec![path]);
    match reviews.iter().try_for_each(|review| show(review, settings.as_deref())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
