//! The inventory's three tables.

use std::io::{self, Write};

use pki_contract_offline::Place;
use pki_contract_offline::commands::inventory::{Content, Exposure, Holding, Signature};

use super::DAY;
use crate::console::Console;
use crate::output::count;
use crate::table::{self, shortened};

/// The rows that expire first, and of the others those with a key that matters.
const SOONEST_SHOWN: usize = 80;
const LATER_SHOWN: usize = 30;
/// A subject and a signer get this part of the width each, so that the home, which is typed into other
/// commands, seldom has to wrap.
const NAME_SHARE: usize = 6;
const SHORTEST_NAME: usize = 16;

pub fn certificates(out: &mut impl Write, rows: &[Holding], now: i64, shows_all: bool) -> io::Result<()> {
    let (soonest, later) = rows.split_at(if shows_all { rows.len() } else { rows.len().min(SOONEST_SHOWN) });
    let mut shown: Vec<_> = later.iter().filter(|row| row.is_ca || row.is_alarming()).collect();
    shown.sort_by_key(|row| (!row.is_alarming(), row.exposure == Exposure::Unguarded));
    shown.truncate(LATER_SHOWN);
    shown.sort_by_key(|row| row.not_after.unwrap_or(i64::MAX));
    let left_out = later.len() - shown.len();

    let most = (usize::from(table::width()) / NAME_SHARE).max(SHORTEST_NAME);
    let cells = |row: &Holding| {
        let signer = if row.signature == Signature::Itself { "itself" } else { &row.signer };
        vec![
            shortened(&title(row), most),
            home(&row.place),
            row.holders.len().to_string(),
            shortened(signer, most),
            expiry(row, now),
            row.renewed_by.clone(),
            row.exposure.word().into(),
        ]
    };
    let head = ["SUBJECT", "HOME", "HOLDERS", "SIGNER", "EXPIRES", "RENEWED-BY", "EXPOSED"];
    table::fitted(out, &head, soonest.iter().chain(shown).map(cells))?;
    if left_out > 0 {
        writeln!(
            out,
            "\nAnd {}. --distinct lists them all, and --cas the CAs.",
            count(left_out, "more row")
        )?;
    }
    Ok(())
}

pub fn cas(out: &mut impl Write, rows: &[Holding], now: i64) -> io::Result<()> {
    let cells = |row: &Holding| {
        let (key, subjects) = match (row.key_home(), row.subjects) {
            (None, _) => ("not in the input".into(), String::new()),
            (Some(place), None) => (home(place), "unknown".into()),
            (Some(place), Some(subjects)) => (home(place), subjects.to_string()),
        };
        let key =
            if row.content == Content::Request { format!("asked for by {}", home(&row.place)) } else { key };
        vec![title(row), key, expiry(row, now), row.renewed_by.clone(), subjects, row.exposure.word().into()]
    };
    table::fitted(out, &["CA", "KEY", "EXPIRES", "RENEWED-BY", "CAN-GET", "EXPOSED"], rows.iter().map(cells))
}

pub fn objects(out: &mut impl Write, rows: &[Holding], now: i64) -> io::Result<()> {
    let cells = |row: &Holding| {
        let Holding { place, role, owner, signer, expires, exposure, renewed_by, .. } = row;
        let extra = row.is_extra.then(|| format!("\"{}\" in {}", row.title, row.field));
        let note = urgency(row, now).into_iter().chain(extra).collect::<Vec<_>>().join("; ");
        let Place { namespace, name, kind, .. } = place;
        let cells: [&str; 10] =
            [namespace, name, kind, role, owner, signer, expires, exposure.word(), renewed_by, &note];
        Vec::from(cells.map(String::from))
    };
    let head =
        ["NAMESPACE", "NAME", "KIND", "ROLE", "OWNER", "SIGNER", "EXPIRES", "EXPOSED", "RENEWED-BY", "NOTE"];
    table::unwrapped(out, &head, rows.iter().map(cells))
}

pub fn explain_exposures(console: &mut Console, rows: &[Holding]) -> io::Result<()> {
    console.flush()?;
    for (exposure, meaning) in [
        (Exposure::Reachable, "someone who should not can get the key; `who-can` says who"),
        (Exposure::Unknown, "the input has no bindings that would say who can get the key"),
    ] {
        if rows.iter().any(|row| row.exposure == exposure) {
            console.note(format_args!("EXPOSED {}: {meaning}", exposure.word()));
        }
    }
    Ok(())
}

fn title(row: &Holding) -> String {
    match row.content {
        Content::Key => "(a key alone)".into(),
        _ if row.title.is_empty() => "(no name)".into(),
        _ => row.title.clone(),
    }
}

/// Most homes are Secrets, so only the others say their kind.
fn home(place: &Place) -> String {
    if place.kind == "Secret" { place.full_name() } else { format!("{} {}", place.kind, place.full_name()) }
}

fn expiry(row: &Holding, now: i64) -> String {
    match urgency(row, now) {
        _ if row.content == Content::Request => "not issued".into(),
        Some(urgency) => format!("{} ({urgency})", row.expires),
        None => row.expires.clone(),
    }
}

fn urgency(row: &Holding, now: i64) -> Option<String> {
    match usize::try_from((row.not_after? - now).div_euclid(DAY)) {
        Err(_) => Some("expired".into()),
        Ok(days @ ..=30) => Some(format!("{} left", count(days, "day"))),
        Ok(_) => None,
    }
}
