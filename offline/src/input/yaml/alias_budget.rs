//! How much anchors, aliases and merge keys may copy.

/// For each byte of a document, this many may be copied.
const COPIES_PER_BYTE: usize = 10;
/// What all documents of the input may copy beyond that: a CA bundle of 200 KB in 300 Secrets.
const RESERVE: usize = 64 << 20;
/// A small value takes about this much memory once it is parsed.
const BYTES_PER_VALUE: usize = 32;

const EXCEEDED: &str =
    "has aliases that expand past the limit of ten times the input's size plus 64 MiB; write them out";

/// Bytes that may still be copied.
#[derive(Default)]
pub struct AliasBudget {
    own: usize,
    reserve: usize,
    pub is_exceeded: bool,
}

impl AliasBudget {
    /// For one document, without the reserve.
    pub fn of(document: &str) -> Self {
        Self { own: document.len().saturating_mul(COPIES_PER_BYTE), ..Self::default() }
    }

    /// For one document, with what others have left of the reserve.
    pub fn with_reserve(document: &str, spent: usize) -> Self {
        Self { reserve: RESERVE.saturating_sub(spent), ..Self::of(document) }
    }

    /// How much of the reserve is gone, counting what was spent before.
    pub fn reserve_spent(&self) -> usize {
        RESERVE - self.reserve
    }

    pub(super) fn copy(&mut self, json: &str) -> Result<(), &'static str> {
        let values = memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).count();
        let cost = json.len().saturating_add(values.saturating_mul(BYTES_PER_VALUE));
        let beyond_own = cost.saturating_sub(self.own);
        if beyond_own > self.reserve {
            self.is_exceeded = true;
            return Err(EXCEEDED);
        }
        self.own = self.own.saturating_sub(cost);
        self.reserve -= beyond_own;
        Ok(())
    }
}
