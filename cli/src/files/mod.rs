//! Files, folders and standard input.

mod exclude;
mod unrendered;
mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pki_contract_offline::input::Reason;
use pki_contract_offline::{Manifests, Unreadable, printable};

pub use exclude::Excluded;
use unrendered::Patches;
use walk::Entry;

use crate::output::spinner;

/// A file is held in memory whole, and a named device may never end.
const LARGEST_FILE: u64 = 1 << 30;

/// Sees the name and the bytes of every file, whether or not it is a manifest.
pub type Visitor<'a> = &'a mut dyn FnMut(&str, &[u8]);

/// Adds what the paths hold. What cannot be read is noted in `manifests`, and the rest is still read.
pub fn read(paths: &[PathBuf], excluded: &Excluded, manifests: &mut Manifests, mut visitor: Option<Visitor>) {
    let progress = spinner();
    let entries = walk::list(paths, excluded);
    let patches = Patches::named_in(entries.iter().filter_map(|(path, entry)| match entry {
        Entry::Named | Entry::Found => Some(path.as_path()),
        _ => None,
    }));
    for (path, entry) in entries {
        let file = path.display().to_string();
        let bytes = match &entry {
            Entry::Found if visitor.is_none() && !is_yaml_or_json(&path) => {
                manifests.pass_over(&file, Reason::OtherFormat);
                continue;
            }
            Entry::PassedOver(reason) => {
                manifests.pass_over(&file, *reason);
                continue;
            }
            Entry::Failed(problem) => Err(problem.clone()),
            Entry::Stdin => read_all(io::stdin()).map_err(|error| error.to_string()),
            Entry::Named | Entry::Found => {
                progress.set_message(format!("reading {}", printable(&file)));
                read_file(&path).map_err(|error| error.to_string())
            }
        };
        let bytes = match bytes {
            Ok(bytes) => bytes,
            Err(problem) => {
                manifests.unreadable.push(Unreadable { file, line: 0, problem });
                continue;
            }
        };
        if let Some(visit) = &mut visitor {
            visit(&file, &bytes);
            // It was searched, which is all that was asked of it.
            if matches!(entry, Entry::Found) && !is_yaml_or_json(&path) {
                continue;
            }
        }
        // A search for keys may be given any file by name, as a Git hook does with those that changed.
        let may_be_anything =
            visitor.is_some() && path.is_file() && (manifests.allow_empty || !is_yaml_or_json(&path));
        if !matches!(entry, Entry::Found) && !may_be_anything {
            manifests.read(&file, bytes);
        } else if let Some(reason) = why_not_a_manifest(&path, &bytes, &patches) {
            manifests.pass_over(&file, reason);
        } else {
            manifests.read_found(&file, bytes);
        }
    }
    progress.finish_and_clear();
}

fn why_not_a_manifest(path: &Path, bytes: &[u8], patches: &Patches) -> Option<Reason> {
    if !is_yaml_or_json(path) {
        Some(Reason::OtherFormat)
    } else if unrendered::is_helm_template(path, bytes) {
        Some(Reason::HelmTemplate)
    } else if patches.has(path) {
        Some(Reason::KustomizePatch)
    } else if has_extension(path, "json") && !mentions_a_type(bytes) {
        // Editors and compilers keep JSON with comments, which no JSON parser would read.
        Some(Reason::NotAnObject)
    } else {
        None
    }
}

fn mentions_a_type(bytes: &[u8]) -> bool {
    let Some(text) = pki_contract_offline::decode(bytes) else { return true };
    // An escape could spell either word.
    ["apiVersion", "kind", "\\u00"].iter().any(|word| text.contains(word))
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
    io::Error::other("is over 1 GiB; split it, or leave it out with --exclude")
}

/// The path from the root of the file's repository, or else from the working folder.
pub fn from_root(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().ok()?;
    let root = walk::repository_root(&file).or_else(|| Path::new(".").canonicalize().ok())?;
    Some(file.strip_prefix(root).ok()?.to_owned())
}

/// Spells a file in one way, so that neither an exception nor a baseline depends on how a folder was typed.
pub fn repository_path(file: &str) -> String {
    let path = from_root(Path::new(file)).map_or(file.into(), |path| path.display().to_string());
    path.replace(std::path::MAIN_SEPARATOR, "/")
}
