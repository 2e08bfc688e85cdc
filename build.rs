//! Compiles `presets/*.yaml` into Rust statics. Every request gets a fresh instance of the module,
//! so a preset that had to be parsed would be parsed on every write.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

#[allow(dead_code, unused_imports, reason = "only the types are needed here")]
#[path = "src/contract/schema/mod.rs"]
mod schema;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=presets");
    let mut paths =
        fs::read_dir("presets")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    paths.sort();
    let mut code = String::from("&[");
    for path in paths {
        let preset: schema::Settings = yaml_serde::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        // The schema's types print as the Rust expressions that build them.
        write!(code, "({:?}, &{preset:?}),", path.file_stem().unwrap_or_default())?;
    }
    code.push(']');
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("presets.rs"), code)?)
}
