//! The Secrets that hold a key which may not be exposed, indexed so that joining grants to them is linear.

use std::collections::BTreeMap;

use super::json::Pairs;

/// Such a Secret, or a Certificate that will write one.
pub struct KeyHolder {
    pub name: String,
    pub namespace: String,
    pub labels: Pairs<'static>,
}

/// A search answers with positions, so that the caller can walk only the shortest of several answers.
pub struct KeyHolders {
    /// By name, then namespace.
    all: Vec<KeyHolder>,
    by_start: Vec<usize>,
    by_end: Vec<usize>,
    /// By `KEY=VALUE`.
    by_label: BTreeMap<String, Vec<usize>>,
}

impl KeyHolders {
    pub fn new(mut all: Vec<KeyHolder>) -> Self {
        all.sort_by(|a, b| (&a.name, &a.namespace).cmp(&(&b.name, &b.namespace)));
        let mut by_end: Vec<_> = (0..all.len()).collect();
        by_end.sort_by_cached_key(|at| {
            all.get(*at).map(|holder| holder.name.bytes().rev().collect::<Vec<_>>())
        });
        let mut by_label = BTreeMap::<_, Vec<_>>::new();
        for (at, holder) in all.iter().enumerate() {
            for (key, value) in holder.labels.iter() {
                by_label.entry(format!("{key}={value}")).or_default().push(at);
            }
        }
        Self { by_start: (0..all.len()).collect(), all, by_end, by_label }
    }

    pub fn at(&self, position: usize) -> Option<&KeyHolder> {
        self.all.get(position)
    }

    pub fn find(&self, namespace: &str, name: &str) -> Option<&KeyHolder> {
        let order = |holder: &KeyHolder| (&*holder.name, &*holder.namespace).cmp(&(name, namespace));
        self.at(self.all.binary_search_by(order).ok()?)
    }

    fn name(&self, position: usize) -> &str {
        self.at(position).map_or("", |holder| &holder.name)
    }

    pub fn starting_with(&self, prefix: &str) -> &[usize] {
        span(&self.by_start, |at| self.name(at) < prefix, |at| self.name(at).starts_with(prefix))
    }

    pub fn ending_with(&self, suffix: &str) -> &[usize] {
        let is_before = |at| self.name(at).bytes().rev().lt(suffix.bytes().rev());
        span(&self.by_end, is_before, |at| self.name(at).ends_with(suffix))
    }

    pub fn labelled(&self, key: &str, value: &str) -> &[usize] {
        self.by_label.get(&format!("{key}={value}")).map_or(&[], Vec::as_slice)
    }
}

/// The stretch of a sorted list that follows all that `is_before`, for as long as it `is_within`.
fn span(sorted: &[usize], is_before: impl Fn(usize) -> bool, is_within: impl Fn(usize) -> bool) -> &[usize] {
    let rest = sorted.get(sorted.partition_point(|at| is_before(*at))..).unwrap_or_default();
    rest.get(..rest.partition_point(|at| is_within(*at))).unwrap_or_default()
}
