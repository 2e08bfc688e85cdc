//! What the input has that is not judged. It is counted and named, never dropped.

use std::sync::Arc;

use serde::Serialize;

use super::object::as_str;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Sops,
    Placeholder,
    HelmTemplate,
    Template,
    ChartFile,
    KustomizePatch,
    NotAnObject,
    OtherRepository,
    NotARegularFile,
    Excluded,
    GitIgnored,
    Untracked,
    OtherFormat,
}

impl Reason {
    /// What is counted, in the singular, and the rest of the sentence.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Sops => ("object", "with values that SOPS has encrypted"),
            Self::HelmTemplate => ("Helm template", "(check the output of `helm template`)"),
            Self::KustomizePatch => ("Kustomize patch file", "(check what Kustomize renders)"),
            Self::NotAnObject => ("document", "with no Kubernetes object"),
            Self::Placeholder => ("object", "with placeholders, whose values were not judged"),
            Self::Template => ("template", "with actions in place of YAML (check the rendered output)"),
            Self::ChartFile => ("file", "of a chart's own, such as its values"),
            Self::OtherRepository => ("Flux Kustomization", "with a path outside this repository"),
            Self::Untracked => ("file", "that Git does not track"),
            Self::NotARegularFile => ("special file", "such as a pipe or a link to nowhere"),
            Self::Excluded => ("path", "under --exclude"),
            Self::GitIgnored => ("path", "that Git ignores"),
            Self::OtherFormat => ("file", "not named .yaml, .yml or .json"),
        }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PassedOver {
    pub reason: Reason,
    #[serde(serialize_with = "as_str")]
    pub file: Arc<str>,
    /// 0 for a whole file or folder.
    pub line: usize,
}
