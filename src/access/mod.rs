//! Which permission opens which way to a key. `table.rs` says so once, for the rules at admission and
//! for the offline search.

mod permission;
mod powers;
mod table;
mod way;

pub use permission::{Objects, Permission};
pub use powers::{Opened, Powers, Secrets};
pub use table::{CLIENT_CERTIFICATE, CLIENT_SIGNERS, Extent, GRANTS, Grant, Granted, Power, TABLE};
pub use way::Way;
