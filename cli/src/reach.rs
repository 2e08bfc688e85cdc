//! `who-can`.

use std::io;

use clap::Subcommand;

use crate::console::Console;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _console: &mut Console) -> io::Result<()> {
        match self {}
    }
}
