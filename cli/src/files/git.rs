//! What only Git knows: the root of a repository, and the files in its index.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The top of the Git work tree that holds the path.
pub fn repository_root(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()?.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

/// The files under the folder that Git tracks, each from that folder. The error has Git's own words.
pub fn tracked(folder: &Path, is_nested: bool) -> io::Result<Vec<PathBuf>> {
    let mut git = Command::new("git");
    if is_nested {
        // In a hook these name the outer repository.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    }
    // A repository's own configuration could name a program to run as its monitor.
    git.args(["-c", "core.fsmonitor=false", "-C"]).arg(folder).args(["ls-files", "-z", "--cached"]);
    let output = git.stdin(Stdio::null()).output();
    let output = output.map_err(|error| io::Error::new(error.kind(), "git cannot be started; install it"))?;
    if !output.status.success() {
        let words = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(words.split_whitespace().collect::<Vec<_>>().join(" ")));
    }
    Ok(output.stdout.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(path).collect())
}

#[cfg(unix)]
fn path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
