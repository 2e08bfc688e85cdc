//! `check`.

mod against;
mod prometheus;
mod sarif;
mod text;

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use pki_contract_offline::commands::check::{Answer, Note, Options, StaleException, check};
use pki_contract_offline::report::{Baseline, Identity};

use crate::args::{self, Clock, Input, Repository, Settings};
use crate::console::{Console, Status};
use crate::files;
use crate::output::{count, write_json};
use crate::remarks::{self, first_few};

const EXAMPLES: &str = "\
Examples:
  pki-contract check --cluster --settings contract.yaml
  helm template shop ./chart | pki-contract check --namespace shop -
  helm template shop ./chart | pki-contract check --namespace shop --against-cluster -
  pki-contract check --repository --kustomize --exclude 'testdata/' .
  pki-contract check --output json . > known.json; pki-contract check --baseline known.json .";

/// Judge manifests or a cluster as the policy would, and by the rules that need several objects
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    repository: Repository,
    #[command(flatten)]
    against: against::Against,
    /// Leave out the findings in this earlier `--output json`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The mildest finding that makes the exit status 1
    #[arg(long, value_enum, value_name = "ACTION", default_value_t)]
    fail_on: FailOn,
    /// How to print the findings
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Print every finding as text, however many there are
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum FailOn {
    #[default]
    Deny,
    Warn,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Prometheus,
}

impl Check {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let policy = self.settings.policy(console)?;
        let baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let mut manifests = self.input.read_repository(console, &self.repository)?;
        let stored = self.against.read(console, &self.input, &manifests)?;
        if let Some(stored) = &stored {
            manifests.apply_to(stored);
        }

        let style =
            ProgressStyle::with_template("checking {wide_bar} {pos}/{len}").map_err(io::Error::other)?;
        let bar = ProgressBar::new(manifests.known() as u64).with_style(style);
        let (now, has_default_settings) = (self.clock.time(), self.settings.settings.is_none());
        let options = Options {
            now,
            has_default_settings,
            baseline,
            stored: stored.as_ref(),
            progress: &|| bar.inc(1),
        };
        let answer = check(&policy, &manifests, options);
        bar.finish_and_clear();

        if answer.summary.denials > 0 || self.fail_on == FailOn::Warn && answer.summary.warnings > 0 {
            console.fail(Status::Denied);
        }
        self.write_notes(&answer, console);
        match self.output {
            Format::Text => text::write(console, &answer, self.all),
            Format::Json => write_json(console, &answer),
            Format::Prometheus => prometheus::write(console, &answer, args::now()),
            Format::Sarif => {
                if let Some(note) = sarif::overflow(&answer) {
                    console.note(note);
                }
                sarif::write(console, &answer, &self.input.roots())
            }
        }
    }

    /// On standard error, so that they are seen with any format.
    fn write_notes(&self, answer: &Answer, console: &Console) {
        // The text has this one as its summary.
        let is_said = self.output == Format::Text || !answer.unreadable.is_empty();
        for note in answer.notes.iter().filter(|note| **note != Note::NothingToCheck || !is_said) {
            console.note(match note {
                Note::NamespaceAssumed => remarks::namespace_assumed(answer.index.manifests),
                Note::Misnamed => remarks::misnamed(answer.index.manifests),
                _ => note.to_string(),
            });
        }
        for StaleException { index, reason, has_expired } in &answer.stale_exceptions {
            let state = if *has_expired { "has expired" } else { "silences nothing in this input" };
            console.note(format_args!("exceptions[{index}] ({reason}) is stale: it {state}"));
        }
        if !answer.stale_baseline.is_empty() {
            let describe = |Identity { rule, kind, namespace, name, .. }: &Identity| {
                format!("[{rule}] {kind} {namespace}{}{name}", if namespace.is_empty() { "" } else { "/" })
            };
            let entries: Vec<_> = answer.stale_baseline.iter().map(describe).collect();
            console.note(format_args!(
                "the baseline has {}, no longer found: {}; write it again",
                count(entries.len(), "stale finding"),
                first_few(&entries)
            ));
        }
    }
}

fn read_baseline(path: &Path) -> io::Result<Baseline> {
    let bytes = files::read_file(path).map_err(|error| error.to_string());
    let baseline = bytes.and_then(|bytes| Ok(Baseline::new(&bytes)?));
    baseline.map_err(|problem| io::Error::other(format!("{}: {problem}", path.display())))
}
