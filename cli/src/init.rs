//! `init`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use pki_contract_offline::commands::init::{Draft, Update};

use crate::args::Input;
use crate::console::Console;
use crate::files;

/// Print commented settings for this cluster
#[derive(Args)]
#[command(after_help = "Example:
  pki-contract init --cluster > contract.yaml
  pki-contract check --cluster --settings contract.yaml
  pki-contract init --cluster --update contract.yaml > new.yaml")]
pub struct Init {
    /// Print these settings with the pins, keys, issuers and presets that the cluster has gained
    #[arg(long, value_name = "FILE")]
    update: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Init {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let manifests = self.input.read(console)?;
        let Some(path) = self.update else {
            let draft = Draft::of(&manifests).map_err(io::Error::other)?;
            return write!(console, "{draft}");
        };
        let at_path = |error: String| io::Error::other(format!("{}: {error}", path.display()));
        let settings = files::read_file(&path).map_err(|error| at_path(error.to_string()))?;
        let Update { text, added } = Update::of(&settings, &manifests).map_err(at_path)?;
        for addition in added {
            console.note(format_args!("added {addition}"));
        }
        write!(console, "{text}")
    }
}
