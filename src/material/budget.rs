//! The bound on one request's work. `docs/limits.md` states what the amounts add up to.

use std::cell::Cell;

/// What is counted. Each has an amount of its own, so that no kind of work can starve another.
#[derive(Clone, Copy)]
pub enum Work {
    /// Searching values for keys, in instructions.
    Search,
    /// Bytes that decompression puts out.
    Inflation,
    /// Loading PEM fields, in instructions.
    Loading,
    /// Checking private keys and deriving their public halves, in instructions.
    KeyArithmetic,
    /// Verifying signatures, in instructions.
    Signatures,
    /// Steps of matching and expanding an object's own globs, patterns and templates.
    Matching,
    /// Bytes of looked-up objects.
    Reading,
}

impl Work {
    const ALL: [Self; 7] = [
        Self::Search,
        Self::Inflation,
        Self::Loading,
        Self::KeyArithmetic,
        Self::Signatures,
        Self::Matching,
        Self::Reading,
    ];

    const fn amount(self) -> usize {
        match self {
            Self::Search => 650_000_000,
            Self::Inflation => 8 << 20,
            Self::Loading => 300_000_000,
            Self::KeyArithmetic => 120_000_000,
            Self::Signatures => 350_000_000,
            Self::Matching => 8_000_000,
            Self::Reading => 12 << 20,
        }
    }
}

/// What is left for a request: its object, the old object and all that it looks up.
#[derive(Debug)]
pub struct Budget([Cell<usize>; Work::ALL.len()]);

impl Default for Budget {
    fn default() -> Self {
        Self(Work::ALL.map(|work| Cell::new(work.amount())))
    }
}

impl Budget {
    /// Takes the cost if all of it is left.
    #[must_use]
    pub fn spend(&self, work: Work, cost: usize) -> bool {
        let Some(left) = self.0.get(work as usize) else { return false };
        left.get().checked_sub(cost).map(|rest| left.set(rest)).is_some()
    }

    pub fn left(&self, work: Work) -> usize {
        self.0.get(work as usize).map_or(0, Cell::get)
    }
}

/// Upper estimates of work, in Wasm instructions.
pub mod cost {
    /// A byte that is copied, or searched sixteen at a time for one thing.
    pub const SKIM: usize = 4;
    /// A byte that is decoded, or searched sixteen at a time for many things.
    pub const PASS: usize = 15;
    /// A byte that is looked at by itself.
    pub const WALK: usize = 80;
    /// A line, an escape or an item of a list.
    pub const STEP: usize = 240;
    /// A place where a search stopped, and that is looked at more closely.
    pub const CANDIDATE: usize = 2 * STEP;
    /// Starting on a new piece of decoded data.
    pub const LAYER: usize = 5 * STEP;
    /// Setting a parser to work on a key or a certificate.
    pub const PARSE: usize = 8_000;
    /// One SEQUENCE in a certificate.
    pub const SEQUENCE: usize = 1_500;
    /// One block of compressed data, for which the inflater builds its tables.
    pub const DEFLATE_BLOCK: usize = 65_000;
    /// A byte that stays in memory. It takes little time; the price is what holds such bytes to 16 MiB.
    pub const BYTE_KEPT: usize = 40;
}
