//! Findings as JSON, which is also the format of a baseline.

use std::io::{self, Write};

use pki_contract_offline::Unreadable;
use pki_contract_offline::input::PassedOver;
use pki_contract_offline::report::{Finding, Identity, StaleException};
use serde::Serialize;

use super::Outcome;
use crate::output::write_json;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    findings: &'a [Finding],
    summary: Summary,
    unreadable: &'a [Unreadable],
    passed_over: &'a [PassedOver],
    stale_exceptions: &'a [StaleException],
    stale_baseline: &'a [Identity],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    checked: usize,
    other_kinds: usize,
    excepted: usize,
    in_baseline: usize,
}

pub fn write(out: &mut impl Write, outcome: &Outcome) -> io::Result<()> {
    let output = Output {
        findings: &outcome.report.findings,
        summary: Summary {
            checked: outcome.objects_checked,
            other_kinds: outcome.objects_of_other_kinds(),
            excepted: outcome.report.excepted.len(),
            in_baseline: outcome.in_baseline,
        },
        unreadable: &outcome.manifests.unreadable,
        passed_over: &outcome.manifests.passed_over,
        stale_exceptions: &outcome.stale_exceptions,
        stale_baseline: &outcome.stale_baseline,
    };
    write_json(out, &output)
}
