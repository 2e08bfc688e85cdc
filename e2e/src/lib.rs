//! Drives the policy as Kubewarden does, and makes the keys and objects to drive it with.

pub mod api;
pub mod containers;
pub mod control_plane;
pub mod examples;
pub mod host;
#[cfg(feature = "wasm")]
pub mod metered;
pub mod native;
pub mod objects;
pub mod pki;
pub mod process;
pub mod server;
#[cfg(feature = "wasm")]
pub mod wasm;
pub mod workloads;
pub mod write;

use std::path::{Path, PathBuf};

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The command line, which is built into the same folder as this program.
pub fn cli_path() -> PathBuf {
    let own = std::env::current_exe().expect("a path");
    let found =
        own.ancestors().skip(1).take(2).map(|folder| folder.join("pki-contract")).find(|path| path.is_file());
    found.expect("the command line is not built; run `cargo build -p pki-contract-cli`")
}

pub fn module_path() -> PathBuf {
    let path = project("annotated-policy.wasm");
    assert!(path.exists(), "annotated-policy.wasm is not built; run `make annotated-policy.wasm`");
    path
}
