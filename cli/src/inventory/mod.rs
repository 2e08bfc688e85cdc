//! `inventory`.

mod text;

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use pki_contract_offline::commands::inventory;
use pki_contract_offline::index::Index;
use pki_contract_offline::reach::Reach;

use crate::args::{Clock, Input, Settings};
use crate::console::Console;
use crate::output::write_json;

const DAY: i64 = 86_400;

/// List keys and certificates, soonest expiry first, with who signed and who renews them
#[derive(Args)]
#[command(after_help = "Examples:
  pki-contract inventory --cluster --cas
  pki-contract inventory --cluster --expires-within 30d
  pki-contract inventory --cluster --distinct --output prometheus > pki.prom")]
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
    /// List the CAs, with where each key lies and how many can get it
    #[arg(long)]
    cas: bool,
    /// Give each certificate one row in JSON and metrics too, and leave no row out of the table
    #[arg(long, conflicts_with = "all")]
    distinct: bool,
    /// Give every object a row of its own, however many there are
    #[arg(long)]
    all: bool,
    /// How to print the list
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
        let reach = Reach::new(&index);
        let is_for_people = matches!(self.output, Format::Text | Format::Mermaid);
        let mut answer = if !self.all && (self.distinct || self.cas || is_for_people) {
            inventory::Inventory::distinct(&index, &reach)
        } else {
            inventory::Inventory::by_object(&index, &reach)
        };
        if self.cas {
            answer = answer.only_cas();
        }
        let now = self.clock.time();
        let until = self.expires_within.map(|seconds| now + seconds);
        let chosen = |answer: inventory::Inventory| match until {
            Some(until) => answer.expiring_by(until),
            None => answer,
        };
        match self.output {
            Format::Text => self.write_text(console, &chosen(answer).by_expiry().holdings, now),
            Format::Json => write_json(console, &chosen(answer).by_expiry()),
            Format::Mermaid => write!(console, "{}", chosen(answer).mermaid()),
            Format::Prometheus => write!(console, "{}", answer.prometheus(until)),
        }
    }

    fn write_text(&self, console: &mut Console, rows: &[inventory::Holding], now: i64) -> io::Result<()> {
        let what = if self.cas { "CA" } else { "certificate" };
        match (rows.is_empty(), self.expires_within) {
            (true, Some(_)) => writeln!(console, "No {what} in the input expires within that time."),
            (true, None) if self.cas => writeln!(console, "Nothing to list: no CAs."),
            (true, None) => writeln!(console, "Nothing to list: no keys or certificates."),
            _ if self.all => text::objects(console, rows, now),
            _ if self.cas => text::cas(console, rows, now),
            _ => text::certificates(console, rows, now, self.distinct),
        }?;
        text::explain_exposures(console, rows)
    }
}
