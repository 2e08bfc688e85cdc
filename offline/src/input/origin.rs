//! Which file a rendered object came from, by what Helm and Kustomize say of it.

use serde::Deserialize;

use super::json::Map;
use super::single_document;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KustomizeOrigin {
    path: Option<String>,
    /// For an object that a generator made.
    configured_in: Option<String>,
    /// For an object from another repository.
    repo: Option<String>,
}

/// Helm puts a comment above each document.
pub fn of_document(yaml: &str) -> Option<&str> {
    let mut head = yaml.lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
    head.find_map(|line| line.strip_prefix("# Source: ")).map(str::trim).filter(|path| is_plausible(path))
}

/// Kustomize adds an annotation under `buildMetadata: [originAnnotations]`.
pub fn of_object(meta: &Map) -> Option<String> {
    let annotation = meta.map("annotations").text("config.kubernetes.io/origin")?;
    let origin: KustomizeOrigin = serde_json::from_str(&single_document(annotation.as_bytes()).ok()?).ok()?;
    let path = origin.path.or(origin.configured_in).filter(|_| origin.repo.is_none())?;
    Some(path).filter(|path| is_plausible(path))
}

/// It will be printed, and people write other things after `Source:`, such as a URL.
fn is_plausible(path: &str) -> bool {
    let endings = [".yaml", ".yml", ".json", ".tpl", "Kustomization"];
    path.len() <= 1024 && !path.contains("://") && endings.iter().any(|ending| path.ends_with(ending))
}
