//! The commands' answers, put together for the page. `page/core/answers.ts` is generated from these types.

use std::collections::BTreeMap;

use pki_contract_offline::Place;
use pki_contract_offline::check::Labelled;
use pki_contract_offline::commands::check;
use pki_contract_offline::commands::impact::{Authority, Impact};
use pki_contract_offline::commands::inventory::Holding;
use pki_contract_offline::commands::who_can::{self, WhoCan};
use pki_contract_offline::index::Index;
use pki_contract_offline::reach::Reach;
use serde::Serialize;

/// The rules that find something broken between two objects. The picture draws them on an edge.
pub const OUTAGE_RULES: &[&str] = &[
    "frozen-mount",
    "missing-reference",
    "outlives-issuer",
    "stale-certificate",
    "unsafe-rotation",
    "untrusted-certificate",
    "webhook-deadlock",
    "wrong-name",
];

/// Why nothing was checked.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Refusal<'a> {
    #[cfg_attr(test, ts(type = r#""settings" | "namespace""#))]
    pub of: &'a str,
    pub problem: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    /// In Unix time.
    now: i64,
    objects: usize,
    check: &'a check::Answer<'a>,
    labelled: &'a [Labelled],
    /// What `inventory --distinct` lists.
    inventory: &'a [Holding],
    /// The objects with a part that the inventory could not search.
    unopened: Vec<&'a Place>,
    passed_over: Vec<PassedOverParts<'a>>,
    outage_rules: &'a [&'a str],
}

/// All that was passed over for one reason, and where the first is.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PassedOverParts<'a> {
    number: usize,
    noun: &'a str,
    why: &'a str,
    file: &'a str,
    line: usize,
}

impl<'a> Report<'a> {
    pub fn new(check: &'a check::Answer<'a>, inventory: &'a [Holding], now: i64) -> Self {
        let mut passed_over = BTreeMap::new();
        for part in check.passed_over {
            let (noun, why) = part.reason.words();
            let first = PassedOverParts { number: 0, noun, why, file: &part.file, line: part.line };
            passed_over.entry(part.reason).or_insert(first).number += 1;
        }
        let unopened = check.index.holders().filter(|(_, holder)| !holder.unopened.is_empty());
        Self {
            now,
            objects: check.index.manifests.objects.len(),
            check,
            labelled: &check.labelled,
            inventory,
            unopened: unopened.map(|(_, holder)| &holder.object.place).collect(),
            passed_over: passed_over.into_values().collect(),
            outage_rules: OUTAGE_RULES,
        }
    }
}

/// What there is to say of one row of the inventory.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Chosen<'a> {
    /// Absent unless a Secret has the key.
    who_can: Option<who_can::Answer>,
    /// Absent unless it is a CA.
    impact: Option<Impact<'a>>,
    users: Vec<&'a Place>,
}

impl<'a> Chosen<'a> {
    pub fn new(index: &Index<'a>, reach: &Reach, row: &Holding) -> Self {
        let secret = row.key_home().filter(|place| place.kind == "Secret");
        let question =
            secret.and_then(|place| WhoCan::new(reach, Some((&place.namespace, &place.name))).ok());
        Self {
            who_can: question.map(|question| question.distinct(true)),
            impact: Impact::of(index, &Authority::Pin(row.public_key.clone()), None).ok(),
            users: row.users(index),
        }
    }
}
