//! `explain`.

use std::io::{self, Write};

use clap::Args;
use pki_contract_offline::commands::explain::{MatchedRow, Standing};
use pki_contract_offline::printable;

use crate::args::{Input, Settings};
use crate::console::Console;
use crate::output::heading;

/// Say which entry each object matches, and why it is or is not exposed
#[derive(Args)]
#[command(after_help = "Example:\n  kubectl get secret db-ca -n team-a -o yaml | pki-contract explain -")]
pub struct Explain {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Explain {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let explanations = self.settings.policy(console)?.explain(&self.input.read(console)?);
        if explanations.is_empty() {
            return writeln!(console, "Nothing to explain: no Secret or Certificate.");
        }
        for explanation in explanations {
            heading(console, &explanation.place)?;
            for line in explanation.standing.map_or_else(|fault| vec![format!("malformed: {fault}")], lines) {
                writeln!(console, "  {}", printable(&line))?;
            }
        }
        Ok(())
    }
}

fn lines(standing: Standing) -> Vec<String> {
    let Standing { secret_name, entry, guarded_by, is_anchor, exposed_by, not_exposed_by } = standing;
    let mut lines =
        Vec::from_iter(secret_name.map(|name| format!("judged as the Secret {name} that it will write")));
    match entry {
        None => lines.push("entry: none matches".into()),
        Some(MatchedRow { role, engine, owner, matches, terms }) => {
            let owner = owner.map(|owner| format!(", owned by {owner}")).unwrap_or_default();
            lines.push(format!("entry: {role} of the engine {engine}{owner}"));
            lines.push(format!("  by {matches}"));
            lines.extend((!terms.is_empty()).then(|| format!("  terms: {terms}")));
        }
    }
    lines.extend(guarded_by.iter().map(|item| format!("guarded: by the custody item {item}")));
    lines.push(match (exposed_by.is_empty(), is_anchor) {
        (false, _) => "exposed: someone less trusted receives it whole".into(),
        (true, true) => {
            "not exposed, though as a trust anchor it may hold no key: no item of `exposed` matches".into()
        }
        (true, false) => "not exposed: no item of `exposed` matches".into(),
    });
    lines.extend(exposed_by.iter().map(|item| format!("  by {item}")));
    lines.extend(not_exposed_by.iter().map(|item| format!("  not {item}")));
    lines
}
