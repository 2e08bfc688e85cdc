//! Judges manifests from files, as the command line and the web page do. It serves those two, which
//! are released with this crate, and is not part of the crate's stable API.

mod check;
mod explain;
mod extract;
pub mod input;
pub mod reach;
pub mod report;
pub mod survey;

pub use check::{Checked, Excepted, Reported};
pub use explain::{ContractRow, CustodyRow, Explanation};
pub use input::text::decode;
pub use input::{Document, Manifests, Object, Place, Unreadable};

use pki_contract::internals::contract::Contract;
pub use pki_contract::internals::resource::is_subdomain;
pub use pki_contract::internals::rules::Rule;
use pki_contract::internals::rules::{registry, settings};

/// Settings that passed validation.
pub struct Policy(pub(crate) Contract);

impl Policy {
    /// Reads a settings file in YAML or JSON. An empty one gives the defaults.
    pub fn new(settings: &[u8]) -> Result<Self, String> {
        settings::load(&input::single_document(settings)?).map(Self)
    }
}

/// Every rule, in the order in which findings are shown.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    registry::RULES.iter().copied()
}

/// Text from an object, made safe for a terminal: no control, invisible or reordering characters.
pub fn printable(text: &str) -> String {
    let escape = |c: char| {
        if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() {
            c.to_string()
        } else {
            c.escape_default().to_string()
        }
    };
    text.chars().map(escape).collect()
}

/// Text from an object, made safe for a label in a Mermaid diagram, and cut short.
pub fn mermaid_text(text: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_alphanumeric() || " ./-_".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().take(200).map(escape).collect()
}
