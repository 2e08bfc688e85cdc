//! The rules. Each is one file that declares it and one line in `registry.rs`. A rule reports
//! findings and decides nothing.
//!
//! Imports point down: `settings`, `registry`, the platforms, `change`, `custody`, `cert_manager`, `tls`,
//! `core`, and then what they all stand on: `rule`, `issuance`, `case` and `findings`.

mod case;
pub mod cert_manager;
pub mod change;
pub mod core;
mod cozystack;
pub mod custody;
mod educates;
mod findings;
mod flux;
pub mod issuance;
mod karmada;
pub mod registry;
mod rule;
pub mod settings;
pub mod tls;

pub use case::{Case, Clock, Context, Previous};
pub use findings::{About, Finding, Findings};
pub use rule::{Check, Docs, Example, Extension, Needs, Quarantine, Rule, Softens};

/// What nearly every rule's file needs.
mod prelude {
    pub use super::case::Case;
    pub use super::findings::{About, Findings};
    pub use super::rule::{Check, Docs, Example, Extension, Needs, Rule, Softens, Writes};
    pub use crate::contract::schema::{Action, EntryRole};
    pub use crate::resource::certificate::CertificateSpec;
    pub use crate::resource::{Data, Fault, FieldPath, Kind, Quoted};
}
