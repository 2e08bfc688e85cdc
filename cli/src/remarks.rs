//! What was not read, in words.

use std::collections::BTreeMap;

use pki_contract_offline::Unreadable;
use pki_contract_offline::input::{PassedOver, Reason};

use crate::console::Console;
use crate::output::{count, location};

const MOST_ERRORS_OF_A_FILE: usize = 25;
const MOST_NAMED: usize = 3;
const LONGEST_NAMING: usize = 100;

pub fn unreadable(console: &mut Console, unreadable: &[Unreadable]) {
    for errors in unreadable.chunk_by(|a, b| a.file == b.file) {
        for Unreadable { file, line, problem } in errors.iter().take(MOST_ERRORS_OF_A_FILE) {
            console.error(format_args!("{}: {problem}", location(file, *line)));
        }
        if let Some(rest @ [first, ..]) = errors.get(MOST_ERRORS_OF_A_FILE..) {
            console.error(format_args!("{}: has {}", first.file, count(rest.len(), "more error")));
        }
    }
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
