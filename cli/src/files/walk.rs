//! Which files the paths stand for.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use pki_contract_offline::input::Reason;

use super::exclude::ExcludedUnder;
use super::{Selection, git, is_yaml_or_json};

pub enum Entry {
    Stdin,
    /// On the command line. It may be a pipe, as `<(helm template .)` is.
    Named,
    /// A regular file in a folder.
    InFolder,
    PassedOver(Reason),
    Failed(String),
}

/// Each file comes once, however many paths or links lead to it.
pub fn list(selection: &Selection) -> Vec<(PathBuf, Entry)> {
    let mut entries = Vec::new();
    for path in selection.paths {
        if path == Path::new("-") {
            entries.push((path.clone(), Entry::Stdin));
        } else if path.is_dir() {
            entries.extend(Walk::of(path, selection));
        } else if selection.excluded.under(path.parent().unwrap_or(path)).has(path, false) {
            entries.push((path.clone(), Entry::PassedOver(Reason::Excluded)));
        } else {
            entries.push((path.clone(), Entry::Named));
        }
    }
    let mut seen = HashSet::new();
    entries.retain(|(path, entry)| {
        // A link may have the name of a manifest where its target has not.
        let role = (matches!(entry, Entry::Named), is_yaml_or_json(path));
        let is_file = matches!(entry, Entry::Named | Entry::InFolder);
        let is_repeated = is_file && path.canonicalize().is_ok_and(|target| !seen.insert((target, role)));
        !is_repeated
    });
    entries
}

struct Walk {
    excluded: ExcludedUnder,
    is_in_repository: bool,
    entries: BTreeMap<PathBuf, Entry>,
    folders: BTreeSet<PathBuf>,
    /// Links to folders wait until the rest is done, so that a file is known by its own path if it has one.
    links: VecDeque<PathBuf>,
}

impl Walk {
    fn of(root: &Path, selection: &Selection) -> BTreeMap<PathBuf, Entry> {
        let mut walk = Self {
            excluded: selection.excluded.under(root),
            is_in_repository: git::repository_root(root).is_some(),
            entries: BTreeMap::new(),
            folders: BTreeSet::new(),
            links: VecDeque::from([root.to_owned()]),
        };
        // Links can lead to one folder in more ways than could ever be walked.
        let mut walked = HashSet::<PathBuf>::new();
        while let Some(folder) = walk.links.pop_front() {
            if folder.canonicalize().is_ok_and(|target| walked.contains(&target)) {
                walk.entries.insert(folder, Entry::PassedOver(Reason::NotARegularFile));
            } else {
                let folders = walk.descend(&folder);
                walked.extend(folders.iter().filter_map(|folder| folder.canonicalize().ok()));
                walk.folders.extend(folders);
            }
        }
        walk.add_what_was_left_out();
        walk.ask_git(root, selection);
        walk.entries
    }

    /// Gives the folders that it has entered.
    fn descend(&mut self, top: &Path) -> Vec<PathBuf> {
        let mut builder = WalkBuilder::new(top);
        builder.hidden(false).ignore(false).sort_by_file_name(Ord::cmp);
        // Outside a repository, a `.gitignore` above the folder belongs to something else.
        builder
            .parents(self.is_in_repository)
            .require_git(self.is_in_repository)
            .git_global(self.is_in_repository);
        let excluded = self.excluded.clone();
        builder.filter_entry(move |entry| {
            entry.file_name() != ".git" && !excluded.has(entry.path(), entry.path().is_dir())
        });
        let mut folders = Vec::new();
        for result in builder.build() {
            match result {
                Ok(entry) if !entry.path().is_dir() => {
                    let kind = file_entry(entry.path());
                    self.entries.insert(entry.into_path(), kind);
                }
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                    self.links.push_back(entry.into_path())
                }
                Ok(entry) => folders.push(entry.into_path()),
                Err(error) => self.entries.extend([failure(&error, top)]),
            }
        }
        folders
    }

    /// The walk does not say what it left out, so that is whatever else its folders hold.
    fn add_what_was_left_out(&mut self) {
        for child in self.folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
            let path = child.path();
            if child.file_name() != ".git" && !self.folders.contains(&path) {
                let reason = if self.excluded.has(&path, path.is_dir()) {
                    Reason::Excluded
                } else {
                    Reason::GitIgnored
                };
                self.entries.entry(path).or_insert(Entry::PassedOver(reason));
            }
        }
    }

    /// Git does not ignore a file that it tracks, such as a key that was added before `*.key` was ignored.
    fn ask_git(&mut self, root: &Path, selection: &Selection) {
        let ignored =
            self.entries.iter().filter(|(_, entry)| matches!(entry, Entry::PassedOver(Reason::GitIgnored)));
        let ignored: HashSet<_> = ignored.map(|(path, _)| path.clone()).collect();
        let mut tracked = HashSet::<PathBuf>::new();
        let has_own_index = |folder: &&PathBuf| match *folder == root {
            true => self.is_in_repository || selection.is_tracked_only,
            false => folder.join(".git").exists(),
        };
        // The outer ones come first.
        for folder in self.folders.iter().filter(has_own_index) {
            let matters = match selection.is_tracked_only {
                true => folder == root || tracked.contains(folder),
                false => ignored.iter().any(|path| path.starts_with(folder)),
            };
            if !matters {
                continue;
            }
            match git::tracked(folder, folder != root) {
                Ok(files) => tracked.extend(files.iter().map(|file| folder.join(file))),
                // Only a search for keys needs Git to be there.
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound
                        && !selection.searches_keys
                        && !selection.is_tracked_only => {}
                Err(error) => {
                    let problem = format!("has files that only Git can tell to be tracked: {error}");
                    self.entries.insert(folder.clone(), Entry::Failed(problem));
                }
            }
        }
        for (path, entry) in &mut self.entries {
            let is_tracked =
                || path.ancestors().any(|step| tracked.contains(step) && (step == path || step.is_symlink()));
            if selection.is_tracked_only && matches!(entry, Entry::InFolder) && !is_tracked() {
                *entry = Entry::PassedOver(Reason::Untracked);
            }
        }
        for path in tracked {
            if path.ancestors().any(|step| ignored.contains(step))
                && path.is_file()
                && !self.excluded.has(&path, false)
            {
                self.entries.insert(path, Entry::InFolder);
            }
        }
    }
}

fn file_entry(path: &Path) -> Entry {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Entry::InFolder,
        // A link to nowhere matters only where it would have been read.
        Err(error) if is_yaml_or_json(path) || error.kind() == io::ErrorKind::PermissionDenied => {
            Entry::Failed(error.kind().to_string())
        }
        _ => Entry::PassedOver(Reason::NotARegularFile),
    }
}

fn failure(error: &ignore::Error, path: &Path) -> (PathBuf, Entry) {
    let problem = match error {
        ignore::Error::WithPath { path, err } => return failure(err, path),
        ignore::Error::WithDepth { err, .. } => return failure(err, path),
        ignore::Error::Io(error) => error.kind().to_string(),
        other => other.to_string(),
    };
    (path.to_owned(), Entry::Failed(problem))
}
