//! The whole answer, for programs: each subject once for each of its ways to each key.

use serde::{Serialize, Serializer};

use super::{Known, WhoCan};
use crate::reach::{Access, NotFollowed};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'w, K> {
    keys: K,
    answer: Known,
    not_followed: &'w [NotFollowed],
    lacks: &'w [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KeyRow<'k> {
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

impl Serialize for WhoCan<'_, '_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = || {
            self.keys.iter().map(|key| KeyRow {
                namespace: key.namespace,
                name: key.name,
                guarded: key.is_guarded,
                access: self.reach.access(key),
                pushed_by: self.reach.pushed_by(key),
            })
        };
        let (answer, not_followed) = (self.known(), self.reach.not_followed());
        Report { keys: Rows(rows), answer, not_followed, lacks: &self.lacks }.serialize(serializer)
    }
}
