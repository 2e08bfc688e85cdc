//! Each command returns one typed answer, which text, JSON and the page all draw.

pub mod check;
pub mod explain;
mod extract;
pub mod impact;
pub mod init;
pub mod inventory;
pub mod who_can;
