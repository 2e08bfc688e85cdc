//! `check`.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::check::{self, COMMITTED_KEY, Judgement, Labelled, NotChecked, Reported};
use crate::index::Index;
use crate::input::{Manifests, PassedOver, Unreadable};
use crate::policy::Policy;
use crate::report::{Baseline, FORMAT, Identity};

/// As JSON it is also a baseline.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CheckAnswer"))]
#[serde(rename_all = "camelCase")]
pub struct Answer<'a> {
    pub version: u32,
    pub findings: Vec<Reported>,
    pub summary: Summary,
    pub notes: Vec<Note>,
    pub unreadable: &'a [Unreadable],
    pub passed_over: &'a [PassedOver],
    pub stale_exceptions: Vec<StaleException>,
    /// The baseline's entries that silence nothing.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub stale_baseline: Vec<Identity>,
    /// The findings that an exception silences, each with its reason.
    #[serde(skip)]
    pub excepted: Vec<(Reported, &'a str)>,
    #[serde(skip)]
    pub labelled: Vec<Labelled>,
    /// For a caller that has more questions about the same input.
    #[serde(skip)]
    pub index: Index<'a>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub checked: usize,
    /// Objects that were only searched for private keys.
    pub other_kinds: usize,
    pub denials: usize,
    pub warnings: usize,
    pub excepted: usize,
    pub in_baseline: usize,
    /// Present with `--against`: the findings that are no news.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub already_stored: Option<usize>,
    /// Present with `--repository`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub files_searched: Option<usize>,
    pub not_checked: Vec<NotChecked>,
}

/// Why a run may say less than it seems to.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Note {
    NothingToCheck,
    NamespaceAssumed,
    Misnamed,
    NoEntryMatches,
    NoBindings,
    OldBaseline,
}

/// In the command line's words.
impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NothingToCheck => {
                "Nothing to check: no Secret, Certificate or other kind that the contract knows"
            }
            Self::NamespaceAssumed => {
                "objects that name no namespace are taken to be in `default`; entries may hold only in others"
            }
            Self::Misnamed => {
                "entries may miss an object with a name or namespace that Kubernetes would refuse"
            }
            Self::NoEntryMatches => {
                "no entry of the default (Cozystack) contract matched anything, so few rules applied; \
                 write a contract for this input with `pki-contract init`, and pass it with --settings"
            }
            Self::NoBindings => {
                "the input has a guarded key and no bindings, so who can get the key is unknown"
            }
            Self::OldBaseline => {
                "the baseline is from version 0.1, which cannot tell one key from another in the same place, \
                 nor all subjects of a binding; write it again"
            }
        })
    }
}

/// An exception that silences nothing in the input.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct StaleException {
    /// The position under `exceptions`.
    pub index: usize,
    pub reason: String,
    pub has_expired: bool,
}

pub struct Options<'o> {
    /// Unix time.
    pub now: i64,
    /// The user gave no settings, and so may not know which contract holds.
    pub has_default_settings: bool,
    pub baseline: Option<Baseline>,
    /// What the input was applied to, by `Manifests::apply_to`. Its own findings are left out.
    pub stored: Option<&'o Manifests>,
    /// Called once for each of `Manifests::known`.
    pub progress: &'o (dyn Fn() + Sync),
}

pub fn check<'a>(policy: &'a Policy, manifests: &'a Manifests, options: Options) -> Answer<'a> {
    let Options { now, has_default_settings, mut baseline, stored, progress } = options;
    let mut known = stored.map(|stored| {
        let findings = check::judge(policy, stored, now, &|| {}).findings;
        Baseline::of(findings.iter().map(Identity::of))
    });
    let Judgement { mut findings, checked, not_checked, labelled, index } =
        check::judge_repository(policy, manifests, now, progress);
    let stale_exceptions = stale_exceptions(policy, manifests, &findings, now);
    let excepted = findings.extract_if(.., |finding| finding.exception.is_some());
    let reason = |finding: &Reported| Some(&*policy.0.settings.exceptions.get(finding.exception?)?.reason);
    let excepted: Vec<_> =
        excepted.filter_map(|finding| reason(&finding).map(|why| (finding, why))).collect();
    let in_baseline = baseline.as_mut().map_or(0, |baseline| baseline.silence(&mut findings));
    let already_stored = known.as_mut().map(|known| known.silence(&mut findings));

    let denials = findings.iter().filter(|finding| finding.is_denial()).count();
    let summary = Summary {
        checked,
        other_kinds: manifests.all_objects().count().saturating_sub(checked),
        denials,
        warnings: findings.len() - denials,
        excepted: excepted.len(),
        in_baseline,
        already_stored,
        files_searched: manifests.key_search.as_ref().map(|search| search.files),
        not_checked,
    };
    let parts = || manifests.clusters.iter().chain([manifests]);
    let notes = [
        (Note::NothingToCheck, checked == 0 && summary.files_searched.is_none()),
        (Note::NamespaceAssumed, manifests.is_namespace_assumed && manifests.without_namespace() > 0),
        (Note::Misnamed, manifests.misnamed().next().is_some()),
        (
            Note::NoEntryMatches,
            has_default_settings && checked > 0 && parts().all(|part| policy.has_no_entry_for(part)),
        ),
        (Note::NoBindings, index.lacks_bindings()),
        (Note::OldBaseline, baseline.as_ref().is_some_and(Baseline::has_first_format)),
    ];
    Answer {
        version: FORMAT,
        findings,
        summary,
        notes: notes.into_iter().filter_map(|(note, holds)| holds.then_some(note)).collect(),
        unreadable: &manifests.unreadable,
        passed_over: &manifests.passed_over,
        stale_exceptions,
        stale_baseline: baseline.map(Baseline::into_stale).unwrap_or_default(),
        excepted,
        labelled,
        index,
    }
}

fn stale_exceptions(
    policy: &Policy,
    manifests: &Manifests,
    findings: &[Reported],
    now: i64,
) -> Vec<StaleException> {
    let used: BTreeSet<usize> = findings.iter().filter_map(|finding| finding.exception).collect();
    let mut stale = Vec::new();
    for (index, exception) in policy.0.settings.exceptions.iter().enumerate() {
        let is_for_files = exception.rules.iter().any(|rule| **rule == *COMMITTED_KEY.name);
        let has_expired = exception.until.is_some_and(|day| day.is_over(now));
        let was_tried = manifests.key_search.is_some() || !is_for_files;
        if has_expired || was_tried && !used.contains(&index) {
            stale.push(StaleException { index, reason: exception.reason.to_string(), has_expired });
        }
    }
    stale
}
