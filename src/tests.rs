//! Holds the presets, the docs and the packaging files to the code.

use std::fs;

use serde_json::{Value, json};

use crate::contract::presets::PRESETS;
use crate::contract::schema::{Choice, Preset, Settings};
use crate::contract::validation;
use crate::rules::registry::RULES;
use crate::rules::settings;

impl schemars::JsonSchema for Choice {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Choice".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [{"enum": preset_names()}, generator.subschema_for::<Preset>()]})
    }
}

fn preset_names() -> Vec<&'static str> {
    PRESETS.iter().map(|(name, _)| *name).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn yaml(text: &str) -> Value {
    yaml_serde::from_str(text).unwrap()
}

fn schema() -> Value {
    let mut schema = schemars::schema_for!(Settings).to_value();
    schema["title"] = "pki-contract settings".into();
    schema["$defs"]["Preset"]["properties"]["name"] = json!({"enum": preset_names()});
    // `false` is what YAML 1.1 makes of `off`.
    schema["$defs"]["Action"] = json!({"enum": ["deny", "warn", "off", "quarantine", false]});
    let rules = json!({"enum": RULES.iter().map(|rule| rule.name).collect::<Vec<_>>()});
    schema["properties"]["rules"]["propertyNames"] = json!({"$ref": "#/$defs/Rule"});
    schema["$defs"]["Exception"]["properties"]["rules"]["items"] = json!({"$ref": "#/$defs/Rule"});
    schema["$defs"]["Rule"] = rules;
    let kinds = json!({"enum": settings::listable_kinds()});
    schema["properties"]["kinds"]["items"] = kinds.clone();
    for terms in ["Entry", "Override"] {
        let term = &mut schema["$defs"][terms]["properties"]["referencedBy"];
        *term = json!({"description": term["description"], "anyOf": [kinds, {"type": "null"}]});
    }
    schema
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
fn the_json_schema_is_current() {
    let current = format!("{:#}\n", schema());
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write("settings.schema.json", &current).unwrap();
    }
    assert!(read("settings.schema.json") == current, "run `make generated`");
}

#[test]
fn the_docs_name_every_setting_preset_and_engine() {
    let (schema, settings) = (schema(), read("docs/settings.md"));
    for definition in schema["$defs"].as_object().unwrap().values().chain([&schema]) {
        for key in definition["properties"].as_object().into_iter().flat_map(|properties| properties.keys()) {
            assert!(settings.contains(&format!("`{key}`")), "docs/settings.md lacks {key}");
        }
    }
    for (name, preset) in PRESETS {
        for (path, text) in [
            ("docs/presets.md", format!("`{name}`")),
            ("questions-ui.yml", name.to_string()),
            ("web/index.html", format!("\"{name}\"")),
        ] {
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

#[test]
fn the_packaging_files_are_in_step() {
    let [metadata, package, questions, chart] =
        ["policy-metadata.yml", "artifacthub-pkg.yml", "questions-ui.yml", "deploy/chart/Chart.yaml"]
            .map(|path| yaml(&read(path)));
    let annotation = |name: &str| &metadata["annotations"][format!("io.kubewarden.policy.{name}")];
    for (ours, theirs) in [
        ("title", "name"),
        ("version", "version"),
        ("description", "description"),
        ("license", "license"),
        ("url", "homeURL"),
    ] {
        assert_eq!(annotation(ours), &package[theirs], "{theirs}");
    }
    assert_eq!(
        [annotation("version"), &chart["version"], &chart["appVersion"]],
        [env!("CARGO_PKG_VERSION"); 3]
    );
    let embedded = |name: &str| yaml(package["annotations"][format!("kubewarden/{name}")].as_str().unwrap());
    assert_eq!(embedded("rules"), metadata["rules"]);
    assert_eq!(embedded("contextAwareResources"), metadata["contextAwareResources"]);
    assert_eq!(embedded("mutation"), metadata["mutating"]);
    assert_eq!(embedded("questions-ui"), questions);
    for question in questions["questions"].as_array().unwrap() {
        let path = question["variable"].as_str().unwrap();
        let settings = path.rsplit('.').fold(question["default"].clone(), |value, key| json!({key: value}));
        assert_eq!(crate::validate_settings(&settings.to_string()), Ok(()));
    }
}
