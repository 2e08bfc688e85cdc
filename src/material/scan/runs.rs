//! Finds runs of base64 and hex within text, joins their lines, and scans what they decode to.

use data_encoding::HEXLOWER_PERMISSIVE as HEX;
use wide::u8x16;

use super::{Layer, Obstacle, Scanned, Scanner, archives};
use crate::material::budget::cost;
use crate::material::lanes::{self, is, lower, within};
use crate::material::{der, from, pem, until};

/// Enough for a bare header line. The smallest whole key takes 52 characters.
const SHORTEST_BASE64: usize = 32;
const SHORTEST_HEX: usize = 48;
/// A space between shorter pieces parts words. After a longer piece it is a lost line end.
const SHORTEST_LINE: usize = 16;
const PEM_LINE: usize = 64;

#[inline(always)]
fn is_base64_or_space(byte: u8x16) -> u8x16 {
    let symbol = is(byte, b'+') | is(byte, b'-') | is(byte, b'_');
    within(lower(byte), b'a', b'z')
        | within(byte, b'/', b'9')
        | symbol
        | within(byte, b'\t', b'\r')
        | is(byte, b' ')
}

#[inline(always)]
fn is_hex(byte: u8x16) -> u8x16 {
    within(lower(byte), b'a', b'f') | within(byte, b'0', b'9')
}

/// Decodes characters of the standard alphabet, however many there are.
fn base64(run: &[u8]) -> Vec<u8> {
    let (whole, tail) = (until(run, run.len() / 4 * 4), from(run, run.len() / 4 * 4));
    let mut bytes = Vec::with_capacity(whole.len() / 4 * 3 + 3);
    let mut last = *b"AAAA";
    last.iter_mut().zip(tail).for_each(|(slot, character)| *slot = *character);
    for part in [whole, &last] {
        // Only characters of the alphabet get here.
        let _ = base64_simd::STANDARD_NO_PAD.decode_append(part, &mut bytes);
    }
    bytes.truncate(run.len() * 3 / 4);
    bytes
}

fn standardise(run: &mut [u8]) {
    if memchr::memchr2(b'-', b'_', run).is_some() {
        for character in run {
            *character = if *character == b'-' {
                b'+'
            } else if *character == b'_' {
                b'/'
            } else {
                *character
            };
        }
    }
}

fn starts_packed(piece: &[u8]) -> bool {
    let mut head = until(piece, 20).to_vec();
    standardise(&mut head);
    archives::is_packed(&base64(&head)) || HEX.decode(&head).is_ok_and(|bytes| archives::is_packed(&bytes))
}

impl Scanner<'_> {
    pub(super) fn runs(&mut self, mut text: &[u8], layer: Layer) -> Scanned {
        let mut run = Vec::new();
        while let Some(first) = lanes::stretches(text, SHORTEST_BASE64, is_base64_or_space).next() {
            let mut stretch = Some(first);
            while let Some(lines) = stretch {
                self.spend(cost::STEP + cost::SKIM * lines.len())?;
                text = from(text, lines.as_ptr().addr() - text.as_ptr().addr() + lines.len());
                let last = self.stretch(lines, &mut run, layer)?;
                stretch = None;
                if last >= SHORTEST_BASE64 {
                    self.spend(cost::LAYER)?;
                    stretch = next_line(text, from(lines, lines.trim_ascii_end().len()));
                }
            }
            self.flush(&mut run, layer)?;
        }
        Ok(())
    }

    /// Parts a stretch into pieces, at white space and at the dashes of armour, and joins those
    /// that read as the lines of one run. Returns the length of the last piece, whose run stays open.
    fn stretch(&mut self, mut rest: &[u8], run: &mut Vec<u8>, layer: Layer) -> Result<usize, Obstacle> {
        let (mut previous, mut pieces) = (0, usize::from(!run.is_empty()));
        loop {
            if previous == PEM_LINE && !run.is_empty() {
                let before = run.len();
                rest = pem::join_full_lines(rest, run);
                let lines = (run.len() - before) / PEM_LINE;
                pieces += lines;
                self.spend(cost::STEP * lines)?;
            }
            let (length, is_armour) = piece_length(rest);
            let (piece, after) = (until(rest, length), from(rest, length));
            // A comment mark such as `//` or `--` between two lines.
            if previous >= SHORTEST_BASE64 && matches!(rest, [b'/', b'/', b' ', ..] | [b'-', b'-', b' ', ..])
            {
                rest = after.trim_ascii_start();
                self.spend(cost::STEP + cost::PASS * (after.len() - rest.len()))?;
                continue;
            }
            // A piece of another length than its predecessor may follow a word rather than a line.
            let is_irregular = pieces > 0 && length > previous || pieces == 1 && length != previous;
            if is_irregular && length >= SHORTEST_LINE {
                self.spend(cost::LAYER)?;
                if starts_packed(piece) {
                    self.flush(run, layer)?;
                }
            }
            if run.is_empty() {
                pieces = 0;
            }
            // Doubling, as a Vec would, could hold twice a value of several MiB.
            if run.capacity() - run.len() < length {
                run.reserve_exact(length.max(run.len() / 2).max(2048));
            }
            run.extend_from_slice(piece);
            (previous, pieces) = (length, pieces + 1);
            let gap = after
                .iter()
                .take_while(|byte| if is_armour { **byte == b'-' } else { **byte <= b' ' })
                .count();
            self.spend(cost::STEP + cost::PASS * gap)?;
            rest = from(after, gap);
            let ends_line = || until(after, gap).iter().any(|byte| matches!(byte, b'\n' | b'\r'));
            if rest.is_empty() && !is_armour {
                return Ok(length);
            }
            if is_armour || length < SHORTEST_LINE && !ends_line() {
                self.flush(run, layer)?;
            }
        }
    }

    #[inline]
    fn flush(&mut self, run: &mut Vec<u8>, layer: Layer) -> Scanned {
        if run.len() >= SHORTEST_BASE64 {
            self.holding(run.capacity(), |scanner| scanner.run(run, layer))?;
        }
        run.clear();
        Ok(())
    }

    fn run(&mut self, run: &mut [u8], layer: Layer) -> Scanned {
        self.spend(cost::LAYER + 2 * cost::SKIM * run.len())?;
        standardise(run);
        let aligned = base64(run);
        if der::is_one_sequence(&aligned) {
            return self.scan(aligned.into(), layer.inner());
        }
        self.scan(aligned.into(), layer.inner())?;
        for hex in lanes::stretches(run, SHORTEST_HEX, is_hex) {
            let starts_run = hex.as_ptr() == run.as_ptr()
                || run.get(2..).is_some_and(|after_0x| hex.as_ptr() == after_0x.as_ptr());
            for (skipped, layer) in
                [(0, if starts_run { layer.inner() } else { layer.guessed() }), (1, layer.guessed())]
            {
                self.spend(cost::PASS * hex.len())?;
                let digits = from(hex, skipped);
                self.scan(HEX.decode(until(digits, digits.len() & !1)).unwrap_or_default().into(), layer)?;
            }
            if hex.len() == run.len() {
                return Ok(());
            }
        }
        // A word or a path may be joined to the front, so the encoding may start at any offset.
        (1..4).try_for_each(|skipped| {
            self.spend(cost::CANDIDATE + cost::SKIM * run.len())?;
            self.scan(base64(from(run, skipped)).into(), layer.guessed())
        })
    }

    /// Reads `30:82`, `30 82` or `0x30, 0x82` around the separator at `at`. Returns how far it got.
    pub(super) fn separated_hex(&mut self, text: &[u8], at: usize, layer: Layer) -> Result<usize, Obstacle> {
        let pair = |text: &[u8]| match text {
            [high, low, rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphanumeric) => {
                u8::try_from(char::from(*high).to_digit(16)? << 4 | char::from(*low).to_digit(16)?).ok()
            }
            _ => None,
        };
        let first = at.checked_sub(2).filter(|before| pair(from(text, *before)).is_some());
        let (mut rest, mut bytes) = (from(text, first.unwrap_or(at + 1)), Vec::new());
        while let Some(byte) = pair(rest) {
            bytes.push(byte);
            let gap = from(rest, 2).iter().take(16).take_while(|byte| b":, \t\r\n".contains(byte)).count();
            self.spend(cost::WALK * (1 + gap))?;
            rest = from(rest, 2 + gap);
            rest = rest.strip_prefix(b"0x").unwrap_or(rest);
        }
        if bytes.len() >= SHORTEST_HEX / 2 {
            self.scan(bytes.into(), layer.guessed())?;
        }
        Ok((text.len() - rest.len()).saturating_sub(at + 2))
    }
}

/// The stretch that continues a long line across a comment mark, or across the quotes and commas of
/// a list of lines. `space` is what followed the line. Joining too much does no harm, since every
/// offset of a run is tried.
fn next_line<'t>(text: &'t [u8], space: &[u8]) -> Option<&'t [u8]> {
    const LONGEST_MARK: usize = 32;
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_=".contains(byte);
    let start = until(text, LONGEST_MARK + 4).windows(4).position(|word| word.iter().all(is_letter))?;
    let (mark, line) = text.split_at_checked(start)?;
    let parts_lines = until(space, 4).iter().chain(mark).any(|byte| b"\n\r\"'".contains(byte));
    (parts_lines && !mark.contains(&b'=') && !line.starts_with(b"=")).then(|| {
        until(line, lanes::find(line, 0, |[byte, ..]| !is_base64_or_space(byte)).unwrap_or(line.len()))
    })
}

/// Up to the first white space or five dashes, and whether it was the dashes.
fn piece_length(stretch: &[u8]) -> (usize, bool) {
    let end =
        |[a, b, c, d]: [u8x16; 4]| within(a, 0, b' ') | is(a, b'-') & is(b, b'-') & is(c, b'-') & is(d, b'-');
    let mut at = 0;
    while let Some(found) = lanes::find(stretch, at, end) {
        match from(stretch, found) {
            [b'-', _, _, _, b'-', ..] => return (found, true),
            [b'-', ..] => at = found + 4,
            _ => return (found, false),
        }
    }
    (stretch.len(), false)
}
