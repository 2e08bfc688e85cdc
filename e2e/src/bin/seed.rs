//! `seed FOLDER` writes the first inputs of each fuzz target.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use pki_contract_e2e::seeds;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seed FOLDER")?);
    for (target, inputs) in [
        ("detector", seeds::detector()),
        ("pem", seeds::pem()),
        ("change", seeds::change()),
        ("validate", seeds::validate()),
    ] {
        fs::create_dir_all(folder.join(target))?;
        for (number, input) in inputs.iter().enumerate() {
            fs::write(folder.join(target).join(format!("seed-{number}")), input)?;
        }
    }
    Ok(())
}
