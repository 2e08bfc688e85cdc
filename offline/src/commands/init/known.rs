//! The shape of `known.yaml`, which says what each field means.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::input::single_document;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Known {
    pub presets: Vec<KnownPreset>,
    pub public_acme: Vec<String>,
    pub add_ons: Vec<AddOn>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KnownPreset {
    pub name: String,
    /// It runs add-ons of its own, so its entries have to come before theirs.
    #[serde(default)]
    pub is_platform: bool,
    pub signs: Vec<Sign>,
}

/// Picks objects. Every field given must fit.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Sign {
    pub group: Option<String>,
    pub kind: Option<String>,
    /// A glob.
    pub name: Option<String>,
    pub label_prefix: Option<String>,
    /// The namespace that the preset is then limited to, from the object's `{namespace}` and `{name}`.
    pub holds_in: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AddOn {
    pub name: String,
    pub namespaces: Vec<String>,
    /// A preset without which the namespaces mean nothing.
    pub only_with: Option<String>,
    pub accounts: Vec<String>,
    #[serde(default)]
    pub faces_network: BTreeMap<String, String>,
}

impl Known {
    pub fn load() -> Result<Self, String> {
        serde_json::from_str(&single_document(include_bytes!("known.yaml"))?)
            .map_err(|error| error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use pki_contract::internals::contract::{glob, presets};

    use super::Known;

    #[test]
    fn it_names_real_presets_and_no_account_that_anyone_has() -> Result<(), String> {
        let known = Known::load()?;
        let conditions = known.add_ons.iter().filter_map(|add_on| add_on.only_with.as_ref());
        for name in known.presets.iter().map(|preset| &preset.name).chain(conditions) {
            assert!(presets::find(name).is_some(), "{name}");
        }
        for add_on in &known.add_ons {
            let fits = |globs: &[String], name| glob::any_fits(globs, |each| glob::fits(each, name));
            assert!(!fits(&add_on.accounts, "default") && !fits(&add_on.namespaces, "default"));
            assert!(add_on.only_with.is_some() || !add_on.namespaces.concat().contains('*'));
            assert!(add_on.faces_network.keys().all(|name| add_on.accounts.contains(name)));
        }
        Ok(())
    }
}
