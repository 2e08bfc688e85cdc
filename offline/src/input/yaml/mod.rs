//! YAML to JSON, read as kubectl reads it: kubectl's parser and `libyaml_safer` are both ports of libyaml.
//!
//! Each value stays on its line, so that whatever reads the JSON can name lines of the YAML. That, and
//! YAML 1.1's `yes` and `010`, are why this is not a serde deserializer. No tree is built.

mod allowance;
mod cause;
mod guard;
mod merge;
mod scalar;
mod writer;

use std::io::{BufReader, Read};

use libyaml_safer::{Encoding, EventData, Parser};

use super::Broken;
use super::text::LineCounter;
pub use allowance::Allowance;
use writer::Writer;

/// One JSON value for each document.
pub fn to_json(yaml: &str, allowance: &mut Allowance) -> Result<String, Broken> {
    let guarded = guard::insert(yaml);
    let has_guards = guarded.len() > yaml.len();

    // kubectl ends the last line too, and without that the parser panics in a block scalar (its issue 6).
    let ending: &[u8] = if yaml.ends_with('\n') { b"" } else { b"\n" };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // It widens all that it is handed to four bytes a character, so it gets a little at a time.
    parser.set_input(BufReader::new(guarded.as_bytes().chain(ending)));

    let mut lines = LineCounter::new(&guarded, 1);
    let mut writer = Writer::new(yaml.len(), allowance);
    loop {
        let mut event = parser.parse().map_err(|error| cause::explain(&error, &guarded))?;
        match &mut event.data {
            EventData::StreamEnd => return Ok(writer.finish()),
            EventData::Scalar { value, .. } if has_guards => guard::remove(value),
            _ => {}
        }
        // The parser's own line numbers also count U+0085 and U+2028, which editors do not.
        let line = lines.at(event.start_mark.index as usize);
        writer.write(event.data, line).map_err(|problem| Broken { line, problem })?;
    }
}

#[cfg(test)]
mod tests;
