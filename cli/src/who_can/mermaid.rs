//! The answer as a Mermaid flowchart: an arrow from each subject to each key that it reaches.

use std::collections::BTreeMap;
use std::io::{self, Write};

use pki_contract_offline::mermaid_text as escape;

use super::answer::{Answer, Category};

pub fn write(out: &mut impl Write, answer: &Answer) -> io::Result<()> {
    writeln!(out, "flowchart LR")?;
    let mut subjects = BTreeMap::new();
    for (key, section) in answer.sections.iter().enumerate() {
        let unknown = if answer.is_known { "" } else { "<br>access unknown" };
        writeln!(out, "  k{key}[(\"{}{unknown}\")]", escape(&section.title))?;
        for (at, pusher) in section.pushed_by.iter().enumerate() {
            writeln!(out, "  p{key}_{at}[\"{}\"] == \"deputy\" ==> k{key}", escape(pusher))?;
        }
        for (at, group) in section.groups.iter().enumerate() {
            let arrow = match group.category {
                Category::Outsider => "==>",
                Category::Requester => "-.->",
                Category::Holder | Category::Reader | Category::Trusted => "-->",
            };
            for row in &group.rows {
                let next = subjects.len();
                let subject = *subjects.entry(&row.first.subject).or_insert(next);
                if subject == next {
                    writeln!(out, "  s{subject}([\"{}\"])", escape(row.first.subject.as_str()))?;
                }
                let chain: Vec<_> = row.first.through.iter().map(|step| escape(step)).collect();
                writeln!(
                    out,
                    "  s{subject} {arrow}|\"{}<br>{}\"| k{key}",
                    row.ways_in_words(),
                    chain.join("<br>")
                )?;
            }
            if group.more > 0 {
                writeln!(out, "  m{key}_{at}([\"{} more\"]) {arrow} k{key}", group.more)?;
            }
        }
    }
    let left_out = answer.left_out.0 + answer.left_out.1;
    if left_out > 0 {
        writeln!(out, "  more[(\"{left_out} more keys\")]")?;
    }
    for (at, lack) in answer.lacks.iter().enumerate() {
        writeln!(out, "  l{at}>\"{}\"]", escape(lack))?;
    }
    Ok(())
}
