//! `seed FOLDER` writes the test fixtures as corpora for the fuzz targets.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use pki_contract_e2e::containers::{WRAPPINGS, harmless_forms, key_forms};
use pki_contract_e2e::pki::{CA, LEAF, RSA_LEAF};
use pki_contract_e2e::{examples, host, objects, workloads};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seed FOLDER")?);
    let forms: Vec<_> = key_forms().into_iter().chain(harmless_forms()).map(|(_, value)| value).collect();
    let wrapped = WRAPPINGS.iter().map(|(_, wrap)| wrap(&LEAF.traditional_der));
    let pairs = [&*LEAF, &*RSA_LEAF, &*CA]
        .map(|identity| format!("{}{}{}", identity.crt, CA.crt, identity.key).into_bytes());
    let mut payloads: Vec<_> = workloads::typical()
        .iter()
        .take(6)
        .map(|(_, object)| host::payload(&objects::request(object, Some(object)), &json!({})))
        .collect();
    for review in examples::all() {
        payloads.push(host::payload(&examples::request(&review)?, &examples::settings(&review)?));
    }
    let pem =
        forms.iter().cloned().chain(pairs).chain([CA.crt_der.clone(), RSA_LEAF.key_der.clone()]).collect();
    for (target, inputs) in
        [("detector", forms.into_iter().chain(wrapped).collect()), ("pem", pem), ("validate", payloads)]
    {
        fs::create_dir_all(folder.join(target))?;
        for (number, input) in Vec::into_iter(inputs).enumerate() {
            fs::write(folder.join(target).join(format!("seed-{number}")), input)?;
        }
    }
    Ok(())
}
