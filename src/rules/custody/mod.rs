//! Where a key is, and who can get it.

pub mod key_away;
pub mod key_mounted;
pub mod key_reach;
mod limits;
pub mod stale_pin;
