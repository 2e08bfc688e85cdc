//! What was not read, in words.

use std::collections::BTreeMap;

use pki_contract_offline::input::{EMPTY, PassedOver, Reason};
use pki_contract_offline::{Manifests, Unreadable};

use crate::console::Console;
use crate::output::{count, location};

const MOST_ERRORS_OF_A_FILE: usize = 25;
const MOST_NAMED: usize = 3;
const LONGEST_NAMING: usize = 100;

pub fn unreadable(console: &mut Console, unreadable: &[Unreadable]) {
    for errors in unreadable.chunk_by(|a, b| a.file == b.file) {
        for Unreadable { file, line, problem } in errors.iter().take(MOST_ERRORS_OF_A_FILE) {
            let way_out = if problem == EMPTY { " If that is intended, pass --allow-empty" } else { "" };
            console.error(format_args!("{}: {problem}{way_out}", location(file, *line)));
        }
        if let Some(rest @ [first, ..]) = errors.get(MOST_ERRORS_OF_A_FILE..) {
            console.error(format_args!("{}: has {}", first.file, count(rest.len(), "more error")));
        }
    }
}

pub fn namespace_assumed(manifests: &Manifests) -> String {
    let objects = count(manifests.without_namespace(), "object");
    format!(
        "{objects} taken to be in `default`; entries may hold only in other namespaces, so pass --namespace"
    )
}

pub fn misnamed(manifests: &Manifests) -> String {
    let places: Vec<_> = manifests.misnamed().map(|place| location(&place.file, place.line)).collect();
    let objects = count(places.len(), "object");
    format!(
        "entries may miss {objects} with a name or namespace that Kubernetes would refuse: {}",
        first_few(&places)
    )
}

/// For each reason a line that counts them and names the first.
pub fn passed_over(passed_over: &[PassedOver]) -> Vec<String> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for PassedOver { reason, file, line } in passed_over {
        places.entry(reason).or_default().push(location(file, *line));
    }
    let line = |(reason, places): (&Reason, Vec<String>)| {
        let (noun, why) = reason.words();
        format!("{} {why}: {}", count(places.len(), noun), first_few(&places))
    };
    places.into_iter().map(line).collect()
}

/// `a, b, c and 7 more`, in about a line.
pub fn first_few(items: &[String]) -> String {
    let joined = |number: usize| items[..number.min(items.len())].join(", ");
    let named = (2..=MOST_NAMED).rev().find(|number| joined(*number).len() <= LONGEST_NAMING).unwrap_or(1);
    match items.len().saturating_sub(named) {
        0 => joined(named),
        more => format!("{} and {more} more", joined(named)),
    }
}
