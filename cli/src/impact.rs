//! `impact`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use pki_contract_offline::commands::impact;
use pki_contract_offline::index::Index;
use pki_contract_offline::{Place, is_subdomain, printable};

use crate::args::{Input, Settings};
use crate::console::Console;
use crate::fold::{Folded, fold};
use crate::output::{BOLD, write_json};

/// Lines under one heading.
const ROOM: usize = 15;

/// Show what a rotation of one CA touches
#[derive(Args)]
#[command(after_help = "Example:
  pki-contract impact cert-manager/corp-ca --cluster")]
pub struct Impact {
    /// The Secret with the CA's key, or an object that holds only its certificate
    #[arg(value_name = "NS/NAME", value_parser = namespace_and_name)]
    authority: (String, String),
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    /// Give every object a line of its own, however many there are
    #[arg(long)]
    all: bool,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

fn namespace_and_name(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('/') {
        Some((namespace, name)) if is_subdomain(namespace) && is_subdomain(name) => {
            Ok((namespace.into(), name.into()))
        }
        _ => Err("write NAMESPACE/NAME, such as cert-manager/corp-ca"),
    }
}

impl Impact {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let (policy, manifests) = (self.settings.policy(console)?, self.input.read(console)?);
        let index = Index::new(&policy, &manifests);
        crate::gaps::report_gaps(console, &index);
        let (namespace, name) = &self.authority;
        let impact = impact::Impact::of(&index, namespace, name).map_err(io::Error::other)?;
        for gap in &impact.gaps {
            console.note(gap);
        }
        match self.output {
            Format::Text => text(console, impact, if self.all { usize::MAX } else { ROOM }),
            Format::Json => write_json(console, &impact),
        }
    }
}

fn text(out: &mut impl Write, impact: impact::Impact, room: usize) -> io::Result<()> {
    let mut sections = vec![
        ("Holds its key: replace it there", impact.key),
        ("Hold a copy of its key: remove or replace them", impact.key_copies),
        ("Signed by it: issue them again", impact.signed),
        ("Signed by a CA below it: they need the new chain", impact.signed_below),
        ("Name it as their issuer, with a signature that could not be checked", impact.unverified),
        ("Sign with it", impact.issuers),
        ("Ask those issuers for certificates", impact.orders),
        ("Hold its certificate: add the new one first, and remove the old one last", impact.bundles),
        ("Mount it or one of these: restart them, unless they reload", impact.workloads),
    ];
    sections.retain(|(_, places)| !places.is_empty());
    if sections.is_empty() {
        return writeln!(out, "Nothing else in the input depends on it.");
    }
    let is_folded = sections.iter().any(|(_, places)| places.len() > room);
    for (at, (heading, places)) in sections.into_iter().enumerate() {
        let gap = if at == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{BOLD}{heading} ({}){BOLD:#}", places.len())?;
        list(out, places, room)?;
    }
    if is_folded {
        writeln!(out, "\nLong lists are folded; --all shows every object.")?;
    }
    Ok(())
}

fn list(out: &mut impl Write, places: Vec<&Place>, room: usize) -> io::Result<()> {
    let groups = fold(places, room, |place| (&place.kind, &place.name));
    for Folded { first, more } in groups.iter().take(room) {
        let more = if *more > 0 { format!(", and {more} more of that name") } else { String::new() };
        writeln!(out, "  {} {}{more}", printable(&first.kind), printable(&first.full_name()))?;
    }
    match groups.iter().skip(room).map(|group| 1 + group.more).sum::<usize>() {
        0 => Ok(()),
        left => writeln!(out, "  and {left} more"),
    }
}
