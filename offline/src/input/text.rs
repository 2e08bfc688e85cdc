//! Bytes as people save them, to text and its documents.

use memchr::memmem;

/// UTF-8, or UTF-16 with a byte-order mark, to text with plain line ends. Binary data gives `None`.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    // Concatenated files have a mark at the start of each, and DOS ends a file with Control-Z.
    for (old, new) in [("\r\n", "\n"), ("\r", "\n"), ("\u{feff}", ""), ("\u{1a}", "")] {
        if memmem::find(text.as_bytes(), old.as_bytes()).is_some() {
            text = text.replace(old, new);
        }
    }
    (!text.contains('\0')).then_some(text)
}

/// The text of one YAML document, or of a stream of JSON.
pub struct Part<'a> {
    pub first_line: usize,
    pub text: &'a str,
}

/// Splits at `---` and `...` before any parser runs, as kubectl does, so that a broken document hides no other.
pub fn split(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut lines = LineCounter::new(text, 1);
    let mut add = |start: usize, end: usize| {
        let text = text.get(start..end).unwrap_or_default();
        // A directive belongs to the next document, which is read without it.
        if !text.lines().all(|line| line.is_empty() || line.starts_with(['%', '#'])) {
            parts.push(Part { first_line: lines.at(start), text });
        }
    };
    let (mut start, mut offset) = (0, 0);
    for line in text.split_inclusive('\n') {
        if let Some((marker @ ("---" | "..."), rest)) = line.split_at_checked(3)
            && rest.bytes().next().is_none_or(|byte| byte.is_ascii_whitespace())
        {
            add(start, offset);
            start = if marker == "---" { offset } else { offset + marker.len() };
        }
        offset += line.len();
    }
    add(start, text.len());
    parts
}

pub fn newlines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Gives the lines of places in a text, in linear time if they are asked for in order.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str, first_line: usize) -> Self {
        Self { text, offset: 0, line: first_line }
    }

    /// The line of the byte at `offset`. Past the end it is the last line.
    pub fn at(&mut self, offset: usize) -> usize {
        let offset = offset.min(self.text.len().saturating_sub(1));
        let between = self.text.as_bytes().get(offset.min(self.offset)..offset.max(self.offset));
        let crossed = memchr::memchr_iter(b'\n', between.unwrap_or_default()).count();
        self.line = if offset < self.offset { self.line - crossed } else { self.line + crossed };
        self.offset = offset;
        self.line
    }

    /// The line on which `slice`, a part of the text, starts.
    pub fn of(&mut self, slice: &str) -> usize {
        self.at(slice.as_ptr().addr().saturating_sub(self.text.as_ptr().addr()))
    }
}
