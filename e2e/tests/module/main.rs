//! The built module. The rules themselves are tested natively, in `tests/rules`.

mod host_calls;
mod limits;
mod parity;

mod prelude {
    pub use pki_contract_e2e::containers::*;
    pub use pki_contract_e2e::objects::*;
    pub use pki_contract_e2e::pki::*;
    pub use pki_contract_e2e::write::*;
    pub use serde_json::{Value, json};
}
