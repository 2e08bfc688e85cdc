//! The answer for a terminal.

use std::io::{self, Write};

use pki_contract_offline::commands::who_can::{Known, Row, Standing};
use pki_contract_offline::printable;
use pki_contract_offline::reach::NotFollowed;

use super::shown::{Section, Shown, full_name};
use crate::output::{BOLD, count};

/// A longer subject pushes its own row out, not all the others.
const WIDEST_SUBJECT: usize = 50;
/// Where a chain goes on, if the first line has no room for it.
const CHAIN_INDENT: usize = 8;
const WRITERS_SHOWN: usize = 3;

pub fn write(out: &mut impl Write, shown: &Shown) -> io::Result<()> {
    if shown.sections.is_empty() {
        writeln!(out, "The input has no CA key and no guarded Secret. Name any Secret with --secret.\n")?;
    }
    for section in &shown.sections {
        write_section(out, section, shown)?;
    }
    for (lead, keys) in [
        ("More guarded keys, which --secret or --all shows:", &shown.more_guarded),
        ("Guarded keys to which nobody else adds a way:", &shown.quiet_guarded),
    ] {
        if !keys.is_empty() {
            wrap(out, lead, keys.iter().map(|key| full_name(key)), ",", 2)?;
        }
    }
    if shown.more_others > 0 {
        writeln!(
            out,
            "And {}. Pick one with --secret, or pass --all.",
            count(shown.more_others, "more unguarded CA key")
        )?;
    }
    if !shown.answer.not_followed.is_empty() {
        writeln!(out, "Not followed, though whoever may write their objects may have their rights:")?;
    }
    for NotFollowed { name, subjects, .. } in &shown.answer.not_followed {
        let limit = if shown.subjects == usize::MAX { usize::MAX } else { WRITERS_SHOWN };
        let mut names: Vec<_> =
            subjects.iter().take(limit).map(|subject| subject.as_str().to_owned()).collect();
        match subjects.len() - names.len() {
            0 if names.is_empty() => names.push("only trusted subjects".into()),
            0 => {}
            more => names.push(format!("{more} more")),
        }
        wrap(out, &format!("  {}:", printable(name)), names, ",", 4)?;
    }
    let mut notes = shown.answer.lacks.iter().map(String::as_str).collect::<Vec<_>>();
    if shown.sections.iter().any(|section| section.subjects.count(Standing::Outsider) > 0) {
        notes.insert(0, "`check` names the object that closes each way. If one is meant, add the subject to `readers` or `trusted`.");
    }
    notes.into_iter().try_for_each(|note| wrap(out, "", note.split(' ').map(String::from), "", 2))
}

fn write_section(out: &mut impl Write, section: &Section, shown: &Shown) -> io::Result<()> {
    let mut remarks = vec![match section.key {
        Some(key) => if key.guarded { "guarded" } else { "not guarded" }.to_owned(),
        None => "not repeated below".into(),
    }];
    remarks.extend(
        section
            .key
            .and_then(|key| key.copy_of.as_deref())
            .map(|original| format!("a copy of {}", printable(original))),
    );
    if section.subjects.trusted > 0 {
        remarks.push(count(section.subjects.trusted, "trusted subject"));
    }
    writeln!(out, "{BOLD}{}{BOLD:#} ({})", printable(&section.title()), remarks.join("; "))?;
    for pusher in section.pushed_by() {
        writeln!(out, "  Sent to a store by {}", printable(pusher))?;
    }
    if shown.answer.answer == Known::Unknown {
        writeln!(out, "  Who can get it is unknown.")?;
    } else if section.subjects.access.is_empty() && section.pushed_by().is_empty() {
        let other = if section.subjects.trusted > 0 { "other " } else { "" };
        writeln!(out, "  No {other}binding in the input adds a way.")?;
    }
    for (standing, rows) in section.subjects.groups() {
        writeln!(out, "  {}:", standing.heading())?;
        write_rows(out, rows.get(..shown.subjects).unwrap_or(rows))?;
        if rows.len() > shown.subjects {
            writeln!(out, "    and {} more; --all shows them", rows.len() - shown.subjects)?;
        }
    }
    writeln!(out)
}

fn write_rows(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let subject = |row: &Row| printable(row.first.subject.as_str());
    let subjects = rows.iter().map(|row| subject(row).len()).max().unwrap_or(0).min(WIDEST_SUBJECT);
    let ways = rows.iter().map(|row| row.first.way.word().len()).max().unwrap_or(0);
    for row in rows {
        let lead = format!("    {:subjects$}  {:ways$} ", subject(row), row.first.way.word());
        wrap(out, &lead, row.first.through.iter().cloned(), " >", CHAIN_INDENT)?;
    }
    Ok(())
}

/// Breaks lines only between items, so that a name can be copied whole. `mark` follows each but the last.
fn wrap(
    out: &mut impl Write,
    lead: &str,
    items: impl IntoIterator<Item = String>,
    mark: &str,
    indent: usize,
) -> io::Result<()> {
    let (width, mut line, mut items) =
        (usize::from(crate::table::width()), lead.to_owned(), items.into_iter().peekable());
    while let Some(item) = items.next() {
        let item = printable(&item) + if items.peek().is_some() { mark } else { "" };
        if line.is_empty() {
            line = item;
        } else if line.chars().count() + 1 + item.chars().count() > width {
            writeln!(out, "{}", line.trim_end())?;
            line = " ".repeat(indent) + &item;
        } else {
            line = line + " " + &item;
        }
    }
    writeln!(out, "{}", line.trim_end())
}
