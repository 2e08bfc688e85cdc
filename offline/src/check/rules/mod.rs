//! One file for each check. `registry.rs` lists them.

pub mod committed_key;
pub mod inline_key;
pub mod key_reach;
pub mod key_reused;
pub mod name_claimed;
mod rivals;
pub mod secret_conflict;
pub mod shim;
pub mod unplaced;
pub mod unread;
