//! The answer for a terminal.

use std::io::{self, Write};

use pki_contract_offline::printable;

use super::answer::{Answer, Category, Group, Section};
use crate::output::{BOLD, count};

/// A longer subject pushes its own row out, not all the others.
const WIDEST_SUBJECT: usize = 50;

pub fn write(out: &mut impl Write, answer: &Answer) -> io::Result<()> {
    if answer.sections.is_empty() {
        writeln!(out, "The input has no CA key and no guarded Secret. Name any Secret with --secret.\n")?;
    }
    for section in &answer.sections {
        write_section(out, section, answer.is_known)?;
    }
    let (guarded, others) = answer.left_out;
    let left_out = [(guarded, "more guarded key"), (others, "more unguarded CA key")];
    for (number, noun) in left_out.into_iter().filter(|(number, _)| *number > 0) {
        writeln!(out, "And {}. Pick one with --secret, or pass --all.", count(number, noun))?;
    }
    let mut groups = answer.sections.iter().flat_map(|section| &section.groups);
    if groups.any(|group| group.category == Category::Outsider) {
        writeln!(
            out,
            "To close a way, narrow the first binding in its chain. If it is meant, add the subject to `readers` or `trusted`."
        )?;
    }
    answer.lacks.iter().try_for_each(|lack| writeln!(out, "{}", printable(lack)))
}

fn write_section(out: &mut impl Write, section: &Section, is_known: bool) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#} ({})", printable(&section.title), section.remark)?;
    for pusher in &section.pushed_by {
        writeln!(out, "  Sent to a store by {}", printable(pusher))?;
    }
    if !is_known {
        writeln!(out, "  Who can get it is unknown.")?;
    } else if section.groups.is_empty() && section.pushed_by.is_empty() {
        writeln!(out, "  No binding in the input adds a way.")?;
    }
    for group in &section.groups {
        write_group(out, group)?;
    }
    writeln!(out)
}

fn write_group(out: &mut impl Write, group: &Group) -> io::Result<()> {
    let heading = match group.category {
        Category::Outsider => "Can get the key, and are neither readers nor trusted",
        Category::Holder => "Can get the key",
        Category::Reader => "Readers",
        Category::Trusted => "Trusted",
        Category::Requester => "Can get a signature, not the key",
    };
    writeln!(out, "  {heading}:")?;
    let cells: Vec<_> =
        group.rows.iter().map(|row| (printable(row.first.subject.as_str()), row.ways_in_words())).collect();
    let subjects = cells.iter().map(|(subject, _)| subject.len()).max().unwrap_or(0).min(WIDEST_SUBJECT);
    let ways = cells.iter().map(|(_, ways)| ways.len()).max().unwrap_or(0);
    for (row, (subject, words)) in group.rows.iter().zip(cells) {
        writeln!(
            out,
            "    {subject:subjects$}  {words:ways$}  {}",
            printable(&row.first.through.join(" > "))
        )?;
    }
    if group.more > 0 {
        writeln!(out, "    and {} more; --all shows them", group.more)?;
    }
    Ok(())
}
