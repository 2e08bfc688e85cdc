//! The command line: files in, the core's answers out.

mod input;
mod report;
mod tables;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use pki_contract_offline::{Manifests, Policy, is_subdomain, mermaid, printable};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

const DENIED: u8 = 1;
const UNUSABLE: u8 = 2;

/// Checks Secrets, Certificates and grants against a PKI contract before a cluster does.
#[derive(Parser)]
#[command(
    name = "pki-contract",
    version,
    after_help = "Exit status: 0 no denial, 1 a denial, 2 bad usage or unreadable input."
)]
enum Command {
    /// Judge manifests as the policy would
    Check {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        input: Input,
        /// Judge as of this day (YYYY-MM-DD, UTC) or RFC 3339 time
        #[arg(long, value_name = "DATE", value_parser = unix_time)]
        at: Option<i64>,
        #[arg(short, long, value_enum, default_value_t)]
        output: Findings,
    },
    /// List CAs, leaves and anchors with owner, signer, expiry and exposure
    Inventory {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        input: Input,
        #[arg(short, long, value_enum, default_value_t)]
        output: Listing,
    },
    /// Turn a key-bearing CA Secret into the key-free RELEASE.tenant-ca
    Extract {
        /// The release whose CA it is, such as postgres-demo
        #[arg(long, value_parser = object_name)]
        release: String,
        /// The data key that holds the CA certificate
        #[arg(long, default_value = "ca.crt")]
        key: String,
        /// A file with one Secret, or - for standard input
        path: PathBuf,
    },
    /// Print the effective ownership table
    Contract {
        #[command(flatten)]
        settings: Settings,
    },
    /// Say which entry each object matches, and why it is or is not exposed
    Explain {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        input: Input,
    },
}

#[derive(Args)]
struct Settings {
    /// The policy's settings, in YAML or JSON [default: the Cozystack contract]
    #[arg(short, long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

#[derive(Args)]
struct Input {
    /// The namespace of objects that name none [default: default]
    #[arg(short, long, value_name = "NS", value_parser = object_name)]
    namespace: Option<String>,
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Findings {
    #[default]
    Text,
    Json,
    Sarif,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Listing {
    #[default]
    Text,
    Json,
    Mermaid,
}

fn unix_time(text: &str) -> Result<i64, &'static str> {
    let time = OffsetDateTime::parse(text, &Rfc3339)
        .or_else(|_| OffsetDateTime::parse(&format!("{text}T00:00:00Z"), &Rfc3339));
    time.map(OffsetDateTime::unix_timestamp)
        .map_err(|_| "write YYYY-MM-DD, or a time such as 2027-03-31T12:00:00Z")
}

/// An empty or misspelt namespace would match no entry, and so pass everything.
fn object_name(text: &str) -> Result<String, &'static str> {
    is_subdomain(text).then(|| text.into()).ok_or("write a Kubernetes name: small letters, digits and dashes")
}

impl Settings {
    fn policy(&self) -> io::Result<Policy> {
        let Some(path) = &self.settings else { return Policy::new(b"").map_err(io::Error::other) };
        let policy =
            std::fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| Policy::new(&bytes));
        policy.map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
    }
}

impl Input {
    /// Sets the status if anything could not be read.
    fn read(&self, status: &mut u8) -> Manifests {
        let manifests = input::read(&self.paths, self.namespace.as_deref().unwrap_or("default"));
        let count = manifests.without_namespace();
        if count > 0 && self.namespace.is_none() {
            eprintln!(
                "note: {} taken to be in `default`; entries may hold only in other namespaces, so pass --namespace",
                report::count(count, "object")
            );
        }
        *status = if manifests.unreadable.is_empty() { *status } else { UNUSABLE };
        manifests
    }
}

/// The status is set before the output is written, so that a closed pipe cannot hide a denial.
fn run(command: Command, out: &mut impl Write, status: &mut u8) -> io::Result<()> {
    let now = OffsetDateTime::now_utc().unix_timestamp();
    match command {
        Command::Check { settings, input, at, output } => {
            let (policy, manifests) = (settings.policy()?, input.read(status));
            let style =
                ProgressStyle::with_template("checking {wide_bar} {pos}/{len}").map_err(io::Error::other)?;
            let bar = ProgressBar::new(manifests.known() as u64).with_style(style);
            let checked = policy.check(&manifests, at.unwrap_or(now), &|| bar.inc(1));
            bar.finish_and_clear();
            if checked.iter().flat_map(|object| &object.findings).any(|finding| finding.action == "deny") {
                *status = DENIED.max(*status);
            }
            let skipped = manifests.others + manifests.known() - checked.len();
            if checked.is_empty() && !matches!(output, Findings::Text) {
                eprintln!("{}", report::nothing_to_check(skipped));
            }
            match output {
                Findings::Text => report::text(out, &checked, skipped),
                Findings::Json => report::write_json(out, &report::json(&checked)),
                Findings::Sarif => report::write_json(out, &report::sarif(&checked, &manifests.unreadable)),
            }
        }
        Command::Inventory { settings, input, output } => {
            let (policy, manifests) = (settings.policy()?, input.read(status));
            let (holdings, malformed) = policy.inventory(&manifests);
            for place in malformed {
                let (file, line, kind) = (printable(&place.file), place.line, place.kind);
                eprintln!(
                    "error: {file}:{line}: has a malformed {kind}, which is not listed; `check` says why"
                );
                *status = UNUSABLE;
            }
            match output {
                Listing::Text => tables::inventory(out, &holdings),
                Listing::Json => report::write_json(out, &serde_json::json!({"inventory": holdings})),
                Listing::Mermaid => write!(out, "{}", mermaid(&holdings)),
            }
        }
        Command::Extract { release, key, path } => {
            let manifests = input::read(&[path], "default");
            if !manifests.unreadable.is_empty() {
                return Err(io::Error::other("nothing was extracted"));
            }
            match manifests.extract(&release, &key, now) {
                Ok(anchor) => write!(out, "{anchor}"),
                Err(refusal) => {
                    *status = DENIED;
                    writeln!(io::stderr(), "refused: {}", printable(&refusal))
                }
            }
        }
        Command::Contract { settings } => tables::contract(out, &settings.policy()?.contract()),
        Command::Explain { settings, input } => {
            report::explanations(out, &settings.policy()?.explain(&input.read(status)))
        }
    }
}

fn main() -> ExitCode {
    let choice = anstream::AutoStream::choice(&io::stdout());
    let buffered: Box<dyn Write> = Box::new(BufWriter::new(io::stdout().lock()));
    let (mut out, mut status) = (anstream::AutoStream::new(buffered, choice), 0);
    match run(Command::parse(), &mut out, &mut status).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: {}", printable(&error.to_string()));
            ExitCode::from(UNUSABLE)
        }
        _ => ExitCode::from(status),
    }
}
