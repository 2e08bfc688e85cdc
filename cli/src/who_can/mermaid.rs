//! The answer as a Mermaid flowchart: an arrow from each subject to each key that it reaches.

use std::collections::BTreeMap;
use std::io::{self, Write};

use pki_contract_offline::commands::who_can::{Known, Row, Standing};
use pki_contract_offline::mermaid_text as escape;

use super::shown::Shown;

pub fn write(out: &mut impl Write, shown: &Shown) -> io::Result<()> {
    writeln!(out, "flowchart LR")?;
    let mut subjects = BTreeMap::new();
    let unknown = if shown.answer.answer == Known::Known { "" } else { "<br>access unknown" };
    for (key, section) in shown.sections.iter().enumerate() {
        writeln!(out, "  k{key}[(\"{}{unknown}\")]", escape(&section.title()))?;
        for (at, pusher) in section.pushed_by().iter().enumerate() {
            writeln!(out, "  p{key}_{at}[\"{}\"] == \"deputy\" ==> k{key}", escape(pusher))?;
        }
        for (at, (standing, rows)) in section.subjects.groups().enumerate() {
            let arrow = match standing {
                Standing::Outsider => "==>",
                Standing::Uncertain | Standing::Signature => "-.->",
                Standing::Holder | Standing::Reader | Standing::Trusted => "-->",
            };
            for Row { first, .. } in rows.iter().take(shown.subjects) {
                let next = subjects.len();
                let subject = *subjects.entry(&first.subject).or_insert(next);
                if subject == next {
                    writeln!(out, "  s{subject}([\"{}\"])", escape(first.subject.as_str()))?;
                }
                let chain: Vec<_> = first.through.iter().map(|step| escape(step)).collect();
                writeln!(
                    out,
                    "  s{subject} {arrow}|\"{}<br>{}\"| k{key}",
                    first.way.word(),
                    chain.join("<br>")
                )?;
            }
            if rows.len() > shown.subjects {
                writeln!(out, "  m{key}_{at}([\"{} more\"]) {arrow} k{key}", rows.len() - shown.subjects)?;
            }
        }
        if section.subjects.trusted > section.subjects.count(Standing::Trusted) {
            writeln!(out, "  t{key}([\"{} trusted\"]) --> k{key}", section.subjects.trusted)?;
        }
    }
    let left_out = shown.more_guarded.len() + shown.quiet_guarded.len() + shown.more_others;
    if left_out > 0 {
        writeln!(out, "  more[(\"{left_out} more keys\")]")?;
    }
    let not_followed =
        shown.answer.not_followed.iter().map(|deputy| format!("Not followed - {}", deputy.name));
    for (at, note) in not_followed.chain(shown.answer.lacks.iter().cloned()).enumerate() {
        writeln!(out, "  l{at}>\"{}\"]", escape(&note))?;
    }
    Ok(())
}
