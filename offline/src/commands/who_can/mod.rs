//! `who-can`: who can get each key, or a signature from it.

mod answer;
mod full;

use std::cmp::Reverse;

use crate::reach::{KeySecret, Reach};
pub use answer::{Answer, KeyAnswer, Known, Row, Standing, Subjects};

pub struct WhoCan<'r, 'i, 'a> {
    reach: &'r Reach<'i, 'a>,
    keys: Vec<KeySecret<'r>>,
    lacks: Vec<String>,
    /// The Secret that was asked about is neither in the input nor guarded.
    pub is_for_any_secret: bool,
}

/// The input has Secrets, but not this one. The answer for a misspelt name would leave out each grant of the right one.
#[derive(Debug)]
pub struct NoSuchSecret;

impl<'r, 'i, 'a> WhoCan<'r, 'i, 'a> {
    /// For the Secret of this namespace and name, or else for every guarded Secret and every CA's key.
    pub fn new(reach: &'r Reach<'i, 'a>, secret: Option<(&'r str, &'r str)>) -> Result<Self, NoSuchSecret> {
        let mut lacks = reach.lacks();
        let Some((namespace, name)) = secret else {
            lacks.extend(reach.lacked_keys());
            return Ok(Self { reach, keys: reach.keys(), lacks, is_for_any_secret: false });
        };
        let key = reach.key(namespace, name);
        let is_for_any_secret = reach.index.secret(namespace, name).is_none() && !key.is_guarded;
        if is_for_any_secret && reach.index.manifests.has_kind("", "Secret") {
            return Err(NoSuchSecret);
        }
        Ok(Self { reach, keys: vec![key], lacks, is_for_any_secret })
    }

    /// Each subject once for a key, and those who get every key once in all. Trusted subjects are always
    /// counted, and listed only if `lists_trusted` says so.
    pub fn distinct(&self, lists_trusted: bool) -> Answer {
        let (reach, mut every_key) = (self.reach, Subjects::default());
        let of_key = |key: &KeySecret, access| KeyAnswer {
            namespace: key.namespace.into(),
            name: key.name.into(),
            guarded: key.is_guarded,
            copy_of: reach.original_of(key).map(|original| original.place.full_name()),
            pushed_by: reach.pushed_by(key),
            subjects: Subjects::new(access, key.is_guarded, lists_trusted),
        };
        let mut keys = Vec::new();
        if let [key] = self.keys.as_slice() {
            keys.push(of_key(key, reach.access(key)));
        } else if !self.keys.is_empty() {
            let guarded: Vec<_> = self.keys.iter().filter(|key| key.is_guarded).collect();
            every_key = Subjects::new(reach.common_access(&guarded), !guarded.is_empty(), lists_trusted);
            // Those who can get a revision of a Helm release are listed for its keys, by `copy`.
            for key in self.keys.iter().filter(|key| !key.is_helm_release || reach.original_of(key).is_none())
            {
                let mut access = reach.own_access(key);
                // One that gets every key through a setting is repeated only for what it would keep without it.
                access.retain(|each| {
                    !reach.gets_every_key(&each.subject) || answer::gives_key(each) && !each.is_by_setting
                });
                keys.push(of_key(key, access));
            }
            keys.sort_by_cached_key(|key| {
                Reverse((key.guarded, key.pushed_by.len(), key.subjects.count(Standing::Outsider)))
            });
        }
        let (not_followed, lacks) = (reach.not_followed().to_vec(), self.lacks.clone());
        Answer { every_key, keys, answer: self.known(), not_followed, lacks }
    }

    fn known(&self) -> Known {
        if self.reach.is_known() { Known::Known } else { Known::Unknown }
    }
}
