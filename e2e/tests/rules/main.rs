//! The rules, as tables of writes and outcomes. They run natively, through the module's JSON entry point.

mod addons;
mod anchors;
mod bindings;
mod certificates;
mod chains;
mod changes;
mod custody;
mod defaults;
mod entries;
mod examples;
mod grants;
mod keys;
mod labels;
mod lifecycle;
mod mounts;
mod presets;
mod replication;
mod requests;
mod rotations;
mod settings;
mod stored_settings;
mod tls;
mod trials;
mod volumes;

mod prelude {
    pub use pki_contract_e2e::containers::*;
    pub use pki_contract_e2e::objects::*;
    pub use pki_contract_e2e::pki::*;
    pub use pki_contract_e2e::write::*;
    pub use serde_json::{Value, json};
}
