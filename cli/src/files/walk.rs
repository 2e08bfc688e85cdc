//! Which files the paths stand for.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::WalkBuilder;
use pki_contract_offline::input::Reason;

use super::{Excluded, is_yaml_or_json};

pub enum Entry {
    Stdin,
    /// On the command line. It may be a pipe, as `<(helm template .)` is.
    Named,
    /// A regular file in a folder.
    Found,
    PassedOver(Reason),
    Failed(String),
}

/// Each file comes once, however many paths or links lead to it.
pub fn list(paths: &[PathBuf], excluded: &Excluded) -> Vec<(PathBuf, Entry)> {
    let mut entries = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            entries.push((path.clone(), Entry::Stdin));
        } else if path.is_dir() {
            entries.extend(walk(path, excluded));
        } else if excluded.under(path.parent().unwrap_or(path)).has(path, false) {
            entries.push((path.clone(), Entry::PassedOver(Reason::Excluded)));
        } else {
            entries.push((path.clone(), Entry::Named));
        }
    }
    let mut seen = HashSet::new();
    entries.retain(|(path, entry)| {
        // A link may have the name of a manifest where its target has not.
        let role = (matches!(entry, Entry::Named), is_yaml_or_json(path));
        let is_file = matches!(entry, Entry::Named | Entry::Found);
        let is_repeated = is_file && path.canonicalize().is_ok_and(|target| !seen.insert((target, role)));
        !is_repeated
    });
    entries
}

fn walk(root: &Path, excluded: &Excluded) -> BTreeMap<PathBuf, Entry> {
    // Outside a repository, a `.gitignore` above the folder belongs to something else.
    let is_in_repository = repository_root(root).is_some();
    let mut builder = WalkBuilder::new(root);
    builder.hidden(false).ignore(false).follow_links(true);
    builder.parents(is_in_repository).require_git(is_in_repository).git_global(is_in_repository);
    let excluded = excluded.under(root);
    let filter = excluded.clone();
    builder.filter_entry(move |entry| {
        entry.file_name() != ".git" && !filter.has(entry.path(), entry.path().is_dir())
    });

    let (mut entries, mut folders) = (BTreeMap::new(), HashSet::new());
    for result in builder.build() {
        match result {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                folders.insert(entry.into_path());
            }
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                entries.insert(entry.into_path(), Entry::Found);
            }
            Ok(entry) => {
                entries.insert(entry.into_path(), Entry::PassedOver(Reason::NotARegularFile));
            }
            Err(error) => {
                let (path, entry) = failure(&error, root);
                let is_excluded = excluded.has(&path, path.is_dir());
                entries.insert(path, if is_excluded { Entry::PassedOver(Reason::Excluded) } else { entry });
            }
        }
    }
    if is_in_repository {
        let tracked = tracked_but_ignored(root).into_iter();
        let wanted = tracked.filter(|path| path.is_file() && !excluded.has(path, false));
        entries.extend(wanted.map(|path| (path, Entry::Found)));
    }
    // The walk does not say what it left out, so that is whatever else its folders hold.
    for child in folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        let path = child.path();
        if child.file_name() != ".git" && !folders.contains(&path) && !entries.contains_key(&path) {
            let is_excluded = excluded.has(&path, path.is_dir());
            entries.insert(
                path,
                Entry::PassedOver(if is_excluded { Reason::Excluded } else { Reason::GitIgnored }),
            );
        }
    }
    entries
}

/// The top of the Git work tree that holds the path.
pub fn repository_root(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()?.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

fn failure(error: &ignore::Error, path: &Path) -> (PathBuf, Entry) {
    let entry = match error {
        ignore::Error::WithPath { path, err } => return failure(err, path),
        ignore::Error::WithDepth { err, .. } => return failure(err, path),
        // What a link to one of its own parents holds is read there.
        ignore::Error::Loop { child, .. } => {
            return (child.clone(), Entry::PassedOver(Reason::NotARegularFile));
        }
        // A link to nowhere matters only where it would have been read.
        ignore::Error::Io(error) if error.kind() == io::ErrorKind::NotFound && !is_yaml_or_json(path) => {
            Entry::PassedOver(Reason::NotARegularFile)
        }
        ignore::Error::Io(error) => Entry::Failed(error.kind().to_string()),
        other => Entry::Failed(other.to_string()),
    };
    (path.to_owned(), entry)
}

/// Git does not ignore a file that it tracks, such as a key that was added before `*.key` was ignored.
/// Only Git's index knows those. Without Git they are counted as ignored.
fn tracked_but_ignored(root: &Path) -> Vec<PathBuf> {
    let mut git = Command::new("git");
    // A repository's own configuration could name a program to run as its monitor.
    git.args(["-c", "core.fsmonitor=false", "-C"]).arg(root);
    git.args(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    let Ok(output) = git.stdin(Stdio::null()).output() else { return Vec::new() };
    String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(|path| root.join(path)).collect()
}
