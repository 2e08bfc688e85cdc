//! Pieces of output that several commands share.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::Style;
use indicatif::ProgressBar;
pub use pki_contract_offline::count;
use pki_contract_offline::{Place, printable};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();

/// `FILE:LINE`, or the file alone where there is no line.
pub fn location(file: &str, line: usize) -> String {
    if line == 0 { file.to_owned() } else { format!("{file}:{line}") }
}

pub fn heading(out: &mut impl Write, place: &Place) -> io::Result<()> {
    let (name, location) = (printable(&place.full_name()), printable(&location(&place.file, place.line)));
    writeln!(out, "{BOLD}{} {name}{BOLD:#} ({location})", place.kind)
}

/// Shows on standard error, if that is a terminal.
pub fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner();
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

/// Streams the value as indented JSON.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut ascii = io::BufWriter::new(AsciiJson(out));
    serde_json::to_writer_pretty(&mut ascii, value)?;
    writeln!(ascii)?;
    ascii.flush()
}

/// Escapes all but ASCII, since JSON lets through some characters that a terminal acts on. Each
/// write must be whole characters, as serde_json's are.
struct AsciiJson<W>(W);

impl<W: Write> Write for AsciiJson<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut escaped = Vec::with_capacity(bytes.len());
        for unit in String::from_utf8_lossy(bytes).encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ ..0x7f) => escaped.push(byte),
                _ => write!(escaped, "\\u{unit:04x}")?,
            }
        }
        self.0.write_all(&escaped)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
