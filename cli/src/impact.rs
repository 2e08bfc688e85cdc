//! `impact`.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use pki_contract_offline::commands::impact::{self, Action, Authority, Item};
use pki_contract_offline::index::Index;
use pki_contract_offline::printable;

use crate::args::{Input, Settings};
use crate::console::{Console, Status};
use crate::fold::{Folded, fold};
use crate::output::{BOLD, write_json};

/// Lines under one heading.
const ROOM: usize = 15;

/// Plan the rotation of a CA, or show how far it has come
#[derive(Args)]
#[command(after_help = "Examples:
  pki-contract impact cert-manager/corp-root --cluster
  pki-contract impact cert-manager/corp-root --to cert-manager/corp-root-g2 --cluster

With --to, the exit status is 0 if the old CA may be removed, and 1 if not yet.")]
pub struct Impact {
    /// The Secret with the CA's key or an object that holds its certificate, as NS/NAME, or its pin
    #[arg(value_name = "CA")]
    authority: Authority,
    /// The CA that takes its place, named the same way: marks each step as done or not
    #[arg(long, value_name = "CA")]
    to: Option<Authority>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
    /// Give every object a line of its own, however many there are
    #[arg(long)]
    all: bool,
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Impact {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let (policy, manifests) = (self.settings.policy(console)?, self.input.read(console)?);
        let index = Index::new(&policy, &manifests);
        crate::gaps::report_gaps(console, &index);
        let impact =
            impact::Impact::of(&index, &self.authority, self.to.as_ref()).map_err(io::Error::other)?;
        for gap in &impact.gaps {
            console.note(gap);
        }
        if impact.may_remove == Some(false) {
            console.fail(Status::Denied);
        }
        match self.output {
            Format::Text => text(console, impact, if self.all { usize::MAX } else { ROOM }),
            Format::Json => write_json(console, &impact),
        }
    }
}

fn text(out: &mut impl Write, impact: impact::Impact, room: usize) -> io::Result<()> {
    let is_marked = impact.to.is_some();
    for (label, pin) in [("Old CA", &impact.pin), ("New CA", &impact.to)] {
        if let Some(pin) = pin {
            writeln!(out, "{label}: {pin}")?;
        }
    }
    let is_folded = impact.steps.iter().any(|step| step.items.len() > room);
    let is_removed = impact.steps.iter().any(|step| step.action == Action::Remove && step.done == Some(true));
    let has_unknowns = impact.steps.iter().any(|step| step.done.is_none());
    for (at, step) in impact.steps.into_iter().enumerate() {
        let state = if is_marked { format!(": {}", state(step.done)) } else { String::new() };
        writeln!(out, "\n{BOLD}{}. {}{state}{BOLD:#}", at + 1, step.title)?;
        list(out, step.items, is_marked, room)?;
    }
    writeln!(out, "\n{BOLD}This plan cannot see{BOLD:#}")?;
    for unseen in impact.unseen {
        writeln!(out, "  {unseen}")?;
    }
    if is_folded {
        writeln!(out, "\nLong lists are folded; --all shows every object.")?;
    }
    let verdict = match impact.may_remove {
        None => return Ok(()),
        Some(false) if is_removed => {
            "The old CA is no longer trusted, and some steps before that are not done."
        }
        Some(false) => "Do not remove the old CA yet.",
        Some(true) if is_removed => "The rotation is done.",
        Some(true) if has_unknowns => {
            "You may remove the old CA, once you have confirmed what cannot be seen."
        }
        Some(true) => "You may remove the old CA.",
    };
    writeln!(out, "\n{BOLD}{verdict}{BOLD:#}")
}

fn state(done: Option<bool>) -> &'static str {
    match done {
        Some(true) => "done",
        Some(false) => "to do",
        None => "confirm",
    }
}

fn list(out: &mut impl Write, mut items: Vec<Item>, is_marked: bool, room: usize) -> io::Result<()> {
    if items.is_empty() {
        return writeln!(out, "  nothing in the input");
    }
    items.sort_by_key(|item| (item.done == Some(true), item.done.is_none()));
    let groups = fold(items, room, |item| (&item.place.kind, &item.place.name, item.done));
    for Folded { first, more } in groups.iter().take(room) {
        let mut line = if is_marked { format!("{:9}", state(first.done)) } else { String::new() };
        line += &first.place.words();
        if let Some(via) = first.via {
            line += &format!(", for {}", via.words());
        }
        if !first.note.is_empty() {
            line += &format!(" ({})", first.note);
        }
        if *more > 0 {
            line += &format!(", and {more} more of that name");
        }
        writeln!(out, "  {}", printable(&line))?;
    }
    match groups.iter().skip(room).map(|group| 1 + group.more).sum::<usize>() {
        0 => Ok(()),
        left => writeln!(out, "  and {left} more"),
    }
}
