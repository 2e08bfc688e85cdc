//! `inventory`: every key and certificate in the input, who signed it and who renews it.

mod bundles;
mod describe;
mod distinct;
mod exposure;
mod holding;
mod mermaid;
mod objects;
mod prometheus;
mod users;

use std::collections::HashMap;

use serde::Serialize;

use crate::index::Index;
use crate::reach::Reach;
pub use exposure::Exposure;
use exposure::Exposures;
pub use holding::{Content, Held, Holding, Listed, Signature};

#[derive(Serialize)]
pub struct Inventory {
    #[serde(rename = "inventory")]
    pub holdings: Vec<Holding>,
}

impl Inventory {
    /// A row for each object, in the order of the input.
    pub fn by_object<'a>(index: &Index<'a>, reach: &Reach<'_, 'a>) -> Self {
        index.verify_all();
        Self { holdings: objects::rows(index, &Exposures::of(index, reach)) }
    }

    /// A row for each certificate, however many objects hold it.
    pub fn distinct<'a>(index: &Index<'a>, reach: &Reach<'_, 'a>) -> Self {
        index.verify_all();
        Self { holdings: distinct::rows(index, &Exposures::of(index, reach)) }
    }

    /// Soonest expiry first. Rows with no date come last.
    pub fn by_expiry(self) -> Self {
        let mut numbered: Vec<_> = self.holdings.into_iter().enumerate().collect();
        numbered.sort_by_key(|(_, holding)| holding.not_after.unwrap_or(i64::MAX));
        Self::renumber(numbered)
    }

    /// Only what has expired by this Unix time.
    pub fn expiring_by(self, time: i64) -> Self {
        self.only(|holding| holding.not_after.is_some_and(|end| end <= time))
    }

    pub fn only_cas(self) -> Self {
        self.only(|holding| holding.is_ca)
    }

    fn only(self, is_kept: impl Fn(&Holding) -> bool) -> Self {
        let numbered = self.holdings.into_iter().enumerate();
        Self::renumber(numbered.filter(|(_, holding)| is_kept(holding)).collect())
    }

    fn renumber(numbered: Vec<(usize, Holding)>) -> Self {
        let moved: HashMap<_, _> = numbered.iter().enumerate().map(|(new, (old, _))| (*old, new)).collect();
        let follow = |position: Option<usize>| moved.get(&position?).copied();
        let holdings = numbered.into_iter().map(|(_, holding)| Holding {
            signed_by: follow(holding.signed_by),
            same_as: follow(holding.same_as),
            ..holding
        });
        Self { holdings: holdings.collect() }
    }
}
