//! A borrowing reader of DER's tag, length and value. Unlike an ASN.1 library it can look into an
//! element that is cut short, which the key detector needs, and it allocates nothing.

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BIT_STRING: u8 = 0x03;
pub const OCTET_STRING: u8 = 0x04;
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
    #[inline(never)]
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

    /// The next element's value, if it has this tag and is whole.
    #[inline(always)]
    pub fn take(&mut self, tag: u8) -> Option<&'a [u8]> {
        // Most elements are short, and a call costs more than reading one.
        let (length, rest) = match *self.0 {
            [found, length @ 0..=0x7f, ref rest @ ..] if found == tag => (usize::from(length), rest),
            _ => self.header(tag)?,
        };
        let (value, rest) = rest.split_at_checked(length)?;
        self.0 = rest;
        Some(value)
    }

    /// As `take`, with the element's header.
    pub fn take_whole(&mut self, tag: u8) -> Option<&'a [u8]> {
        let before = self.0;
        self.take(tag)?;
        before.get(..before.len() - self.0.len())
    }

    pub fn take_any(&mut self) -> Option<(u8, &'a [u8])> {
        let tag = self.peek()?;
        Some((tag, self.take(tag)?))
    }

    pub fn enter(&mut self, tag: u8) -> Option<Self> {
        self.take(tag).map(Der)
    }

    /// A bit string of whole bytes.
    pub fn take_bits(&mut self) -> Option<&'a [u8]> {
        self.take(BIT_STRING)?.strip_prefix(&[0])
    }

    /// A non-negative integer, without leading zeros.
    pub fn take_unsigned(&mut self) -> Option<&'a [u8]> {
        self.take(INTEGER).filter(|value| value.first().is_some_and(|first| *first < 0x80)).map(trim_zeros)
    }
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
