//! Runs the built module as Kubewarden does, but in the interpreter wasmi. Kubewarden's own host is
//! built on Wasmtime, which takes four minutes to compile on two cores.

mod counter;
pub mod examples;
mod imports;
mod module;

use std::path::{Path, PathBuf};

pub use module::{Call, Lookup, Module};

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

pub fn module_path() -> PathBuf {
    let path = project("annotated-policy.wasm");
    assert!(path.exists(), "annotated-policy.wasm is not built; run `make annotated-policy.wasm`");
    path
}
