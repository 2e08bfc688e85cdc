//! Long lists made short, for a cluster in which hundreds of teams have the same objects.

use std::collections::HashMap;
use std::hash::Hash;

/// An item, and how many more are like it.
pub struct Folded<T> {
    pub first: T,
    pub more: usize,
}

/// Keeps the order. A list of at most `room` items stays as it is.
pub fn fold<T, K: Eq + Hash>(items: Vec<T>, room: usize, likeness: impl Fn(&T) -> K) -> Vec<Folded<T>> {
    if items.len() <= room {
        return items.into_iter().map(|first| Folded { first, more: 0 }).collect();
    }
    let (mut folded, mut positions) = (Vec::<Folded<T>>::new(), HashMap::new());
    for item in items {
        let position = *positions.entry(likeness(&item)).or_insert(folded.len());
        match folded.get_mut(position) {
            Some(group) => group.more += 1,
            None => folded.push(Folded { first: item, more: 0 }),
        }
    }
    folded
}
