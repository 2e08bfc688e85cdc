//! `contract`.

use std::io::{self, Write};

use clap::Args;
use pki_contract_offline::commands::explain::{ContractRow, ContractTable, CustodyRow};
use pki_contract_offline::printable;

use crate::args::Settings;
use crate::console::Console;
use crate::output::BOLD;

/// Print the effective ownership table, and the keys under guard
#[derive(Args)]
#[command(after_help = "Example:\n  pki-contract contract --settings contract.yaml")]
pub struct Contract {
    #[command(flatten)]
    settings: Settings,
}

impl Contract {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let ContractTable { entries, custody } = self.settings.policy(console)?.contract();
        table(console, &entries)?;
        for CustodyRow { source, name, terms } in custody {
            writeln!(console, "{BOLD}{}{BOLD:#} ({source}): a key under guard", printable(&name))?;
            for term in terms {
                writeln!(console, "  {}", printable(&term))?;
            }
        }
        Ok(())
    }
}

fn table(out: &mut impl Write, rows: &[ContractRow]) -> io::Result<()> {
    if rows.is_empty() {
        return writeln!(out, "The contract lists no engines.");
    }
    for entries in rows.chunk_by(|a, b| (&a.source, &a.engine) == (&b.source, &b.engine)) {
        let ContractRow { source, engine, owner, tier, minted_by, warn_only, .. } = &entries[0];
        let trial = if *warn_only { ", only warns" } else { "" };
        writeln!(
            out,
            "{BOLD}{}{BOLD:#} ({source}): owner {owner}, tier {tier}, minted by {minted_by}{trial}",
            printable(engine)
        )?;
        for ContractRow { role, matches, terms, .. } in entries {
            writeln!(out, "  {role:12}  {}", printable(matches))?;
            if !terms.is_empty() {
                writeln!(out, "  {:12}    {}", "", printable(terms))?;
            }
        }
    }
    Ok(())
}
