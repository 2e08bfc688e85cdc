//! `examples/NAME.json` is an AdmissionReview, and `NAME.settings.yaml`, if there is one, its settings.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub fn all() -> Vec<PathBuf> {
    let files = fs::read_dir(crate::project("examples"))
        .expect("the examples folder")
        .map(|file| file.expect("a file").path());
    let mut reviews: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    reviews.sort();
    reviews
}

/// JSON is read as the YAML that it is. The error gives the line and never the text, which may be secret.
pub fn read(path: &Path) -> Result<Value, Box<dyn Error>> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    yaml_serde::from_slice(&bytes).map_err(|error| {
        let line = error.location().map_or(1, |at| at.line());
        format!("{}:{line}: not valid JSON or YAML in UTF-8", path.display()).into()
    })
}

/// The request in an AdmissionReview, or a bare one.
pub fn request(path: &Path) -> Result<Value, Box<dyn Error>> {
    let review = read(path)?;
    let request = review.get("request").unwrap_or(&review);
    if request.get("operation").is_none() {
        return Err(format!(
            "{}: not an AdmissionReview; for plain manifests, use `pki-contract check`",
            path.display()
        )
        .into());
    }
    Ok(request.clone())
}

pub fn settings(review: &Path) -> Result<Value, Box<dyn Error>> {
    let path = review.with_extension("settings.yaml");
    if path.exists() { read(&path) } else { Ok(json!({})) }
}
