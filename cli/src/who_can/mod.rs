//! `who-can`.

mod mermaid;
mod shown;
mod text;

use std::io;

use clap::{Args, ValueEnum};
use pki_contract_offline::commands::who_can;
use pki_contract_offline::index::Index;
use pki_contract_offline::reach::Reach;

use crate::args::{Input, Settings, object_name};
use crate::console::Console;
use crate::output::write_json;
use shown::Shown;

/// Show who can get each CA's key or a signature from it, and through which objects
#[derive(Args)]
#[command(after_help = "Example:\n  pki-contract who-can --secret cert-manager/corp-ca --cluster")]
pub struct WhoCan {
    /// Only this Secret, which need not hold a CA
    #[arg(long, value_name = "NS/NAME", value_parser = secret_name)]
    secret: Option<(String, String)>,
    /// Show every key and subject, trusted ones too
    #[arg(long)]
    all: bool,
    /// In JSON, as in text: each subject once for a key, and those who get every key once in all
    #[arg(long)]
    distinct: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    /// The format of the answer
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Mermaid,
}

fn secret_name(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, name) = text.split_once('/').ok_or("write NAMESPACE/NAME")?;
    Ok((object_name(namespace)?, object_name(name)?))
}

impl WhoCan {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let (policy, manifests) = (self.settings.policy(console)?, self.input.read(console)?);
        let index = Index::new(&policy, &manifests);
        let reach = Reach::new(&index);
        let secret = self.secret.as_ref().map(|(namespace, name)| (&**namespace, &**name));
        let absent = secret
            .map(|(namespace, name)| format!("the input has no Secret {namespace}/{name}"))
            .unwrap_or_default();
        let question = who_can::WhoCan::new(&reach, secret)
            .map_err(|_| io::Error::other(format!("{absent}; `inventory` lists those with keys")))?;
        if question.is_for_any_secret {
            console.note(format_args!("{absent}, so the answer is for any Secret of that name"));
        }
        match self.output {
            Format::Text => text::write(console, &Shown::new(&question.distinct(self.all), self.all)),
            Format::Json if self.distinct => write_json(console, &question.distinct(self.all)),
            Format::Json => write_json(console, &question),
            Format::Mermaid => mermaid::write(console, &Shown::new(&question.distinct(self.all), self.all)),
        }
    }
}
