//! `bundle-web WASM FOLDER` does what the wasm-bindgen program does, at the version in `Cargo.lock`:
//! it writes `core_bg.wasm`, the glue `core.js` and its types.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [wasm, folder] = arguments.as_slice() else { return Err("usage: bundle-web WASM FOLDER".into()) };
    Bindgen::new()
        .input_path(wasm)
        .out_name("core")
        .web(true)?
        .typescript(true)
        // The module is handed to the glue, which must not know how to fetch it.
        .omit_default_module_path(true)
        .remove_name_section(true)
        .generate(folder)?;
    Ok(())
}
