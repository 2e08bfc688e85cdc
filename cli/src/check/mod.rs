//! `check`.

mod json;
mod sarif;
mod text;

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use pki_contract_offline::report::{Baseline, Finding, Identity, KeySearch, Report, StaleException};
use pki_contract_offline::{Checked, Manifests, Policy};

use crate::args::{Clock, Input, Settings};
use crate::console::{Console, Status};
use crate::files::{self, Visitor};
use crate::output::count;
use crate::remarks::first_few;

const EXAMPLES: &str = "\
Examples:
  pki-contract check --cluster --settings contract.yaml
  helm template shop ./chart | pki-contract check --namespace shop -
  pki-contract check --repository --fail-on warn --exclude 'testdata/' .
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
    /// Also search every file, manifest or not, for private keys
    #[arg(long, conflicts_with_all = ["cluster", "context"])]
    repository: bool,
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
}

/// All that the output formats tell.
struct Outcome {
    manifests: Manifests,
    report: Report,
    objects_checked: usize,
    /// Present with `--repository`.
    files_searched: Option<usize>,
    in_baseline: usize,
    stale_baseline: Vec<Identity>,
    stale_exceptions: Vec<StaleException>,
}

impl Outcome {
    fn objects_of_other_kinds(&self) -> usize {
        self.manifests.objects.len().saturating_sub(self.objects_checked)
    }

    fn nothing_to_check(&self) -> Option<String> {
        let skipped = count(self.objects_of_other_kinds(), "object");
        let sentence = format!(
            "Nothing to check: no Secret, Certificate or other kind that the contract knows ({skipped} skipped)."
        );
        (self.objects_checked == 0 && self.files_searched.is_none()).then_some(sentence)
    }
}

impl Check {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let policy = self.settings.policy(console)?;
        let outcome = self.judge(&policy, console)?;
        let fails = |finding: &Finding| finding.is_denial() || self.fail_on == FailOn::Warn;
        if outcome.report.findings.iter().any(fails) {
            console.fail(Status::Denied);
        }
        self.note_what_to_tidy(&policy, &outcome, console);
        match self.output {
            Format::Text => text::write(console, &outcome, self.all),
            Format::Json => json::write(console, &outcome),
            Format::Sarif => sarif::write(console, &outcome),
        }
    }

    fn judge(&self, policy: &Policy, console: &mut Console) -> io::Result<Outcome> {
        let mut baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let mut search = KeySearch::default();
        let visitor: Visitor = &mut |file, bytes| search.search(file, bytes);
        let mut manifests = self.input.read_visiting(console, self.repository.then_some(visitor))?;
        manifests.passed_over.append(&mut search.passed_over);

        let now = self.clock.time();
        let (checked, lacks_bindings) = check_with_progress(policy, &manifests, now)?;
        if lacks_bindings {
            console.note("the input has a guarded key and no bindings, so who can get the key is unknown");
        }
        let mut report = Report::new(&manifests, &checked);
        if self.repository {
            let path_of = |file: &str| {
                files::from_root(Path::new(file)).map_or(file.into(), |path| path.display().to_string())
            };
            report.add_committed_keys(policy, &manifests, &search, path_of, now);
        }
        Ok(Outcome {
            objects_checked: checked.len(),
            files_searched: self.repository.then_some(search.files),
            in_baseline: baseline.as_mut().map_or(0, |baseline| baseline.silence(&mut report)),
            stale_baseline: baseline.map(Baseline::into_stale).unwrap_or_default(),
            stale_exceptions: report.stale_exceptions(policy, now),
            manifests,
            report,
        })
    }

    /// On standard error, so that it is seen with any format.
    fn note_what_to_tidy(&self, policy: &Policy, outcome: &Outcome, console: &Console) {
        if let Some(sentence) = outcome.nothing_to_check() {
            if self.output != Format::Text && outcome.manifests.unreadable.is_empty() {
                console.note(sentence);
            }
        } else if self.settings.settings.is_none()
            && outcome.objects_checked > 0
            && policy.has_no_entry_for(&outcome.manifests)
        {
            console.note(
                "no entry of the default (Cozystack) contract matched anything, so few rules applied; \
                 write a contract for this input with `pki-contract init`, and pass it with --settings",
            );
        }
        for StaleException { index, reason, has_expired } in &outcome.stale_exceptions {
            let state = if *has_expired { "has expired" } else { "silences nothing in this input" };
            console.note(format_args!("exceptions[{index}] ({reason}) is stale: it {state}"));
        }
        if !outcome.stale_baseline.is_empty() {
            let describe = |Identity { rule, kind, namespace, name, .. }: &Identity| {
                format!("[{rule}] {kind} {namespace}{}{name}", if namespace.is_empty() { "" } else { "/" })
            };
            let entries: Vec<_> = outcome.stale_baseline.iter().map(describe).collect();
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

/// Also says whether a key is guarded while the input has no binding to tell who can get it.
fn check_with_progress(policy: &Policy, manifests: &Manifests, now: i64) -> io::Result<(Vec<Checked>, bool)> {
    let style = ProgressStyle::with_template("checking {wide_bar} {pos}/{len}").map_err(io::Error::other)?;
    let bar = ProgressBar::new(manifests.known() as u64).with_style(style);
    let (checked, index) = policy.check(manifests, now, &|| bar.inc(1));
    bar.finish_and_clear();
    Ok((checked, index.lacks_bindings()))
}
