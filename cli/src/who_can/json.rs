//! The whole answer, for programs.

use std::io::{self, Write};

use pki_contract_offline::reach::{Access, Key, Reach};
use serde::{Serialize, Serializer};

use crate::output::write_json;

#[derive(Serialize)]
struct Report<K> {
    keys: K,
    /// `unknown` where empty lists do not mean "nobody".
    answer: &'static str,
    lacks: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'k> {
    namespace: &'k str,
    name: &'k str,
    guarded: bool,
    access: Vec<Access>,
    pushed_by: Vec<String>,
}

/// Works out each row as it is written, since all of them can be far larger than the input.
struct Rows<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Rows<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

pub fn write(out: &mut impl Write, reach: &Reach, keys: &[Key], lacks: Vec<String>) -> io::Result<()> {
    let rows = || {
        keys.iter().map(|key| Row {
            namespace: key.namespace,
            name: key.name,
            guarded: key.is_guarded,
            access: reach.access(key),
            pushed_by: reach.pushed_by(key),
        })
    };
    let answer = if reach.is_known() { "known" } else { "unknown" };
    write_json(out, &Report { keys: Rows(rows), answer, lacks })
}
