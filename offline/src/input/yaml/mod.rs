//! YAML to JSON, read as kubectl reads it: kubectl's parser and `libyaml_safer` are both ports of libyaml.
//!
//! Each value stays on its line, so that whatever reads the JSON can name lines of the YAML. No tree is built.
//!
//! Not `serde-saphyr` (3.2): where `<<` follows `namespace:`, kubectl takes the merged namespace and it the other.

mod alias_budget;
mod error;
mod merge;
mod padding;
mod scalar;
mod writer;

use std::io::{BufReader, Read};

use libyaml_safer::{Encoding, EventData, Parser};

use super::SyntaxError;
use super::text::LineCounter;
pub use alias_budget::AliasBudget;
use writer::Writer;

/// One JSON value for each document.
pub fn to_json(yaml: &str, budget: &mut AliasBudget) -> Result<String, SyntaxError> {
    let padded = padding::insert(yaml);
    let is_padded = padded.len() > yaml.len();

    // kubectl ends the last line too, and without that the parser panics in a block scalar (its issue 6).
    let ending: &[u8] = if yaml.ends_with('\n') { b"" } else { b"\n" };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // It widens all that it is handed to four bytes a character, so it gets a little at a time.
    parser.set_input(BufReader::new(padded.as_bytes().chain(ending)));

    let mut lines = LineCounter::new(&padded, 1);
    let mut writer = Writer::new(yaml.len(), budget);
    loop {
        let mut event = parser.parse().map_err(|error| error::explain(&error, &padded))?;
        match &mut event.data {
            EventData::StreamEnd => return Ok(writer.finish()),
            EventData::Scalar { value, .. } if is_padded => padding::remove(value),
            _ => {}
        }
        // The parser's own line numbers also count U+0085 and U+2028, which editors do not.
        let line = lines.at(event.start_mark.index as usize);
        writer.write(event.data, line).map_err(|problem| SyntaxError { line, problem })?;
    }
}

#[cfg(test)]
mod tests;
