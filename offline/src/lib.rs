//! Judges manifests from files, as the command line and the web page do. It serves those two, which
//! are released with this crate, and is not part of the crate's stable API.
//!
//! Imports point one way: `commands`, `report`, `check`, `reach`, `index`, `policy`, `input`, `text`.

pub mod check;
pub mod commands;
pub mod index;
pub mod input;
mod policy;
pub mod reach;
pub mod report;
mod text;

pub use input::text::decode;
pub use input::{Document, Manifests, Object, Place, Unreadable};
pub use pki_contract::internals::resource::is_subdomain;
pub use pki_contract::internals::rules::Rule;
pub use policy::Policy;
pub use text::{count, mermaid_text, printable};
