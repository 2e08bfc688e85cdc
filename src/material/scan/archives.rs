//! Opens gzip, zip and tar. Members are scanned one layer down, and the bytes around them stay with
//! the caller, so nothing is inflated twice and a file name or trailing text is still searched.
//! The `zip` and `tar` crates read only whole archives from their start, and report no work to a budget.

use std::sync::LazyLock;

use crc::{Crc, Table};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use super::{Layer, MOST_PACKED_LAYERS, Obstacle, Scanned, Scanner, TOO_MUCH};
use crate::material::Work;
use crate::material::budget::{Purpose, cost};
use crate::material::lanes::{self, is};
use crate::material::{from, until};

const GZIP: &[u8] = b"\x1f\x8b\x08";
const ZIP: &[u8] = b"PK\x03\x04";
const ZIP_END: &[u8] = b"PK\x05\x06";
const CORRUPT: Obstacle = "compressed data that is corrupt";
const TAR_BLOCK: usize = 512;
/// Built on first use. As a constant it would take 16 KiB of the module's 2 MiB.
static CRC32: LazyLock<Box<Crc<u32, Table<16>>>> =
    LazyLock::new(|| Box::new(Crc::<u32, Table<16>>::new(&crc::CRC_32_ISO_HDLC)));

/// Formats that are recognised and not opened.
pub fn unopenable(bytes: &[u8]) -> Option<Obstacle> {
    match bytes {
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some("xz data"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Some("zstd data"),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, 0x26, 0x53, 0x59, ..] => Some("bzip2 data"),
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Some("a 7z archive"),
        _ => None,
    }
}

pub fn is_packed(bytes: &[u8]) -> bool {
    matches!(bytes, [0x1f, 0x8b, 8, ..] | [b'P', b'K', 3, 4, ..]) || unopenable(bytes).is_some()
}

fn little_endian(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(from(bytes, at).get(..width)?.iter().rev().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

/// Where a member's own bytes start and end.
type Member = Option<(usize, usize)>;

impl Scanner<'_> {
    /// Scans every member. Returns the other bytes if there was any member.
    pub(super) fn unpack(&mut self, bytes: &[u8], layer: Layer) -> Result<Option<Vec<u8>>, Obstacle> {
        self.spend(cost::SKIM * bytes.len())?;
        let (mut rest, mut kept, mut at) = (Vec::new(), 0, 0);
        let mut cut = |start: usize, end: usize| {
            rest.extend_from_slice(bytes.get(kept..start).unwrap_or_default());
            rest.push(0);
            kept = end;
            end
        };
        while let Some(size) = tar_member(from(bytes, at)) {
            let start = at + TAR_BLOCK;
            let member = until(from(bytes, start), size);
            self.scan(member.into(), layer.inner())?;
            at = cut(start, start + member.len()).next_multiple_of(TAR_BLOCK);
        }
        let signature = |[a, b, c, _]: [_; 4]| {
            is(a, 0x1f) & is(b, 0x8b) & is(c, 8) | is(a, b'P') & is(b, b'K') & is(c, 3)
        };
        let mut next_member = layer.has_start.then_some(0);
        while let Some(found) = lanes::find(bytes, at, signature) {
            self.spend(cost::CANDIDATE)?;
            // Three bytes occur by chance in the middle of random data, so only a start can be corrupt.
            let certain = Some(found) == next_member;
            let packed = from(bytes, found);
            let member = if packed.starts_with(GZIP) {
                self.gzip(packed, layer, certain)?
            } else {
                self.zip(packed, layer, certain)?
            };
            if certain && packed.starts_with(ZIP) && memchr::memmem::rfind(packed, ZIP_END).is_none() {
                self.give_up(CORRUPT);
            }
            at = member.map_or(found + 1, |(start, end)| {
                // Without its signature, the header cannot pass for a corrupt member after unescaping.
                cut(found, found + 2);
                cut(found + start, found + end)
            });
            // Another gzip member may follow the eight bytes of a trailer.
            next_member = member
                .filter(|_| packed.starts_with(GZIP))
                .map(|_| at + 8)
                .filter(|next| from(bytes, *next).starts_with(GZIP));
        }
        Ok((kept > 0).then(|| {
            rest.extend_from_slice(from(bytes, kept));
            rest
        }))
    }

    fn gzip(&mut self, bytes: &[u8], layer: Layer, certain: bool) -> Result<Member, Obstacle> {
        let start = gzip_header(bytes).unwrap_or(bytes.len());
        let (plain, used) = self.inflate(from(bytes, start))?;
        let end = used.map(|used| start + used);
        let trailer = [CRC32.checksum(&plain) as usize, plain.len()].map(Some);
        let end = end.filter(|end| [0, 4].map(|at| little_endian(bytes, end + at, 4)) == trailer);
        // What came out before an error may still hold a key, and that much text is no chance signature.
        if end.is_none() && (certain || plain.len() > 4096 && plain.is_ascii()) {
            self.give_up(CORRUPT);
        }
        if end.is_some() || layer.depth < MOST_PACKED_LAYERS {
            self.member(plain, layer)?;
        }
        Ok(end.map(|end| (start, end)))
    }

    /// Reads a member by its local header, so a zip without its directory is opened too.
    fn zip(&mut self, bytes: &[u8], layer: Layer, certain: bool) -> Result<Member, Obstacle> {
        let field = |at, width| little_endian(bytes, at, width);
        let header = || {
            field(4, 1).filter(|version| *version <= 63 && bytes.starts_with(ZIP))?;
            let method = field(8, 2).filter(|method| *method < 100)?;
            Some((field(6, 2)?, method, field(14, 4)?, field(18, 4)?, 30 + field(26, 2)? + field(28, 2)?))
        };
        let Some((flags, method, checksum, size, start)) =
            header().filter(|(.., start)| *start <= bytes.len())
        else {
            if certain && bytes.starts_with(ZIP) {
                self.give_up(CORRUPT);
            }
            return Ok(None);
        };
        let (is_encrypted, is_streamed) = (flags & 1 != 0, flags & 8 != 0);
        let packed = from(bytes, start);
        match method {
            _ if is_encrypted => self.give_up("an encrypted zip"),
            0 => match packed.get(..size).filter(|_| !is_streamed) {
                Some(stored) => {
                    return self.scan(stored.into(), layer.inner()).map(|()| Some((start, start + size)));
                }
                // Its size comes after it. It is not compressed, so the caller's search covers it.
                None => {
                    if let Some(format) = unopenable(packed) {
                        self.give_up(format);
                    }
                }
            },
            8 => {
                let (plain, used) = self.inflate(packed)?;
                let sum = Some(CRC32.checksum(&plain) as usize);
                let sound = |used: usize| match is_streamed {
                    true => [0, 4].iter().any(|skip| little_endian(packed, used + skip, 4) == sum),
                    false => Some(checksum) == sum,
                };
                if !used.is_some_and(sound) {
                    self.give_up(CORRUPT);
                }
                self.member(plain, layer)?;
                return Ok(used.map(|used| (start, start + used)));
            }
            _ => self.give_up("a zip member that is not stored or deflated"),
        }
        Ok(None)
    }

    fn member(&mut self, plain: Vec<u8>, layer: Layer) -> Scanned {
        if layer.depth >= MOST_PACKED_LAYERS {
            self.give_up("compressed data inside six or more layers of encoding");
            return Ok(());
        }
        self.scan(plain.into(), layer.inner())
    }

    /// What came out, and the input's length if the stream ended well. It stops at every block,
    /// because a few bytes of empty blocks each make the inflater build its tables again.
    fn inflate(&mut self, packed: &[u8]) -> Result<(Vec<u8>, Option<usize>), Obstacle> {
        const FLAGS: u32 = TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF | TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY;
        let room = self.budget.left(Work::Inflation).saturating_add(1);
        let mut state = Box::<DecompressorOxide>::default();
        let (mut plain, mut read, mut written) = (vec![0; room.min(1024)], 0, 0);
        let outcome = loop {
            let (status, used, made) = decompress(&mut state, from(packed, read), &mut plain, written, FLAGS);
            (read, written) = (read + used, written + made);
            self.spend(cost::DEFLATE_BLOCK + cost::PASS * made + cost::WALK * used)?;
            if !self.budget.spend(Work::Inflation, made) {
                // Later values must not get to inflate the same amount again.
                let _ = self.budget.spend(Work::Inflation, self.budget.left(Work::Inflation));
                self.give_up(match self.budget.purpose {
                    Purpose::Request | Purpose::Offline => "more than 8 MiB of compressed content",
                    Purpose::File(_) => "compressed content of more than 32 MiB plus 16 times its size",
                });
                break None;
            }
            match status {
                TINFLStatus::Done => break Some(read),
                TINFLStatus::BlockBoundary => {}
                TINFLStatus::HasMoreOutput => {
                    let size = room.min(plain.len() * 4);
                    if self.held + plain.len() + size > self.budget.most_held() {
                        return Err(TOO_MUCH);
                    }
                    plain.reserve_exact(size - plain.len());
                    plain.resize(size, 0);
                }
                _ => break None,
            }
        };
        plain.truncate(written);
        plain.shrink_to_fit();
        Ok((plain, outcome))
    }
}

/// The length of the header (RFC 1952).
fn gzip_header(bytes: &[u8]) -> Option<usize> {
    let flags = bytes.get(3).filter(|flags| **flags < 0x20)?;
    let mut end = 10;
    if flags & 4 != 0 {
        end += 2 + little_endian(bytes, end, 2)?;
    }
    for _name_or_comment in [8, 16].iter().filter(|flag| flags & *flag != 0) {
        end += memchr::memchr(0, until(from(bytes, end), 4096))? + 1;
    }
    Some(end + usize::from(flags & 2)).filter(|end| *end < bytes.len())
}

/// The size of the member whose header starts the bytes.
fn tar_member(bytes: &[u8]) -> Option<usize> {
    let header = bytes.get(..TAR_BLOCK).filter(|header| from(header, 257).starts_with(b"ustar"))?;
    let digits = std::str::from_utf8(header.get(124..136)?).ok()?;
    usize::from_str_radix(digits.trim_matches(['\0', ' ']), 8).ok()
}
