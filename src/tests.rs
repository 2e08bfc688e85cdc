//! Holds the presets, the docs and the packaging files to the code.

mod packaging;
mod plan;
mod schema;

use std::fs;

use serde_json::Value;

use crate::contract::presets::PRESETS;
use crate::contract::schema::Settings;
use crate::contract::validation;
use crate::rules::settings;

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn yaml(text: &str) -> Value {
    yaml_serde::from_str(text).unwrap()
}

/// Fails unless the generated file has this text. With `UPDATE_GENERATED` set, it writes the file.
#[track_caller]
fn assert_generated(path: &str, text: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some()
        && !fs::read_to_string(path).is_ok_and(|old| old == text)
    {
        fs::write(path, text).unwrap();
    }
    assert!(read(path) == text, "{path} is out of date; run `make generated`");
}

#[test]
fn settings_read_back_as_they_were_written() {
    let files = PRESETS.iter().map(|(name, _)| format!("presets/{name}.yaml"));
    for path in files.chain(["e2e/tests/rules/stored-settings.yaml".into()]) {
        let settings: Settings = yaml_serde::from_str(&read(&path)).unwrap();
        let written = serde_json::to_string(&settings).unwrap();
        assert_eq!(*settings::load(&written).unwrap().settings, settings, "{path}");
    }
    let sparse = r#"{"presets":[],"certificates":[{"allow":{"isCA":false,"minDuration":"1500000000ns"}}]}"#;
    assert_eq!(serde_json::to_string(&*settings::load(sparse).unwrap().settings).unwrap(), sparse);
}

#[test]
fn each_compiled_preset_is_its_file_and_is_valid() {
    for (name, compiled) in PRESETS {
        let parsed: Settings = yaml_serde::from_str(&read(&format!("presets/{name}.yaml"))).unwrap();
        assert_eq!(format!("{parsed:?}"), format!("{compiled:?}"));
        assert_eq!(validation::check(compiled), Ok(()), "{name}");
        assert_eq!(settings::check_names(compiled), Ok(()), "{name}");
    }
}

#[test]
fn the_docs_name_every_setting_preset_and_engine() {
    let (schema, settings) = (schema::of_settings(), read("docs/settings.md"));
    for definition in schema["$defs"].as_object().unwrap().values().chain([&schema]) {
        for key in definition["properties"].as_object().into_iter().flat_map(|properties| properties.keys()) {
            assert!(settings.contains(&format!("`{key}`")), "docs/settings.md lacks {key}");
        }
    }
    for (name, preset) in PRESETS {
        for (path, text) in [("docs/presets.md", format!("`{name}`")), ("questions-ui.yml", name.to_string())]
        {
            assert!(read(path).contains(&text), "{path} lacks {name}");
        }
        for owner in
            preset.engines.iter().filter(|_| *name == "cozystack").filter_map(|engine| engine.owner.as_ref())
        {
            assert!(
                read("docs/cozystack.md").contains(&format!("`{owner}`")),
                "docs/cozystack.md lacks {owner}"
            );
        }
    }
    assert!(read("docs/own-engine.md").contains(&read("examples/own-engine.settings.yaml")));
}
