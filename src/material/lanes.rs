//! Searches sixteen bytes at a time, so that ordinary text costs little however many forms are sought.

use wide::u8x16;

use super::{from, until};

/// A byte that no search looks for and that ends every stretch.
const PADDING: u8 = 0xff;

#[inline(always)]
pub fn is(lane: u8x16, byte: u8) -> u8x16 {
    lane.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
pub fn within(lane: u8x16, low: u8, high: u8) -> u8x16 {
    let offset = lane - u8x16::splat(low);
    offset.min(u8x16::splat(high - low)).simd_eq(offset)
}

/// Letters in lower case; other bytes change too.
#[inline(always)]
pub fn lower(lane: u8x16) -> u8x16 {
    lane | u8x16::splat(0x20)
}

fn padded(bytes: &[u8]) -> [u8; 19] {
    let mut window = [PADDING; 19];
    let bytes = until(bytes, 19);
    if let Some(head) = window.get_mut(..bytes.len()) {
        head.copy_from_slice(bytes);
    }
    window
}

/// One bit for each of sixteen positions. The test sees the byte there and the three after it.
#[inline(always)]
fn mask(window: &[u8; 19], test: &impl Fn([u8x16; 4]) -> u8x16) -> u32 {
    let lane = |offset| u8x16::from_array(from(window, offset).first_chunk().copied().unwrap_or_default());
    test([lane(0), lane(1), lane(2), lane(3)]).to_bitmask()
}

/// The first position from `start` on at which the test holds.
#[inline(always)]
pub fn find(bytes: &[u8], start: usize, test: impl Fn([u8x16; 4]) -> u8x16) -> Option<usize> {
    let mut rest = bytes.get(start..)?;
    let first = |rest: &[u8], hits: u32| bytes.len() - rest.len() + hits.trailing_zeros() as usize;
    while let Some(window) = rest.first_chunk() {
        let hits = mask(window, &test);
        if hits != 0 {
            return Some(first(rest, hits));
        }
        rest = from(rest, 16);
    }
    [rest, from(rest, 16)].into_iter().filter(|rest| !rest.is_empty()).find_map(|rest| {
        let hits = mask(&padded(rest), &test);
        (hits != 0).then(|| first(rest, hits)).filter(|at| *at < bytes.len())
    })
}

/// Whether any byte passes the test. It looks at 64 at a time, since Wasmtime checks the clock on
/// every turn of a loop.
#[inline(always)]
pub fn any(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> bool {
    let (blocks, rest) = bytes.as_chunks();
    blocks.iter().any(|block| any_of_64(block, &test)) || find(rest, 0, |[byte, ..]| test(byte)).is_some()
}

#[inline(always)]
pub fn any_of_64(block: &[u8; 64], test: impl Fn(u8x16) -> u8x16) -> bool {
    let lane = |at| test(u8x16::from_array(from(block, at).first_chunk().copied().unwrap_or_default()));
    (lane(0) | lane(16) | lane(32) | lane(48)).to_bitmask() != 0
}

/// The maximal stretches of bytes of one class that are at least `shortest` long, which is over 16.
#[inline(always)]
pub fn stretches(
    mut rest: &[u8],
    shortest: usize,
    class: impl Fn(u8x16) -> u8x16,
) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (mut at, mut start) = (0, 0);
        while rest.len() - start >= shortest {
            let chunk = from(rest, at).first_chunk().copied();
            let chunk = chunk.or_else(|| padded(from(rest, at)).first_chunk().copied())?;
            let breaks = !class(u8x16::from_array(chunk)).to_bitmask() as u16;
            let end = at + breaks.trailing_zeros() as usize;
            if breaks != 0 {
                if end - start >= shortest {
                    let stretch = from(until(rest, end), start);
                    rest = from(rest, end);
                    return Some(stretch);
                }
                start = rest.len().min(at + 16 - breaks.leading_zeros() as usize);
            }
            at += 16;
            while breaks == 0
                && from(rest, at).first_chunk().is_some_and(|block| !any_of_64(block, |byte| !class(byte)))
            {
                at += 64;
            }
        }
        None
    })
}
