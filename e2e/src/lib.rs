//! Drives the built module as Kubewarden does, and makes the keys and objects to drive it with.

pub mod containers;
pub mod examples;
pub mod host;
pub mod metered;
pub mod objects;
pub mod pki;
pub mod server;
pub mod workloads;

use std::path::{Path, PathBuf};

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

pub fn module_path() -> PathBuf {
    let path = project("annotated-policy.wasm");
    assert!(path.exists(), "annotated-policy.wasm is not built; run `make annotated-policy.wasm`");
    path
}
