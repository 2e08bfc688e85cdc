//! Where a key is, and who can get it.

pub mod committed_key;
pub mod key_away;
pub mod key_mounted;
pub mod key_reach;
pub mod key_reused;
mod limits;
