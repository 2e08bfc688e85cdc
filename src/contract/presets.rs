//! The presets, compiled from `presets/*.yaml` by `build.rs`.

#[allow(unused_imports, reason = "which variants occur depends on the YAML files")]
use super::schema::{
    Algorithm::*, EntryRole::*, Minter::*, Names::*, Part::*, Renewal::*, Tier::*, Usage::*, *,
};

pub static PRESETS: &[(&str, &Settings)] = include!(concat!(env!("OUT_DIR"), "/presets.rs"));

pub static DEFAULT: [Choice; 1] = [Choice::named(Text::Static("cozystack"))];

pub fn find(name: &str) -> Option<&'static Settings> {
    PRESETS.iter().find(|(known, _)| *known == name).map(|(_, preset)| *preset)
}
