//! `explain`.

use std::io::{self, Write};

use clap::Args;
use pki_contract_offline::printable;

use crate::args::{Input, Settings};
use crate::console::Console;
use crate::output::heading;

/// Say which entry each object matches, and why it is or is not exposed
#[derive(Args)]
#[command(after_help = "Example:\n  kubectl get secret db-ca -n team-a -o yaml | pki-contract explain -")]
pub struct Explain {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Explain {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let explanations = self.settings.policy(console)?.explain(&self.input.read(console)?);
        if explanations.is_empty() {
            return writeln!(console, "Nothing to explain: no Secret or Certificate.");
        }
        for explanation in explanations {
            heading(console, &explanation.place)?;
            for line in explanation.lines {
                writeln!(console, "  {}", printable(&line))?;
            }
        }
        Ok(())
    }
}
