//! Spells a file in one way, so that no exception, baseline or alert depends on how a folder was typed.

use std::collections::HashSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::git::repository_root;

/// The paths that the user gave, and the repositories around them.
pub struct Roots {
    /// In the order in which they count. A repository within another is a folder of that one.
    repositories: Vec<PathBuf>,
    working: Option<PathBuf>,
    /// Each folder as it was typed, and as it resolves.
    folders: Vec<(PathBuf, PathBuf)>,
}

impl Roots {
    pub fn new(paths: &[PathBuf]) -> Self {
        let (here, mut seen) = (Path::new("."), HashSet::new());
        let repositories =
            [here].into_iter().chain(paths.iter().map(PathBuf::as_path)).filter_map(repository_root);
        let folders = paths.iter().filter(|path| path.is_dir());
        Self {
            repositories: repositories.filter(|root| seen.insert(root.clone())).collect(),
            working: here.canonicalize().ok(),
            folders: folders.filter_map(|path| Some((path.clone(), path.canonicalize().ok()?))).collect(),
        }
    }

    fn root_of(&self, resolved: &Path) -> Option<&PathBuf> {
        self.repositories.iter().chain(&self.working).find(|root| resolved.starts_with(root))
    }

    /// From the root of its repository, or else from the working folder, with forward slashes.
    pub fn repository_path(&self, file: impl AsRef<Path>) -> String {
        let resolved = file.as_ref().canonicalize().ok();
        let inner = resolved.as_ref().and_then(|path| path.strip_prefix(self.root_of(path)?).ok());
        let path = inner.unwrap_or(file.as_ref()).display().to_string().replace(MAIN_SEPARATOR, "/");
        if path.is_empty() { ".".into() } else { path.trim_start_matches("./").into() }
    }

    /// The folders that a path in this file may start from, the likeliest first.
    pub fn above<'a>(&self, resolved: &'a Path) -> Vec<&'a Path> {
        let typed =
            || self.folders.iter().map(|(_, folder)| folder).find(|folder| resolved.starts_with(folder));
        let top = repository_root(resolved).or_else(|| self.root_of(resolved).or_else(typed).cloned());
        let is_inside = |folder: &&Path| top.as_ref().is_some_and(|top| folder.starts_with(top));
        let mut folders: Vec<_> = resolved.ancestors().skip(1).take_while(is_inside).collect();
        folders.reverse();
        folders
    }

    /// As a walk of the user's folders names it.
    pub fn as_typed(&self, resolved: &Path) -> PathBuf {
        let walked = self
            .folders
            .iter()
            .find_map(|(typed, folder)| Some(typed.join(resolved.strip_prefix(folder).ok()?)));
        let from_here = || Some(resolved.strip_prefix(self.working.as_ref()?).ok()?.to_owned());
        walked.or_else(from_here).unwrap_or_else(|| resolved.to_owned())
    }
}
