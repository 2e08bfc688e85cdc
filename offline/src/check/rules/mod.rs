//! One file for each check. `registry.rs` lists them.

pub mod committed_key;
mod ending;
pub mod expired;
pub mod expiring;
pub mod frozen_mount;
pub mod idle_custody;
pub mod inline_key;
pub mod key_reach;
pub mod key_reused;
pub mod missing_reference;
pub mod name_claimed;
pub mod not_covered;
mod open_way;
pub mod outlives_issuer;
mod rivals;
pub mod route;
pub mod secret_conflict;
pub mod shim;
pub mod stale_certificate;
pub mod unplaced;
pub mod unread;
pub mod unsafe_rotation;
pub mod untrusted_certificate;
pub mod webhook_deadlock;
pub mod wrong_name;
