//! Files that become manifests only through Helm or Kustomize.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pki_contract_offline::input::single_document;
use serde_json::Value;

use super::read_file;

/// A file with no template action is a plain manifest, wherever it lies.
pub fn is_helm_template(path: &Path, bytes: &[u8]) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let is_in_a_chart = path
        .ancestors()
        .any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file());
    is_in_a_chart && bytes.windows(2).any(|pair| pair == b"{{")
}

/// The files that some kustomization names as a patch, and none as a resource.
pub struct Patches(HashSet<PathBuf>);

impl Patches {
    pub fn named_in<'a>(files: impl Iterator<Item = &'a Path>) -> Self {
        let (mut patches, mut resources) = (HashSet::new(), HashSet::new());
        for file in files.filter(|file| is_kustomization(file)) {
            // One that is broken is reported when it is read as a manifest.
            let Some(kustomization) = parse(file) else { continue };
            for list in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
                patches.extend(paths(file, &kustomization[list]));
            }
            resources.extend(paths(file, &kustomization["resources"]));
        }
        Self(&patches - &resources)
    }

    pub fn has(&self, path: &Path) -> bool {
        !self.0.is_empty() && path.canonicalize().is_ok_and(|path| self.0.contains(&path))
    }
}

fn is_kustomization(file: &Path) -> bool {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    names.iter().any(|name| file.ends_with(name)) && file.is_file()
}

fn parse(file: &Path) -> Option<Value> {
    serde_json::from_str(&single_document(&read_file(file).ok()?).ok()?).ok()
}

/// An item of these lists is a path, or a map with one.
fn paths(kustomization: &Path, list: &Value) -> Vec<PathBuf> {
    let folder = kustomization.parent().unwrap_or(Path::new(""));
    let items = list.as_array().map(Vec::as_slice).unwrap_or_default();
    let paths = items.iter().filter_map(|item| item.as_str().or(item["path"].as_str()));
    paths.filter_map(|path| folder.join(path).canonicalize().ok()).collect()
}
