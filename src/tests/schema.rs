//! Generates the JSON Schemas of the settings and of the chart's values.
//!
//! The types give the shape. The rest repeats what `contract::validation` refuses, as far as a schema
//! can, since policy-server does not start with bad settings. `make test-chart` compares the two.
//! Patterns keep to what both Go and JavaScript take.

use serde_json::{Value, json};

use super::{assert_generated, read, yaml};
use crate::contract::LABEL_PREFIX;
use crate::contract::presets::PRESETS;
use crate::contract::schema::{Choice, EntryRole, Preset, Settings};
use crate::contract::validation::USAGES;
use crate::resource::Material;
use crate::rules::registry::{self, RESERVED_LABELS, RULES};
use crate::rules::settings;

const DURATION: &str = r"\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)";
const SHARE: &str = r"(0*[1-9][0-9]?(\.[0-9]*)?|0*\.0*[1-9][0-9]*)%";
const LABEL_WORD: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const LABEL_GLOB: &str = "!*([A-Za-z0-9*]([-A-Za-z0-9_.*]{0,61}[A-Za-z0-9*])?)?";
const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const SUBJECT: &str = r"!*((User|Group)/.+|ServiceAccount/([^/]+/[^/]+|[^/]*\*[^/]*))";
/// The last character of 32 bytes in base64 has two bits to spare.
const PIN: &str = "sha256:[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=";

impl schemars::JsonSchema for Choice {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Choice".into()
    }

    // With `anyOf`, an error in the long form would come with a complaint that it is no name.
    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let long_form = generator.subschema_for::<Preset>();
        schemars::json_schema!({"if": {"type": "object"}, "then": long_form, "else": named("PresetName")})
    }
}

fn named(definition: &str) -> Value {
    json!({"$ref": format!("#/$defs/{definition}")})
}

fn text(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^({pattern})$")})
}

fn filled_list() -> Value {
    json!({"type": "array", "minItems": 1})
}

fn filled_map() -> Value {
    json!({"type": "object", "minProperties": 1})
}

/// The field is there, and has this shape.
fn has(field: &str, shape: Value) -> Value {
    json!({"required": [field], "properties": {field: shape}})
}

/// One of the words, or its exclusion. Whether a glob fits any of them is more than a pattern can tell.
fn word_or_glob<'a>(words: impl Iterator<Item = &'a str>) -> Value {
    text(&format!(r"!*({}|.*\*.*)", words.collect::<Vec<_>>().join("|")))
}

/// An address in the grammar of RFC 3986, with or without a prefix length.
fn network() -> String {
    let byte = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    let v4 = format!(r"({byte}\.){{3}}{byte}");
    let group = "[0-9A-Fa-f]{1,4}";
    let last_two = format!("({group}:{group}|{v4})");
    let mut v6 = vec![format!("({group}:){{6}}{last_two}"), format!("::({group}:){{5}}{last_two}")];
    for before in 0..=6 {
        let after = match before {
            6 => String::new(),
            5 => group.to_owned(),
            _ => format!("({group}:){{{}}}{last_two}", 4 - before),
        };
        v6.push(format!("(({group}:){{0,{before}}}{group})?::{after}"));
    }
    format!("{v4}(/(3[0-2]|[0-2]?[0-9]))?|({})(/(12[0-8]|1[01][0-9]|[0-9]?[0-9]))?", v6.join("|"))
}

/// Words and patterns that more than one field has, or that the types only know as text.
fn definitions() -> Value {
    let label_key = text(&format!(r"({DNS_LABEL}(\.{DNS_LABEL})*/)?{LABEL_WORD}"));
    let globs = ["namespaces", "names", "types", "roles", "issuers", "material"];
    let mut narrowing = globs.map(|field| json!({"required": [field]})).to_vec();
    narrowing.extend([
        has("labels", filled_map()),
        has("annotations", filled_map()),
        has("dataKeys", filled_list()),
        has("exposed", json!({"type": "boolean"})),
    ]);
    json!({
        // `false` is what YAML 1.1 makes of `off`.
        "Action": {"enum": ["deny", "warn", "off", "quarantine", false]},
        "Day": {"anyOf": [{"format": "date"}, {"format": "date-time"}], "type": "string",
            "pattern": "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])(T00:00:00Z)?$"},
        "Duration": text(DURATION),
        "LabelKey": {"allOf": [label_key, {"not": {"pattern": "^[^/]{254}"}}]},
        "LabelValue": text(&format!("({LABEL_WORD})?")),
        "ListableKind": {"enum": settings::listable_kinds()},
        "NarrowMatch": {"description": "A match that is not empty.", "anyOf": narrowing},
        "Network": text(&network()),
        "PresetName": {"enum": PRESETS.iter().map(|(name, _)| *name).collect::<Value>()},
        "Renewal": text(&format!("{DURATION}|{SHARE}")),
        "Rule": {"enum": registry::names().collect::<Value>()},
        "Subject": text(SUBJECT),
    })
}

/// A place in the schema, and what else must hold there.
fn constraints() -> Vec<(&'static str, Value)> {
    let narrow = || named("NarrowMatch");
    let or_null = |definition: &str| json!({"if": {"type": "string"}, "then": named(definition)});
    let foreign_key = json!({"allOf": [named("LabelKey"), {"not": {"pattern": format!("^{LABEL_PREFIX}")}}]});
    let unquarantined = json!({"not": {"const": "quarantine"}});
    let quarantining = RULES.iter().filter(|rule| rule.quarantine.is_some());
    let quarantining: Value = quarantining.map(|rule| (rule.name, true)).collect();
    vec![
        ("/properties/rules", json!({"propertyNames": named("Rule")})),
        ("/properties/rules", json!({"properties": quarantining, "additionalProperties": unquarantined})),
        ("/properties/kinds/items", named("ListableKind")),
        ("/properties/exposed/items", narrow()),
        ("/properties/exposed/items", json!({"properties": {"exposed": {"type": "null"}}})),
        (
            "/properties/optOutLabels",
            json!({"propertyNames": named("LabelKey"), "additionalProperties": named("LabelValue")}),
        ),
        ("/properties/tenantRoles/items", narrow()),
        ("/properties/trusted/items", named("Subject")),
        (
            "/properties/trustedRequesters/items",
            json!({"minLength": 1, "not": {"pattern": "^(User|Group|ServiceAccount)/"}}),
        ),
        ("/$defs/Allow/properties/usages/items", word_or_glob(USAGES.split(", "))),
        ("/$defs/CaSource/properties/match", narrow()),
        ("/$defs/CopyMark/properties/match", narrow()),
        (
            "/$defs/CopyMark",
            json!({"if": has("firstSourceWins", json!({"const": true})), "then": has("source", json!({"type": "string"}))}),
        ),
        ("/$defs/Custody/properties/name", json!({"minLength": 1})),
        ("/$defs/Custody/properties/readers/items", named("Subject")),
        ("/$defs/Custody/properties/publicKeys/items", text(PIN)),
        ("/$defs/Deputy/properties/resources", filled_list()),
        ("/$defs/Deputy/properties/resources/items", text("[a-z0-9.-]+")),
        ("/$defs/Engine/properties/name", json!({"minLength": 1})),
        ("/$defs/Engine/properties/owner", or_null("LabelValue")),
        ("/$defs/Engine/properties/configMaps/items", narrow()),
        ("/$defs/Entry/properties/match", narrow()),
        ("/$defs/Entry/properties/referencedBy", or_null("ListableKind")),
        (
            "/$defs/Entry",
            json!({"if": has("role", json!({"const": "trust-anchor"})), "then": {"properties": {"exposableKubeconfigs": {"type": "null"}}}}),
        ),
        ("/$defs/Exception/properties/rules", filled_list()),
        ("/$defs/Exception/properties/rules/items", named("Rule")),
        ("/$defs/Exception/properties/reason", json!({"pattern": r"\S"})),
        // Exclusions alone match nothing.
        ("/$defs/Globs", json!({"contains": {"pattern": "^([^!]|$)"}})),
        ("/$defs/KeyLimit/properties/minSize", json!({"maximum": u32::MAX})),
        ("/$defs/KeyLimit/properties/maxSize", json!({"maximum": u32::MAX})),
        ("/$defs/Match/properties/dataKeys", json!({"minItems": 1})),
        (
            "/$defs/Match/properties/labels",
            json!({"propertyNames": foreign_key, "additionalProperties": text(LABEL_GLOB)}),
        ),
        (
            "/$defs/Match/properties/material",
            json!({"items": word_or_glob(Material::ALL.into_iter().map(Material::word))}),
        ),
        (
            "/$defs/Match/properties/roles",
            json!({"items": word_or_glob(EntryRole::ALL.iter().map(|role| role.word()))}),
        ),
        ("/$defs/Override/properties/referencedBy", or_null("ListableKind")),
        ("/$defs/Preset/properties/name", named("PresetName")),
        ("/$defs/Renewer/properties/name", json!({"minLength": 1})),
        ("/$defs/Renewer/properties/match", narrow()),
        ("/$defs/Stamp/properties/match", narrow()),
        ("/$defs/Stamp/properties/labels", filled_map()),
        (
            "/$defs/Stamp/properties/labels",
            json!({"propertyNames": foreign_key, "additionalProperties": named("LabelValue")}),
        ),
        ("/$defs/Stamp/properties/labels", json!({"propertyNames": {"not": {"enum": RESERVED_LABELS}}})),
    ]
}

fn constrain(place: &mut Value, constraint: Value) {
    let place = place.as_object_mut().unwrap();
    // Draft 7, which older releases of Helm read, ignores whatever stands beside a `$ref`.
    let reference = place.remove("$ref").map(|target| json!({"$ref": target}));
    let all = place.entry("allOf").or_insert(json!([])).as_array_mut().unwrap();
    all.extend(reference);
    all.push(constraint);
}

pub fn of_settings() -> Value {
    let mut schema = schemars::schema_for!(Settings).to_value();
    schema["title"] = "pki-contract settings".into();
    for (name, definition) in definitions().as_object().unwrap() {
        for (keyword, value) in definition.as_object().unwrap() {
            schema["$defs"][name][keyword] = value.clone();
        }
    }
    // An action is also `false`, which is no string.
    schema["$defs"]["Action"].as_object_mut().unwrap().remove("type");
    // The module reads a missing list as an empty one.
    schema["$defs"]["OidLimit"]["required"] = json!(["oid"]);
    for (pointer, constraint) in constraints() {
        constrain(schema.pointer_mut(pointer).unwrap_or_else(|| panic!("no {pointer}")), constraint);
    }
    schema
}

fn of_values() -> String {
    let mut schema = yaml(&read("deploy/values-schema.yaml"));
    let mut settings = of_settings();
    let fields = settings.as_object_mut().unwrap();
    fields.remove("$schema");
    schema["definitions"] = fields.remove("$defs").unwrap();
    // A key with nothing under it is `null`.
    settings["type"] = json!(["object", "null"]);
    schema["properties"]["settings"] = settings;
    format!("{schema:#}\n").replace("#/$defs/", "#/definitions/")
}

#[test]
fn the_generated_schemas_are_current() {
    assert_generated("settings.schema.json", &format!("{:#}\n", of_settings()));
    assert_generated("deploy/chart/values.schema.json", &of_values());
}
