//! The built module, through the crates that Kubewarden uses.

mod anchors;
mod certificates;
mod entries;
mod examples;
mod grants;
mod keys;
mod labels;
mod lifecycle;
mod limits;
mod presets;
mod settings;
mod tls;
mod write;

mod prelude {
    pub use pki_contract_e2e::containers::*;
    pub use pki_contract_e2e::objects::*;
    pub use pki_contract_e2e::pki::*;
    pub use serde_json::{Value, json};

    pub use crate::write::*;
}
