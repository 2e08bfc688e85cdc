//! `check`.

mod report;

use std::io;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{Clock, Input, Settings};
use crate::console::{Console, Status};
use crate::output::write_json;

/// Judge manifests as the policy would
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    clock: Clock,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

impl Check {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let (policy, manifests) = (self.settings.policy()?, self.input.read(console)?);
        let style =
            ProgressStyle::with_template("checking {wide_bar} {pos}/{len}").map_err(io::Error::other)?;
        let bar = ProgressBar::new(manifests.known() as u64).with_style(style);
        let checked = policy.check(&manifests, self.clock.time(), &|| bar.inc(1));
        bar.finish_and_clear();
        if checked.iter().flat_map(|object| &object.findings).any(|finding| finding.action == "deny") {
            console.fail(Status::Denied);
        }
        let skipped = manifests.objects.len().saturating_sub(checked.len());
        if checked.is_empty() && !matches!(self.output, Format::Text) {
            console.note(report::nothing_to_check(skipped));
        }
        match self.output {
            Format::Text => report::text(console, &checked, skipped),
            Format::Json => write_json(console, &report::json(&checked)),
            Format::Sarif => write_json(console, &report::sarif(&checked, &manifests.unreadable)),
        }
    }
}
