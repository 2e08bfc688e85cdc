//! `--exclude`.

use std::io;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Globs as in `.gitignore`.
#[derive(Clone)]
pub struct Excluded(Gitignore);

impl Excluded {
    pub fn new(globs: &[String]) -> io::Result<Self> {
        let refuse = |error| io::Error::other(format!("--exclude: {error}"));
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for glob in globs {
            // A shell completes a path as `./old`, and in `.gitignore` that is `/old`.
            let glob = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
            builder.add_line(None, glob).map_err(refuse)?;
        }
        builder.build().map(Self).map_err(refuse)
    }

    /// A glob may be written from the working folder, or from the folder that is walked.
    pub fn has(&self, path: &Path, root: &Path, is_folder: bool) -> bool {
        let matches = |path: &Path| {
            let mut steps = path.ancestors().filter(|step| step.file_name().is_some());
            steps.any(|step| self.0.matched(step, is_folder || step != path).is_ignore())
        };
        // Above an absolute path's root lie folders that the user did not have in mind.
        path.strip_prefix(root).is_ok_and(matches) || path.is_relative() && matches(path)
    }
}
