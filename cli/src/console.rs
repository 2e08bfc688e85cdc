//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};

/// The exit status. A worse one replaces a better one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    Denied = 1,
    Unusable = 2,
}

/// Writing to it writes to standard output. Styles are dropped unless that is a terminal.
pub struct Console {
    out: AutoStream<Box<dyn Write>>,
    status: Status,
}

impl Console {
    pub fn new() -> Self {
        let choice = AutoStream::choice(&io::stdout());
        let buffered: Box<dyn Write> = Box::new(BufWriter::new(io::stdout().lock()));
        Self { out: AutoStream::new(buffered, choice), status: Status::Clean }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Call it before writing the output, so that a closed pipe cannot hide a denial.
    pub fn fail(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Says on standard error that something is unusable, and makes the exit status 2.
    pub fn error(&mut self, message: impl Display) {
        self.fail(Status::Unusable);
        self.remark("error", AnsiColor::Red.on_default().bold(), message);
    }

    pub fn note(&self, message: impl Display) {
        self.remark("note", Style::new().bold(), message);
    }

    /// One line on standard error, made safe for a terminal.
    pub fn remark(&self, label: &str, style: Style, message: impl Display) {
        let message = pki_contract_offline::printable(&message.to_string());
        // With standard error closed there is nobody left to tell, and the exit status still speaks.
        let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.out.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
