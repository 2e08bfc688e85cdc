//! `annotate MODULE METADATA OUTPUT` does what `kwctl annotate` does: policy-server refuses a module
//! that lacks the metadata section.

use std::error::Error;
use std::{env, fs};

use wasm_encoder::{CustomSection, Section};

fn main() -> Result<(), Box<dyn Error>> {
    let [module, metadata, output] = env::args()
        .skip(1)
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| "usage: annotate MODULE METADATA OUTPUT")?;
    let mut metadata: serde_json::Value = yaml_serde::from_str(&fs::read_to_string(metadata)?)?;
    metadata["protocolVersion"] = "v1".into();
    let mut wasm = fs::read(module)?;
    CustomSection { name: "io.kubewarden.metadata".into(), data: serde_json::to_vec(&metadata)?.into() }
        .append_to(&mut wasm);
    Ok(fs::write(output, wasm)?)
}
