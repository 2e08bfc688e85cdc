//! Files, folders and standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use pki_contract::offline::{Manifests, printable};
use walkdir::{DirEntry, WalkDir};

/// In a folder only manifests are read. A file that is named is read whatever it is called.
fn is_wanted(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    let is_manifest = ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    entry.depth() == 0 || if entry.file_type().is_dir() { entry.file_name() != ".git" } else { is_manifest }
}

/// Reports what it cannot read and goes on. Says whether it read everything.
pub fn read(paths: &[PathBuf], namespace: &str) -> (Manifests, bool) {
    let (mut manifests, mut errors) = (Manifests::new(namespace), Vec::new());
    let spinner = ProgressBar::new_spinner();
    let mut add = |name: String, bytes: io::Result<Vec<u8>>| match bytes {
        Ok(bytes) => {
            spinner.set_message(format!("reading {}", printable(&name)));
            spinner.enable_steady_tick(Duration::from_millis(100));
            manifests.read(&name, bytes);
        }
        Err(error) => errors.push(format!("{name}: {error}")),
    };
    for path in paths {
        if path == Path::new("-") {
            let mut bytes = Vec::new();
            add("-".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes));
            continue;
        }
        for entry in
            WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => add(entry.path().display().to_string(), std::fs::read(entry.path())),
                Err(error) => {
                    let name = error.path().unwrap_or(path).display().to_string();
                    add(
                        name,
                        Err(error
                            .into_io_error()
                            .unwrap_or_else(|| io::Error::other("is a link that loops"))),
                    );
                }
            }
        }
    }
    spinner.finish_and_clear();
    errors.extend(
        manifests
            .unreadable
            .iter()
            .map(|broken| format!("{}:{}: {}", broken.file, broken.line, broken.problem)),
    );
    errors.iter().for_each(|error| eprintln!("error: {}", printable(error)));
    (manifests, errors.is_empty())
}
