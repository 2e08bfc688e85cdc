//! The bound on work. Costs are upper estimates in Wasm instructions, so they add up to the limit
//! that `docs/limits.md` states.

use std::cell::Cell;

#[derive(Debug)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub const fn new(amount: usize) -> Self {
        Self(Cell::new(amount))
    }

    /// Takes the cost if all of it is left.
    #[must_use]
    pub fn spend(&self, cost: usize) -> bool {
        self.0.get().checked_sub(cost).map(|left| self.0.set(left)).is_some()
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }
}
