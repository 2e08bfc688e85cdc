//! The files of a Helm chart that are no manifests.

use std::path::Path;

use pki_contract_offline::input::Reason;

const OWN_FILES: [&str; 3] = ["Chart.", "requirements.", "values"];
/// Values for chart-testing, and suites for helm-unittest.
const OWN_FOLDERS: [&str; 3] = ["ci", "tests", "unittests"];

/// A file with no template action is a plain manifest, also under `templates`. So are a chart's CRDs and examples.
pub fn why_no_manifest(path: &Path, bytes: &[u8]) -> Option<Reason> {
    let path = std::path::absolute(path).ok()?;
    let chart = path.ancestors().skip(1).find(|folder| folder.join("Chart.yaml").is_file())?;
    let top = path.strip_prefix(chart).ok()?.iter().next()?.to_str()?;
    if top == "templates" {
        return bytes.windows(2).any(|pair| pair == b"{{").then_some(Reason::HelmTemplate);
    }
    let is_own_file = path.parent() == Some(chart) && OWN_FILES.iter().any(|word| top.contains(word));
    (is_own_file || OWN_FOLDERS.contains(&top)).then_some(Reason::ChartFile)
}
