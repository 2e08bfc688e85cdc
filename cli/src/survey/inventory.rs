//! `inventory`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use pki_contract_offline::{Holding, mermaid, printable};

use crate::args::{Input, Settings};
use crate::console::Console;
use crate::output::{full_name, location, write_json};

/// List CAs, leaves and anchors with owner, signer, expiry and exposure
#[derive(Args)]
pub struct Inventory {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Mermaid,
}

impl Inventory {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let (policy, manifests) = (self.settings.policy()?, self.input.read(console)?);
        let (holdings, malformed) = policy.inventory(&manifests);
        for place in malformed {
            let (location, kind) = (location(&place.file, place.line), &place.kind);
            console.error(format_args!(
                "{location}: has a malformed {kind}, which is not listed; `check` says why"
            ));
        }
        match self.output {
            Format::Text => table(console, &holdings),
            Format::Json => write_json(console, &serde_json::json!({"inventory": holdings})),
            Format::Mermaid => write!(console, "{}", mermaid(&holdings)),
        }
    }
}

fn table(out: &mut impl Write, holdings: &[Holding]) -> io::Result<()> {
    if holdings.is_empty() {
        return writeln!(out, "Nothing to list: no keys or certificates.");
    }
    let header =
        ["NAMESPACE", "NAME", "KIND", "ROLE", "OWNER", "SIGNER", "EXPIRES", "EXPOSED"].map(String::from);
    let rows = holdings.iter().map(|holding| {
        let signer = holding
            .signed_by
            .and_then(|at| holdings.get(at))
            .map_or(holding.signer.clone(), |ca| full_name(&ca.place));
        let Holding { place, role, owner, expires, exposed, .. } = holding;
        let cells = [
            &*place.namespace,
            &place.name,
            &place.kind,
            role,
            owner,
            &signer,
            expires,
            if *exposed { "yes" } else { "no" },
        ];
        cells.map(|cell| {
            if cell.is_empty() { "-".into() } else { printable(&cell.chars().take(253).collect::<String>()) }
        })
    });
    let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
    let widths: [usize; 8] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", line.trim_end())
    })
}
