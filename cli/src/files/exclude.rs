//! `--exclude`.

use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Globs as in `.gitignore`, and absolute paths.
#[derive(Clone)]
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

    /// A glob may be written from the working folder, or from the folder that is walked.
    pub fn has(&self, path: &Path, root: &Path, is_folder: bool) -> bool {
        let matches = |path: &Path| {
            let mut steps = path.ancestors().filter(|step| step.file_name().is_some());
            steps.any(|step| self.globs.matched(step, is_folder || step != path).is_ignore())
        };
        // Above an absolute path's root lie folders that the user did not have in mind.
        path.strip_prefix(root).is_ok_and(|inner| matches(inner) || self.has_absolute(inner, root))
            || path.is_relative() && matches(path)
    }

    /// Only a path below the root counts: in a checkout at `/app`, the glob `/app` means a folder in it.
    fn has_absolute(&self, inner: &Path, root: &Path) -> bool {
        self.absolute.iter().any(|excluded| {
            let root = Path::new(".").join(root).canonicalize().ok();
            let below = root.and_then(|root| excluded.strip_prefix(root).ok());
            below.is_some_and(|below| below.file_name().is_some() && inner.starts_with(below))
        })
    }
}
