//! What the input has that is not judged. It is counted and named, never dropped.

use std::sync::Arc;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Sops,
    HelmTemplate,
    KustomizePatch,
    NotAnObject,
    NotARegularFile,
    Excluded,
    GitIgnored,
    OtherFormat,
}

impl Reason {
    /// What is counted, in the singular, and the rest of the sentence.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Sops => ("object", "with values that SOPS has encrypted"),
            Self::HelmTemplate => ("Helm template", "(check the output of `helm template`)"),
            Self::KustomizePatch => ("Kustomize patch file", "(check the output of `kustomize build`)"),
            Self::NotAnObject => ("document", "with no Kubernetes object"),
            Self::NotARegularFile => ("special file", "such as a pipe or a link to nowhere"),
            Self::Excluded => ("path", "under --exclude"),
            Self::GitIgnored => ("path", "that Git ignores"),
            Self::OtherFormat => ("file", "not named .yaml, .yml or .json"),
        }
    }
}

#[derive(Debug)]
pub struct PassedOver {
    pub reason: Reason,
    pub file: Arc<str>,
    /// 0 for a whole file or folder.
    pub line: usize,
}
