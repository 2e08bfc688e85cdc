//! Finds private keys by content, through any wrapping, within one budget of work.
//!
//! A value is unpacked, searched as binary, unescaped, and searched as text. Each run of base64 or
//! hex in the text is decoded and treated as a value of its own, one layer down.

mod archives;
mod binary;
mod escapes;
mod jwk;
mod runs;
mod text;

use std::borrow::Cow;

use super::{Budget, PrivateKey, Summary, Work, from, lanes, until};

/// Bytes that the open layers may hold at once.
const MOST_HELD: usize = 30 << 20;
/// Compression under this many layers is not opened.
const MOST_PACKED_LAYERS: usize = 6;
/// Base64 shrinks with each layer, so no value of a legal size gets here.
const MOST_LAYERS: usize = 64;
const MOST_ESCAPE_PASSES: usize = 16;
/// Nothing shorter holds even a key's header.
const SHORTEST_KEY: usize = 16;

/// Why something could not be opened.
pub type Obstacle = &'static str;
/// An error ends the scan of the value.
type Scanned = Result<(), Obstacle>;

const TOO_MUCH: Obstacle = "more than can be inspected in one request";

#[derive(Debug)]
pub struct FoundKey {
    /// The number that the caller gave the value.
    pub value: usize,
    pub form: &'static str,
    /// Present where the key is whole, unencrypted and of a kind that Go loads.
    pub parsed: Option<PrivateKey>,
}

/// What a scan found, in the order of the values.
#[derive(Default)]
pub struct Contents {
    pub keys: Vec<FoundKey>,
    pub certificates: Vec<Summary>,
    pub unopened: Vec<(usize, Obstacle)>,
}

/// Searches each of the numbered values.
pub fn scan<'v>(values: impl Iterator<Item = (usize, &'v [u8])>, budget: &Budget) -> Contents {
    let mut scanner = Scanner { budget, found: Contents::default(), value: 0, held: 0 };
    for (number, bytes) in values {
        scanner.value = number;
        if let Err(why) = scanner.scan(Cow::Borrowed(bytes), Layer::TOP) {
            scanner.give_up(why);
        }
    }
    scanner.found
}

/// Searches one value.
pub fn scan_one(value: &[u8], budget: &Budget) -> Contents {
    scan(std::iter::once((0, value)), budget)
}

#[derive(Clone, Copy)]
struct Layer {
    depth: usize,
    /// False for a guess at where a run starts, whose first bytes prove nothing.
    has_start: bool,
}

impl Layer {
    const TOP: Self = Self { depth: 0, has_start: true };

    fn inner(self) -> Self {
        Self { depth: self.depth + 1, has_start: true }
    }

    fn guessed(self) -> Self {
        Self { depth: self.depth + 1, has_start: false }
    }
}

struct Scanner<'a> {
    budget: &'a Budget,
    found: Contents,
    value: usize,
    held: usize,
}

impl Scanner<'_> {
    fn spend(&self, cost: usize) -> Scanned {
        if self.budget.spend(Work::Search, cost) { Ok(()) } else { Err(TOO_MUCH) }
    }

    /// Counts a buffer against the memory limit for as long as `work` runs.
    fn holding(&mut self, bytes: usize, work: impl FnOnce(&mut Self) -> Scanned) -> Scanned {
        self.held += bytes;
        let scanned = if self.held > MOST_HELD { Err(TOO_MUCH) } else { work(self) };
        self.held -= bytes;
        scanned
    }

    fn key(&mut self, form: &'static str, parsed: Option<PrivateKey>) -> Scanned {
        let repeats = |last: &FoundKey| last.value == self.value && last.parsed.is_none();
        if parsed.is_none() && self.found.keys.last().is_some_and(repeats) {
            return Ok(());
        }
        self.found.keys.push(FoundKey { value: self.value, form, parsed });
        self.spend(6_000)
    }

    fn give_up(&mut self, why: Obstacle) {
        if self.found.unopened.last().is_none_or(|(value, _)| *value != self.value) {
            self.found.unopened.push((self.value, why));
        }
    }

    fn scan(&mut self, mut bytes: Cow<[u8]>, layer: Layer) -> Scanned {
        if bytes.len() < SHORTEST_KEY && !archives::is_packed(&bytes) {
            return Ok(());
        }
        if layer.depth > MOST_LAYERS {
            return Err(TOO_MUCH);
        }
        let owned = |bytes: &Cow<[u8]>| if matches!(bytes, Cow::Owned(_)) { bytes.len() } else { 0 };
        let mut is_binary = false;
        for _ in 0..MOST_ESCAPE_PASSES {
            self.spend(1_200 + 4 * bytes.len())?;
            if let Some(format) = archives::unopenable(&bytes).filter(|_| layer.has_start) {
                self.give_up(format);
            }
            // Every binary form has a byte below the tab, and text has none.
            is_binary = lanes::any(&bytes, |byte| lanes::within(byte, 0, 8));
            if is_binary {
                let mut rest = None;
                self.holding(owned(&bytes), |scanner| {
                    rest = scanner.unpack(&bytes, layer)?;
                    let rest = rest.as_deref();
                    scanner.holding(rest.map_or(0, <[u8]>::len), |scanner| {
                        scanner.binary(rest.unwrap_or(&bytes), layer)
                    })
                })?;
                bytes = rest.map_or(bytes, Cow::Owned);
            }
            match self.unescape(&bytes)? {
                Some(plain) => bytes = Cow::Owned(plain),
                None => break,
            }
        }
        let text = if is_binary { legible_part(&bytes) } else { &bytes };
        if text.is_empty() {
            return Ok(());
        }
        self.holding(owned(&bytes), |scanner| {
            scanner.text(text, layer)?;
            scanner.runs(text, layer)
        })
    }
}

/// Every text form has more than sixteen printable bytes in a row, which binary data seldom has.
/// This is the span from the first such stretch to the last, with a margin for dashes outside ASCII.
#[inline(never)]
fn legible_part(bytes: &[u8]) -> &[u8] {
    const MARGIN: usize = 96;
    let printable = |byte| lanes::within(byte, b' ', b'~') | lanes::within(byte, b'\t', b'\r');
    let mut stretches = lanes::stretches(bytes, SHORTEST_KEY + 1, printable);
    let Some(first) = stretches.next() else { return &[] };
    let offset = |part: &[u8]| part.as_ptr().addr() - bytes.as_ptr().addr();
    let last = stretches.last().unwrap_or(first);
    from(until(bytes, offset(last) + last.len() + MARGIN), offset(first).saturating_sub(MARGIN))
}
