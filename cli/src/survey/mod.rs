//! The commands that describe a cluster's PKI as a whole.

mod inventory;

use std::io;

use clap::Subcommand;

use crate::console::Console;

#[derive(Subcommand)]
pub enum Command {
    Inventory(inventory::Inventory),
}

impl Command {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        match self {
            Self::Inventory(command) => command.run(console),
        }
    }
}
