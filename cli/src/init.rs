//! `init`.

use std::io::{self, Write};

use clap::Args;
use pki_contract_offline::commands::init::Draft;

use crate::args::Input;
use crate::console::Console;

/// Print commented settings for this cluster
#[derive(Args)]
#[command(after_help = "Example:
  pki-contract init --cluster > contract.yaml
  pki-contract check --cluster --settings contract.yaml")]
pub struct Init {
    #[command(flatten)]
    input: Input,
}

impl Init {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let manifests = self.input.read(console)?;
        let draft = Draft::of(&manifests).map_err(io::Error::other)?;
        write!(console, "{draft}")
    }
}
