//! The bound on the work for one request, object or file. `docs/limits.md` states what the amounts add up to.

use std::cell::Cell;

/// The most for all kinds of work together. The rest of the 1.5 billion is for reading the request.
const ALL_INSTRUCTIONS: usize = 1_050_000_000;

/// Bytes that the open layers of a search may hold at once.
const MOST_HELD: usize = 30 << 20;

/// What a file's search may take for each byte. Short hashes, the dearest ordinary text, take under half.
const FILE_INSTRUCTIONS_PER_BYTE: usize = 2_000;
/// A file may inflate to this many bytes, and to this multiple of its size besides.
const FILE_INFLATION: (usize, usize) = (32 << 20, 16);
/// The same for the bytes that its open layers hold. Base64 with escapes takes over three times its size.
const FILE_HELD: (usize, usize) = (256 << 20, 4);

/// What a budget is spent on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Request,
    /// One object, outside admission.
    Offline,
    /// The search of a file of this many bytes.
    File(usize),
}

/// What is counted. Each has a share of its own, so that no one kind of work can starve another.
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

    /// What one unit takes.
    const fn instructions(self) -> usize {
        match self {
            Self::Search | Self::Loading | Self::KeyArithmetic | Self::Signatures => 1,
            Self::Matching | Self::Reading => 25,
            // `Search` pays for it.
            Self::Inflation => 0,
        }
    }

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
pub struct Budget {
    shares: [Cell<usize>; Work::ALL.len()],
    instructions: Cell<usize>,
    pub(super) purpose: Purpose,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            shares: Work::ALL.map(|work| Cell::new(work.amount())),
            instructions: Cell::new(ALL_INSTRUCTIONS),
            purpose: Purpose::Request,
        }
    }
}

impl Budget {
    /// For judging one object outside admission. It has a request's shares, so that it refuses what the
    /// module would, but no deadline, so it identifies every key. The other shares bound how many there are.
    pub fn offline() -> Self {
        Self::without_deadline(Purpose::Offline, Work::amount)
    }

    /// For searching a file, or another value that admission never sees whole. It grows with the size,
    /// identifies every key, and tries the empty password on encrypted ones.
    pub fn for_file(bytes: usize) -> Self {
        let inflation = scaled(FILE_INFLATION, bytes);
        Self::without_deadline(Purpose::File(bytes), |work| match work {
            Work::Search => bytes.saturating_add(inflation).saturating_mul(FILE_INSTRUCTIONS_PER_BYTE),
            Work::Inflation => inflation,
            _ => work.amount(),
        })
    }

    fn without_deadline(purpose: Purpose, amount: impl Fn(Work) -> usize) -> Self {
        let share = |work| if matches!(work, Work::KeyArithmetic) { usize::MAX } else { amount(work) };
        Self { shares: Work::ALL.map(share).map(Cell::new), instructions: Cell::new(usize::MAX), purpose }
    }

    /// Bytes that the open layers of a search may hold at once.
    pub(super) fn most_held(&self) -> usize {
        match self.purpose {
            Purpose::Request | Purpose::Offline => MOST_HELD,
            Purpose::File(bytes) => scaled(FILE_HELD, bytes),
        }
    }

    /// Takes the cost if all of it is left.
    #[must_use]
    pub fn spend(&self, work: Work, cost: usize) -> bool {
        let Some(share) = self.shares.get(work as usize) else { return false };
        let Some(left) = share.get().checked_sub(cost) else { return false };
        let Some(instructions) = self.instructions.get().checked_sub(cost * work.instructions()) else {
            return false;
        };
        share.set(left);
        self.instructions.set(instructions);
        true
    }

    pub fn left(&self, work: Work) -> usize {
        self.shares.get(work as usize).map_or(0, Cell::get)
    }
}

fn scaled((base, factor): (usize, usize), bytes: usize) -> usize {
    bytes.saturating_mul(factor).saturating_add(base)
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

#[cfg(test)]
mod tests {
    use super::{Budget, Work};

    #[test]
    fn a_refused_cost_takes_nothing() {
        let budget = Budget::default();
        assert!(!budget.spend(Work::Matching, usize::MAX));
        assert!(budget.spend(Work::Matching, Work::Matching.amount()));
        assert!(!budget.spend(Work::Matching, 1));
    }

    #[test]
    fn any_two_shares_can_be_used_up_but_not_all() {
        let use_up = |kinds: &[Work]| {
            let budget = Budget::default();
            kinds.iter().all(|work| budget.spend(*work, work.amount()))
        };
        for (at, first) in Work::ALL.into_iter().enumerate() {
            assert!(Work::ALL.into_iter().skip(at + 1).all(|second| use_up(&[first, second])));
        }
        assert!(!use_up(&Work::ALL));
    }
}
