//! Files, folders and standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use pki_contract_offline::{Manifests, Unreadable, printable};
use walkdir::{DirEntry, WalkDir};

use crate::console::Console;
use crate::output::location;

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// In a folder only manifests are read. A file that is named is read whatever it is called.
fn is_wanted(entry: &DirEntry) -> bool {
    entry.depth() == 0
        || if entry.file_type().is_dir() { entry.file_name() != ".git" } else { is_manifest(entry.path()) }
}

/// Reports what it cannot read and goes on.
pub fn read(paths: &[PathBuf], namespace: &str, console: &mut Console) -> Manifests {
    let mut manifests = Manifests::new(namespace);
    let spinner = ProgressBar::new_spinner();
    let mut add = |path: &Path, bytes: io::Result<Vec<u8>>| {
        let file = path.display().to_string();
        match bytes {
            Ok(bytes) => {
                spinner.set_message(format!("reading {}", printable(&file)));
                spinner.enable_steady_tick(Duration::from_millis(100));
                manifests.read(&file, bytes);
            }
            Err(error) => manifests.unreadable.push(Unreadable { file, line: 0, problem: error.to_string() }),
        }
    };
    for path in paths {
        if path == Path::new("-") {
            let mut bytes = Vec::new();
            add(path, io::stdin().read_to_end(&mut bytes).map(|_| bytes));
            continue;
        }
        for entry in
            WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => add(entry.path(), std::fs::read(entry.path())),
                Err(error) => {
                    let (path, depth) = (error.path().unwrap_or(path).to_owned(), error.depth());
                    let error =
                        error.into_io_error().unwrap_or_else(|| io::Error::other("is a link that loops"));
                    // A link to nowhere matters only where it would have been read.
                    if depth == 0 || error.kind() != io::ErrorKind::NotFound || is_manifest(&path) {
                        add(&path, Err(error));
                    }
                }
            }
        }
    }
    spinner.finish_and_clear();
    for Unreadable { file, line, problem } in &manifests.unreadable {
        console.error(format_args!("{}: {problem}", location(file, *line)));
    }
    manifests
}
