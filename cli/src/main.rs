//! The command line: files in, the core's answers out.

mod args;
mod check;
mod cluster;
mod console;
mod contract;
mod explain;
mod extract;
mod files;
mod fold;
mod gaps;
mod impact;
mod init;
mod inventory;
mod output;
mod remarks;
mod table;
mod who_can;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use console::Console;

/// Checks Secrets, Certificates and grants against a PKI contract before a cluster does.
#[derive(Parser)]
#[command(
    name = "pki-contract",
    version,
    after_help = "Exit status: 0 no denial, 1 a denial, 2 bad usage or unreadable input."
)]
enum Command {
    Check(check::Check),
    Init(init::Init),
    Inventory(inventory::Inventory),
    Impact(impact::Impact),
    WhoCan(who_can::WhoCan),
    Extract(extract::Extract),
    Contract(contract::Contract),
    Explain(explain::Explain),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(pki-contract completions bash)")]
    Completions {
        shell: Shell,
    },
}

fn run(command: Command, console: &mut Console) -> io::Result<()> {
    match command {
        Command::Check(command) => command.run(console),
        Command::Init(command) => command.run(console),
        Command::Inventory(command) => command.run(console),
        Command::Impact(command) => command.run(console),
        Command::WhoCan(command) => command.run(console),
        Command::Extract(command) => command.run(console),
        Command::Contract(command) => command.run(console),
        Command::Explain(command) => command.run(console),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it gets a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "pki-contract", &mut script);
            console.write_all(&script)
        }
    }?;
    console.flush()
}

fn main() -> ExitCode {
    let mut console = Console::new();
    // A reader that has seen enough, as `head` does, is no error.
    if let Err(error) = run(Command::parse(), &mut console)
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        console.error(error);
    }
    ExitCode::from(console.status() as u8)
}
