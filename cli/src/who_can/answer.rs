//! The answer as people read it: what all keys have in common once, then the worst keys.

use std::cmp::Reverse;

use pki_contract_offline::reach::{Access, Key, Reach, Way};

const GUARDED_KEYS_SHOWN: usize = 8;
const OTHER_KEYS_SHOWN: usize = 3;
const SUBJECTS_SHOWN: usize = 10;

pub struct Answer {
    pub sections: Vec<Section>,
    /// How many guarded keys are not shown, and how many others.
    pub left_out: (usize, usize),
    pub is_known: bool,
    pub lacks: Vec<String>,
}

/// One key, or all of them.
pub struct Section {
    pub title: String,
    /// What sets it apart, such as "guarded".
    pub remark: &'static str,
    pub groups: Vec<Group>,
    pub pushed_by: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Category {
    /// Gets a guarded key, and is neither a reader nor trusted.
    Outsider,
    /// Gets a key that is not guarded.
    Holder,
    Reader,
    Trusted,
    /// Gets only signatures.
    Requester,
}

pub struct Group {
    pub category: Category,
    pub rows: Vec<Row>,
    /// How many more subjects it has.
    pub more: usize,
}

/// One subject.
pub struct Row {
    /// Its most direct way.
    pub first: Access,
    pub ways: Vec<Way>,
}

impl Answer {
    pub fn new(reach: &Reach, keys: &[Key], lacks: Vec<String>, shows_all: bool) -> Self {
        let limit = |usual| if shows_all { usize::MAX } else { usual };
        let section = |key: &Key, access| Section {
            title: format!("{}/{}", key.namespace, key.name),
            remark: if key.is_guarded { "guarded" } else { "not guarded" },
            groups: groups(access, key.is_guarded, limit(SUBJECTS_SHOWN)),
            pushed_by: reach.pushed_by(key),
        };
        let (mut sections, mut left_out) = (Vec::new(), (0, 0));
        if let [key] = keys {
            sections.push(section(key, reach.access(key)));
        } else if !keys.is_empty() {
            let (mut guarded, mut others): (Vec<_>, Vec<_>) = keys.iter().partition(|key| key.is_guarded);
            let common = groups(reach.common_access(&guarded), !guarded.is_empty(), limit(SUBJECTS_SHOWN));
            let remark = "not repeated below";
            sections.push(Section {
                title: "Every key".into(),
                remark,
                groups: common,
                pushed_by: Vec::new(),
            });
            for (keys, usual, left_out) in [
                (&mut guarded, GUARDED_KEYS_SHOWN, &mut left_out.0),
                (&mut others, OTHER_KEYS_SHOWN, &mut left_out.1),
            ] {
                keys.sort_by_cached_key(|key| {
                    Reverse((reach.pushed_by(key).len(), reach.count_outsiders(key)))
                });
                *left_out = keys.len().saturating_sub(limit(usual));
                sections
                    .extend(keys.iter().take(limit(usual)).map(|key| section(key, reach.own_access(key))));
            }
        }
        Self { sections, left_out, is_known: reach.is_known(), lacks }
    }
}

/// `access` is sorted by subject, then way.
fn groups(access: Vec<Access>, is_guarded: bool, limit: usize) -> Vec<Group> {
    let mut rows = Vec::<Row>::new();
    for each in access {
        match rows.last_mut().filter(|row| row.first.subject == each.subject) {
            Some(row) => row.ways.push(each.way),
            None => rows.push(Row { ways: vec![each.way], first: each }),
        }
    }
    // People come before controllers, which there are many of and which seldom surprise.
    rows.sort_by_key(|row| (row.first.subject.as_account().is_some(), row.first.way));
    let category = |access: &Access| match access {
        Access { way: Way::Issuer, .. } => Category::Requester,
        Access { is_trusted: true, .. } => Category::Trusted,
        _ if !is_guarded => Category::Holder,
        Access { is_reader: true, .. } => Category::Reader,
        _ => Category::Outsider,
    };
    let order =
        [Category::Outsider, Category::Holder, Category::Reader, Category::Trusted, Category::Requester];
    let mut groups = Vec::from(order.map(|category| Group { category, rows: Vec::new(), more: 0 }));
    for row in rows {
        match groups.iter_mut().find(|group| group.category == category(&row.first)) {
            Some(group) if group.rows.len() < limit => group.rows.push(row),
            Some(group) => group.more += 1,
            None => {}
        }
    }
    groups.retain(|group| !group.rows.is_empty());
    groups
}

impl Row {
    /// As `read, workload`.
    pub fn ways_in_words(&self) -> String {
        self.ways.iter().map(|way| way.word()).collect::<Vec<_>>().join(", ")
    }
}
