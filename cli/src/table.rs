//! Tables for a terminal.

use std::io::{self, Write};

use comfy_table::presets::NOTHING;
use comfy_table::{Cell, ContentArrangement, Table};
use pki_contract_offline::printable;

/// For output that does not go to a terminal.
const USUAL_WIDTH: u16 = 140;
/// The longest name in Kubernetes. Other text from an object can be of any length.
const LONGEST_CELL: usize = 253;
const GAP: u16 = 2;

/// The columns that text should fit in.
pub fn width() -> u16 {
    ::console::Term::stdout().size_checked().map_or(USUAL_WIDTH, |(_, columns)| columns)
}

/// Wraps cells to fit [`width`].
pub fn fitted(
    out: &mut impl Write,
    head: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut table = filled(head, rows);
    // A column of `NAMESPACE/NAME` wraps at the slash, so that a name stays in one piece.
    for at in 0..head.len() {
        let cells = table.column_cells_iter(at).flatten().map(Cell::content);
        let names = cells.filter(|text| text.contains('/') && !text.contains(' ')).count();
        if names * 2 > table.row_count()
            && let Some(column) = table.column_mut(at)
        {
            column.set_delimiter('/');
        }
    }
    table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width());
    write(out, &table)
}

/// One line for each row, however wide.
pub fn unwrapped(
    out: &mut impl Write,
    head: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    write(out, &filled(head, rows))
}

/// Printable text of at most this many characters, with its middle left out if it is longer.
pub fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    if characters.len() <= most {
        return String::from_iter(characters);
    }
    let kept = most.saturating_sub("...".len());
    let (start, end) = (&characters[..kept - kept / 2], &characters[characters.len() - kept / 2..]);
    format!("{}...{}", String::from_iter(start), String::from_iter(end))
}

fn filled(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Table {
    let cell = |text: String| if text.is_empty() { "-".into() } else { shortened(&text, LONGEST_CELL) };
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(head.to_vec());
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(cell).collect::<Vec<_>>()));
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if at == 0 { 0 } else { GAP }, 0));
    }
    table
}

fn write(out: &mut impl Write, table: &Table) -> io::Result<()> {
    table.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}
