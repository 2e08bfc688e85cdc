//! `bundle-web WASM FOLDER EXAMPLE` writes `core.js`: wasm-bindgen's glue, with the module and the
//! example inside it. The page then fetches nothing, so it can forbid all connections and open from a file.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [wasm, folder, example] = env::args()
        .skip(1)
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| "usage: bundle-web WASM FOLDER EXAMPLE")?;
    let mut output =
        Bindgen::new().input_path(wasm).no_modules(true)?.remove_name_section(true).generate_output()?;
    let module = BASE64_STANDARD.encode(output.wasm_mut().emit_wasm());
    let example = serde_json::to_string(&fs::read_to_string(example)?)?;
    Ok(fs::write(
        Path::new(&folder).join("core.js"),
        format!("{}\nconst CORE_BASE64 = \"{module}\";\nconst EXAMPLE = {example};\n", output.js()),
    )?)
}
