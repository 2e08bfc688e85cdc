//! `inventory`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use pki_contract_offline::commands::inventory::{self, Exposure, Holding};
use pki_contract_offline::index::Index;
use pki_contract_offline::printable;

use crate::args::{Clock, Input, Settings};
use crate::console::Console;
use crate::fold::{Folded, fold};
use crate::output::{count, write_json};

/// Rows of the table.
const ROOM: usize = 100;
const DAY: i64 = 86_400;
const COLUMNS: [&str; 10] =
    ["NAMESPACE", "NAME", "KIND", "ROLE", "OWNER", "SIGNER", "EXPIRES", "EXPOSED", "RENEWED-BY", "NOTE"];

/// List keys and certificates, soonest expiry first, with who signed and who renews them
#[derive(Args)]
#[command(after_help = "Examples:
  pki-contract inventory --cluster --expires-within 30d
  pki-contract inventory --cluster --output prometheus > pki.prom")]
pub struct Inventory {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    clock: Clock,
    /// List only what has expired or will within this time, such as 30d or 12h
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    expires_within: Option<i64>,
    /// Give every object a row of its own, however many there are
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
    Mermaid,
    Prometheus,
}

fn seconds(text: &str) -> Result<i64, &'static str> {
    let in_unit = |(unit, seconds): (char, i64)| {
        Some(i64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds)
    };
    let units = [('h', 3600), ('d', DAY), ('w', 7 * DAY)];
    units
        .into_iter()
        .find_map(in_unit)
        .ok_or("write a number of hours, days or weeks, such as 12h, 30d or 2w")
}

impl Inventory {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let (policy, manifests) = (self.settings.policy(console)?, self.input.read(console)?);
        let index = Index::new(&policy, &manifests);
        crate::gaps::report_gaps(console, &index);
        let now = self.clock.time();
        let until = self.expires_within.map(|seconds| now + seconds);
        let all = inventory::Inventory::new(&index);
        let chosen = |all: inventory::Inventory| match until {
            Some(until) => all.expiring_by(until),
            None => all,
        };
        match self.output {
            Format::Text => {
                let holdings = chosen(all).by_expiry().holdings;
                match (holdings.is_empty(), until) {
                    (true, None) => writeln!(console, "Nothing to list: no keys or certificates."),
                    (true, Some(_)) => {
                        writeln!(console, "No certificate in the input expires within that time.")
                    }
                    (false, _) => table(console, &holdings, now, if self.all { usize::MAX } else { ROOM }),
                }
            }
            Format::Json => write_json(console, &chosen(all).by_expiry()),
            Format::Mermaid => write!(console, "{}", chosen(all).mermaid()),
            Format::Prometheus => write!(console, "{}", all.prometheus(until)),
        }
    }
}

fn table(console: &mut Console, holdings: &[Holding], now: i64, room: usize) -> io::Result<()> {
    let groups = fold(holdings.iter().collect(), room, |holding| {
        let Holding { place, role, exposure, renewed_by, issuer, is_extra, .. } = holding;
        (&place.kind, &place.name, role, exposure, renewed_by, issuer, is_extra, urgency(holding, now))
    });
    // A key that others can get is worth a row, however late its certificate expires.
    let (soonest, later) = groups.split_at(room.min(groups.len()));
    let shown = soonest.iter().chain(later.iter().filter(|group| is_alarming(group.first)).take(room / 2));
    let mut rows = vec![COLUMNS.map(String::from)];
    rows.extend(shown.map(|group| cells(group, now)));

    let widths: [usize; COLUMNS.len()] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(console, "{}", line.trim_end())?;
    }
    let left_out = holdings.len() + 1 - rows.len();
    if left_out > 0 {
        let rows = count(left_out, "row");
        writeln!(
            console,
            "\n{rows} folded into an earlier one of the same name, or left off the end; --all shows them."
        )?;
    }
    console.flush()?;
    for (exposure, meaning) in [
        (Exposure::Reachable, "someone who should not can get the key; `who-can` says who"),
        (Exposure::Unknown, "the input has no bindings that would say who can get the key"),
    ] {
        if holdings.iter().any(|holding| holding.exposure == exposure) {
            console.note(format_args!("EXPOSED {}: {meaning}", exposure.word()));
        }
    }
    Ok(())
}

fn is_alarming(holding: &Holding) -> bool {
    match holding.exposure {
        Exposure::Inline | Exposure::Reachable | Exposure::Copied => true,
        Exposure::Yes => holding.has_key,
        Exposure::Unknown | Exposure::Unguarded | Exposure::No => false,
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Urgency {
    Expired,
    WithinAMonth,
    Later,
}

fn urgency(holding: &Holding, now: i64) -> Urgency {
    match holding.not_after {
        Some(end) if end < now => Urgency::Expired,
        Some(end) if end <= now + 30 * DAY => Urgency::WithinAMonth,
        _ => Urgency::Later,
    }
}

fn cells(Folded { first: holding, more }: &Folded<&Holding>, now: i64) -> [String; COLUMNS.len()] {
    let mut notes = Vec::new();
    match urgency(holding, now) {
        Urgency::Expired => notes.push("expired".to_owned()),
        Urgency::WithinAMonth => {
            let days = holding.not_after.map_or(0, |end| (end - now) / DAY);
            notes.push(format!("{} left", count(days as usize, "day")));
        }
        Urgency::Later => {}
    }
    if holding.is_extra {
        notes.push(format!("\"{}\" in {}", holding.subject, holding.field));
    }
    if *more > 0 {
        notes.push(format!("and {more} more of this name"));
    }
    let Holding { place, role, owner, signer, expires, exposure, renewed_by, .. } = holding;
    let note = notes.join("; ");
    let cells = [
        &*place.namespace,
        &place.name,
        &place.kind,
        role,
        owner,
        signer,
        expires,
        exposure.word(),
        renewed_by,
        &note,
    ];
    cells.map(|cell| {
        if cell.is_empty() { "-".into() } else { printable(&cell.chars().take(253).collect::<String>()) }
    })
}
