//! Judges manifests from files, as the command line and the web page do. It serves those two, which
//! are released with this crate, and is not part of the crate's stable API.

mod check;
mod explain;
mod extract;
pub mod input;
mod inventory;
pub mod reach;
pub mod survey;

use input::{self as manifests, yaml};

pub use check::{Checked, Reported};
pub use explain::{ContractRow, Explanation};
pub use input::text::decode;
pub use input::{Document, Manifests, Object, Place, Unreadable};
pub use inventory::{Holding, mermaid};

use serde_json::value::RawValue;

use pki_contract::internals::contract::Contract;
use pki_contract::internals::contract::schema::Rule;
pub use pki_contract::internals::resource::is_subdomain;

/// Settings that passed validation.
pub struct Policy(pub(crate) Contract);

impl Policy {
    /// Reads a settings file in YAML or JSON. An empty one gives the defaults.
    pub fn new(settings: &[u8]) -> Result<Self, String> {
        let text = decode(settings).ok_or("is not text")?;
        let json = match serde_json::from_str::<serde::de::IgnoredAny>(&text) {
            Ok(_) => text,
            Err(_) => yaml::to_json(&text).map_err(|(line, problem)| format!("line {line}: {problem}"))?,
        };
        let documents = serde_json::Deserializer::from_str(&json).into_iter::<&RawValue>();
        let mut documents = documents.map_while(Result::ok).map(RawValue::get).filter(|json| *json != "null");
        match (documents.next(), documents.next()) {
            (first, None) => Contract::from_json(first.unwrap_or("{}")).map(Self),
            _ => Err("has several documents; put all settings in one".into()),
        }
    }
}

/// Each rule's name and meaning.
pub fn rules() -> impl Iterator<Item = (&'static str, &'static str)> {
    Rule::ALL.iter().map(|rule| (rule.word(), rule.meaning()))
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
