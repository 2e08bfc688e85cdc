//! `--exclude`.

use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Globs as in `.gitignore`, and absolute paths.
pub struct Excluded {
    globs: Gitignore,
    absolute: Vec<PathBuf>,
}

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
        let absolute = globs.iter().map(Path::new).filter(|path| path.is_absolute());
        Ok(Self {
            globs: builder.build().map_err(refuse)?,
            absolute: absolute.filter_map(|path| path.canonicalize().ok()).collect(),
        })
    }

    /// Only a path below the root counts: in a checkout at `/app`, the glob `/app` means a folder in it.
    pub fn under(&self, root: &Path) -> ExcludedUnder {
        let resolved = Path::new(".").join(root).canonicalize().ok();
        let below = self.absolute.iter().filter_map(|path| path.strip_prefix(resolved.as_ref()?).ok());
        let below = below.filter(|path| path.file_name().is_some()).map(Path::to_owned).collect();
        ExcludedUnder { globs: self.globs.clone(), root: root.to_owned(), below }
    }
}

/// What is excluded in one folder.
#[derive(Clone)]
pub struct ExcludedUnder {
    globs: Gitignore,
    root: PathBuf,
    /// The absolute paths, written from the root.
    below: Vec<PathBuf>,
}

impl ExcludedUnder {
    /// A glob may be written from the working folder, or from the folder that is walked.
    pub fn has(&self, path: &Path, is_folder: bool) -> bool {
        let matches = |path: &Path| {
            let mut steps = path.ancestors().filter(|step| step.file_name().is_some());
            steps.any(|step| self.globs.matched(step, is_folder || step != path).is_ignore())
        };
        let is_named = |inner: &Path| self.below.iter().any(|below| inner.starts_with(below));
        // Above an absolute path's root lie folders that the user did not have in mind.
        path.strip_prefix(&self.root).is_ok_and(|inner| matches(inner) || is_named(inner))
            || path.is_relative() && matches(path)
    }
}
