//! `who-can`.

mod answer;
mod json;
mod mermaid;
mod text;

use std::io;

use clap::{Args, ValueEnum};
use pki_contract_offline::index::Index;
use pki_contract_offline::reach::Reach;

use crate::args::{Input, Settings, object_name};
use crate::console::Console;
use answer::Answer;

/// Show who can get each CA's key or a signature from it, and through which objects
#[derive(Args)]
#[command(after_help = "Example:\n  pki-contract who-can --secret cert-manager/corp-ca --cluster")]
pub struct WhoCan {
    /// Only this Secret, which need not hold a CA
    #[arg(long, value_name = "NS/NAME", value_parser = secret_name)]
    secret: Option<(String, String)>,
    /// Show every key and subject, not only the first of each group
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    /// The format of the answer; JSON is never shortened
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
        let (mut keys, mut lacks) = (Vec::new(), reach.lacks());
        if let Some((namespace, name)) = &self.secret {
            let key = reach.key(namespace, name);
            // The answer for a misspelt name would leave out each grant of the right one.
            if index.secret(namespace, name).is_none() && !key.is_guarded {
                let absent = format!("the input has no Secret {namespace}/{name}");
                if manifests.has_kind("", "Secret") {
                    return Err(io::Error::other(format!("{absent}; `inventory` lists those with keys")));
                }
                console.note(format_args!("{absent}, so the answer is for any Secret of that name"));
            }
            keys.push(key);
        } else {
            keys = reach.keys();
            lacks.extend(reach.lacked_keys());
        }
        match self.output {
            Format::Text => text::write(console, &Answer::new(&reach, &keys, lacks, self.all)),
            Format::Json => json::write(console, &reach, &keys, lacks),
            Format::Mermaid => mermaid::write(console, &Answer::new(&reach, &keys, lacks, self.all)),
        }
    }
}
