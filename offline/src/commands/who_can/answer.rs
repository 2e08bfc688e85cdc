//! The answer as people read it: what all keys have in common once, then each key, the worst first.

use serde::Serialize;

use crate::reach::{Access, NotFollowed, Way};

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "WhoCanAnswer"))]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Those who get every key. Empty where there is only one key.
    pub every_key: Subjects,
    pub keys: Vec<KeyAnswer>,
    pub answer: Known,
    pub not_followed: Vec<NotFollowed>,
    /// What the input lacks, each in one sentence.
    pub lacks: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Known {
    Known,
    /// The input has no bindings, so empty lists do not mean "nobody".
    Unknown,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KeyAnswer {
    pub namespace: String,
    pub name: String,
    pub guarded: bool,
    /// The Secret that has the original, as `NAMESPACE/NAME`.
    pub copy_of: Option<String>,
    pub pushed_by: Vec<String>,
    #[serde(flatten)]
    pub subjects: Subjects,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Subjects {
    /// By standing.
    pub access: Vec<Row>,
    /// How many trusted subjects have a way, listed or not.
    pub trusted: usize,
}

/// One subject, with its most direct way.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Row {
    #[serde(flatten)]
    pub first: Access,
    pub standing: Standing,
    pub ways: Vec<Way>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Outsider,
    /// Gets a key that is not guarded.
    Holder,
    Reader,
    Trusted,
    Uncertain,
    Signature,
}

impl Standing {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Outsider => "Can get the key, and are neither readers nor trusted",
            Self::Holder => "Can get the key",
            Self::Reader => "Readers",
            Self::Trusted => "Trusted",
            Self::Uncertain => "May get the key, depending on what the input does not show",
            Self::Signature => "Can get a signature, not the key",
        }
    }

    fn of(access: &Access, is_guarded: bool) -> Self {
        match access {
            Access { is_trusted: true, .. } => Self::Trusted,
            Access { way: Way::Issuer, .. } => Self::Signature,
            Access { is_certain: false, .. } => Self::Uncertain,
            _ if !is_guarded => Self::Holder,
            Access { is_reader: true, .. } => Self::Reader,
            _ => Self::Outsider,
        }
    }
}

pub(super) fn gives_key(access: &Access) -> bool {
    access.way != Way::Issuer && access.is_certain
}

impl Subjects {
    /// `access` is sorted by subject, then way.
    pub(super) fn new(access: Vec<Access>, is_guarded: bool, lists_trusted: bool) -> Self {
        let row = |own: &[Access]| {
            let first = own.iter().min_by_key(|each| (each.way == Way::Issuer, !each.is_certain))?.clone();
            Some(Row {
                standing: Standing::of(&first, is_guarded),
                first,
                ways: own.iter().map(|each| each.way).collect(),
            })
        };
        let mut subjects = Self {
            access: access.chunk_by(|a, b| a.subject == b.subject).filter_map(row).collect(),
            trusted: 0,
        };
        // People come before controllers, which there are many of and which seldom surprise.
        subjects
            .access
            .sort_by_key(|row| (row.standing, row.first.subject.as_account().is_some(), row.first.way));
        subjects.trusted = subjects.count(Standing::Trusted);
        subjects.access.retain(|row| lists_trusted || row.standing != Standing::Trusted);
        subjects
    }

    /// The rows of each standing that has any.
    pub fn groups(&self) -> impl Iterator<Item = (Standing, &[Row])> {
        self.access
            .chunk_by(|a, b| a.standing == b.standing)
            .filter_map(|rows| Some((rows.first()?.standing, rows)))
    }

    pub fn count(&self, standing: Standing) -> usize {
        self.access.iter().filter(|row| row.standing == standing).count()
    }
}
