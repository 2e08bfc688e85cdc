//! Drives the policy as Kubewarden does, and makes the keys and objects to drive it with.

pub mod api;
pub mod containers;
pub mod control_plane;
pub mod csr;
pub mod host;
pub mod manual;
pub mod native;
pub mod objects;
pub mod pki;
pub mod process;
pub mod seeds;
pub mod server;
pub mod wasm;
pub mod workloads;
pub mod write;

use std::path::PathBuf;

pub use pki_contract_runner::{examples, module_path, project};

/// The command line, which is built into the same folder as this program.
pub fn cli_path() -> PathBuf {
    let own = std::env::current_exe().expect("a path");
    let found =
        own.ancestors().skip(1).take(2).map(|folder| folder.join("pki-contract")).find(|path| path.is_file());
    found.expect("the command line is not built; run `cargo build -p pki-contract-cli`")
}
