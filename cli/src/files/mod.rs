//! Files, folders and standard input.

mod chart;
mod clusters;
mod exclude;
mod flux;
mod git;
mod kustomizations;
mod origin;
mod render;
mod roots;
mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pki_contract_offline::input::{KeySearch, Reason};
use pki_contract_offline::{Manifests, Unreadable, printable};

pub use exclude::Excluded;
use kustomizations::Kustomizations;
pub use roots::Roots;
use walk::Entry;

use crate::output::spinner;

/// A file is held in memory whole, and a named device may never end.
const LARGEST_FILE: u64 = 1 << 30;

/// Which files to read, and how.
pub struct Selection<'a> {
    pub paths: &'a [PathBuf],
    pub excluded: Excluded,
    /// For objects that name none.
    pub namespace: &'a str,
    pub is_tracked_only: bool,
    pub searches_keys: bool,
    pub runs_kustomize: bool,
}

impl Selection<'_> {
    fn excludes(&self, path: &Path) -> bool {
        let root = self.paths.iter().find(|root| path.starts_with(root));
        self.excluded.under(root.map_or(Path::new("."), PathBuf::as_path)).has(path, path.is_dir())
    }
}

/// Adds what the paths hold. What cannot be read is noted in `manifests`, and the rest is still read.
pub fn read(selection: &Selection, manifests: &mut Manifests) -> io::Result<()> {
    let (progress, roots, entries) = (spinner(), Roots::new(selection.paths), walk::list(selection));
    let files = entries.iter().filter(|(_, entry)| matches!(entry, Entry::Named | Entry::InFolder));
    let kustomizations = Kustomizations::among(files.map(|(path, _)| path.as_path()));
    manifests.key_search = selection.searches_keys.then(KeySearch::default);
    let mut pipes = Vec::new();
    for (path, entry) in entries {
        let file = path.display().to_string();
        progress.set_message(format!("reading {}", printable(&file)));
        if matches!(entry, Entry::Stdin) || matches!(entry, Entry::Named) && !path.is_file() {
            pipes.push(file.clone());
        }
        let Some(bytes) = read_and_search(&path, &entry, &roots, manifests) else { continue };
        // A search for keys may be given any file by name, as a Git hook does with those that changed.
        let may_be_anything =
            selection.searches_keys && path.is_file() && (manifests.allow_empty || !is_yaml_or_json(&path));
        if !matches!(entry, Entry::InFolder) && !may_be_anything {
            manifests.read(&file, bytes);
        } else if !is_yaml_or_json(&path) {
            manifests.pass_over(&file, Reason::OtherFormat);
        } else if let Some(reason) = chart::why_no_manifest(&path, &bytes) {
            manifests.pass_over(&file, reason);
        } else if kustomizations.has_patch(&path) {
            manifests.pass_over(&file, Reason::KustomizePatch);
        } else {
            manifests.read_found(&file, bytes);
        }
    }
    let rendering = selection
        .runs_kustomize
        .then(|| clusters::render(manifests, &kustomizations, selection, &roots, &progress));
    progress.finish_and_clear();
    rendering.transpose()?;
    kustomizations.unplace(manifests, &roots);
    origin::trace_piped(manifests, &pipes);
    Ok(())
}

/// As `read`, for a command with one path and no flags about files.
pub fn read_path(path: PathBuf, manifests: &mut Manifests) -> io::Result<()> {
    let (paths, excluded) = (&[path], Excluded::new(&[])?);
    let (is_tracked_only, searches_keys, runs_kustomize) = Default::default();
    read(
        &Selection { paths, excluded, namespace: "default", is_tracked_only, searches_keys, runs_kustomize },
        manifests,
    )
}

/// The bytes, unless nothing more is to be done with the file.
fn read_and_search(path: &Path, entry: &Entry, roots: &Roots, manifests: &mut Manifests) -> Option<Vec<u8>> {
    let file = path.display().to_string();
    let is_only_searched = matches!(entry, Entry::InFolder) && !is_yaml_or_json(path);
    let bytes = match entry {
        _ if is_only_searched && manifests.key_search.is_none() => {
            manifests.pass_over(&file, Reason::OtherFormat);
            return None;
        }
        Entry::PassedOver(reason) => {
            manifests.pass_over(&file, *reason);
            return None;
        }
        Entry::Failed(problem) => Err(problem.clone()),
        Entry::Stdin => read_all(io::stdin()).map_err(|error| error.to_string()),
        Entry::Named | Entry::InFolder => read_file(path).map_err(|error| error.to_string()),
    };
    match (&mut manifests.key_search, &bytes) {
        (Some(search), Ok(bytes)) => search.search(&file, &roots.repository_path(path), bytes),
        (Some(search), Err(problem)) if path.exists() && !path.is_dir() => {
            search.give_up(&file, &roots.repository_path(path), format!("cannot be read ({problem})"));
        }
        _ => {}
    }
    if is_only_searched {
        return None;
    }
    bytes.map_err(|problem| manifests.unreadable.push(Unreadable { file, line: 0, problem })).ok()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn is_yaml_or_json(path: &Path) -> bool {
    ["yaml", "yml", "json"].iter().any(|extension| has_extension(path, extension))
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_FILE { Err(too_large()) } else { read_all(file) }
}

fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> io::Error {
    io::Error::other("is over the limit of 1 GiB")
}
