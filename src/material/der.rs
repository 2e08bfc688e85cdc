//! A borrowing reader of tag, length and value, for two jobs that an ASN.1 library cannot do. The key
//! detector looks into elements that are cut short, and `strict` must stop reading exactly where Go does.

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BIT_STRING: u8 = 0x03;
pub const OCTET_STRING: u8 = 0x04;
pub const NULL: u8 = 0x05;
pub const OID: u8 = 0x06;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;

pub const fn explicit(number: u8) -> u8 {
    0xa0 | number
}

#[derive(Clone, Copy)]
pub struct Der<'a>(pub &'a [u8]);

impl<'a> Der<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(self) -> Option<u8> {
        self.0.first().copied()
    }

    /// The length that the next element declares, and all bytes after its header.
    #[inline]
    pub fn header(self, tag: u8) -> Option<(usize, &'a [u8])> {
        let (length, rest) = match *self.0 {
            [found, ..] if found != tag => return None,
            [_, a @ 0..=0x7f, ref rest @ ..] => (u32::from(a), rest),
            [_, 0x81, a, ref rest @ ..] => (u32::from(a), rest),
            [_, 0x82, a, b, ref rest @ ..] => (u32::from_be_bytes([0, 0, a, b]), rest),
            [_, 0x83, a, b, c, ref rest @ ..] | [_, 0x84, 0, a, b, c, ref rest @ ..] => {
                (u32::from_be_bytes([0, a, b, c]), rest)
            }
            _ => return None,
        };
        Some((length as usize, rest))
    }

    /// The next element's value, if it has this tag and is whole. Its length may be written in any way.
    pub fn take_ber(&mut self, tag: u8) -> Option<&'a [u8]> {
        let (length, rest) = self.header(tag)?;
        let (value, rest) = rest.split_at_checked(length)?;
        self.0 = rest;
        Some(value)
    }

    /// As `take_ber`, but the length must be written in the shortest way, as DER and Go demand.
    #[inline]
    pub fn take(&mut self, tag: u8) -> Option<&'a [u8]> {
        match *self.0 {
            [_, 0x81, ..0x80, ..] | [_, 0x82..=0xff, 0, ..] => None,
            _ => self.take_ber(tag),
        }
    }

    /// As `take_ber`, with the element's header.
    pub fn take_whole(&mut self, tag: u8) -> Option<&'a [u8]> {
        let before = self.0;
        self.take_ber(tag)?;
        before.get(..before.len() - self.0.len())
    }

    /// The next element's tag and value. Go reads no tag of several bytes.
    pub fn take_any(&mut self) -> Option<(u8, &'a [u8])> {
        let tag = self.peek().filter(|tag| tag & 0x1f != 0x1f)?;
        Some((tag, self.take(tag)?))
    }

    pub fn enter(&mut self, tag: u8) -> Option<Self> {
        self.take(tag).map(Der)
    }

    /// The contents of an element that may be absent, which is as good as empty.
    pub fn enter_optional(&mut self, tag: u8) -> Option<Self> {
        if self.peek() == Some(tag) { self.enter(tag) } else { Some(Der(&[])) }
    }

    /// An integer's two's complement, which must have no needless first byte.
    pub fn take_integer(&mut self, tag: u8) -> Option<&'a [u8]> {
        self.take(tag).filter(|digits| !matches!(digits, [] | [0, ..0x80, ..] | [0xff, 0x80..=0xff, ..]))
    }

    pub fn take_i64(&mut self, tag: u8) -> Option<i64> {
        let digits = self.take_integer(tag).filter(|digits| digits.len() <= 8)?;
        let sign = if *digits.first()? < 0x80 { 0 } else { -1 };
        Some(digits.iter().fold(sign, |sum, digit| sum << 8 | i64::from(*digit)))
    }

    /// An object identifier whose numbers each fit into 31 bits, as Go demands.
    pub fn take_oid(&mut self) -> Option<&'a [u8]> {
        let fits = |number: &[u8]| number.len() < 5 || matches!(number, [..=0x87, _, _, _, _]);
        self.take(OID).filter(|oid| is_oid(oid) && (oid.len() < 5 || oid_numbers(oid).all(fits)))
    }
}

fn oid_numbers(oid: &[u8]) -> impl Iterator<Item = &[u8]> {
    oid.split_inclusive(|byte| *byte < 0x80)
}

/// Each number is whole and has no needless first byte.
pub fn is_oid(oid: &[u8]) -> bool {
    matches!(oid, [.., ..0x80]) && oid_numbers(oid).all(|number| number.first() != Some(&0x80))
}

pub fn trim_zeros(mut number: &[u8]) -> &[u8] {
    while let [0, rest @ ..] = number {
        number = rest;
    }
    number
}

/// The bytes are exactly one SEQUENCE.
pub fn is_one_sequence(bytes: &[u8]) -> bool {
    Der(bytes).header(SEQUENCE).is_some_and(|(length, rest)| length == rest.len())
}
