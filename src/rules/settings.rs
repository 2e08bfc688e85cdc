//! Holds the rules, kinds and labels that the settings name to the registry.

use super::registry::{self, RESERVED_LABELS, RULES};
use super::rule::Needs;
use crate::contract::Contract;
use crate::contract::schema::{Action, Settings, Text};
use crate::contract::validation::{Validated, each, require};

/// Reads settings in JSON. The error starts with the path of the field at fault.
pub fn load(json: &str) -> Result<Contract, String> {
    Contract::from_json(json, check_names)
}

/// The words that `kinds` takes.
pub fn listable_kinds() -> Vec<&'static str> {
    let mut kinds = Vec::new();
    for check in registry::checks() {
        if let Needs::Listed(kind) = check.needs
            && !kinds.contains(&kind.name())
        {
            kinds.push(kind.name());
        }
    }
    kinds
}

pub fn check_names(settings: &Settings) -> Validated {
    for (name, action) in settings.rules.0.iter() {
        rule(name).map_err(|error| format!("rules.{name}{error}"))?;
        if *action == Action::Quarantine && registry::find(name).is_none_or(|rule| rule.quarantine.is_none())
        {
            let able: Vec<_> =
                RULES.iter().filter(|rule| rule.quarantine.is_some()).map(|rule| rule.name).collect();
            return Err(format!(
                "rules.{name}: quarantine is only for {}; use deny, warn or off",
                able.join(" and ")
            ));
        }
    }
    each("exceptions", &settings.exceptions, |exception| each(".rules", &exception.rules, rule))?;
    each("kinds", &settings.kinds, kind)?;
    each("engines", &settings.engines, |engine| {
        each(".secrets", &engine.secrets, |entry| referenced_by(entry.referenced_by.as_ref()))
    })?;
    each("presets", settings.presets.as_deref().unwrap_or_default(), |choice| {
        each(".overrides", &choice.0.overrides, |change| referenced_by(change.referenced_by.as_ref()))
    })?;
    each("stamps", &settings.stamps, |stamp| {
        stamp.labels.0.iter().try_for_each(|(key, _)| {
            require(
                !RESERVED_LABELS.contains(&&**key),
                format_args!(".labels: {key} may not be stamped; it belongs to the platform's own webhook"),
            )
        })
    })
}

fn rule(name: &Text) -> Validated {
    one_of("rule", name, registry::names())
}

fn kind(name: &Text) -> Validated {
    one_of("kind", name, listable_kinds().into_iter())
}

fn referenced_by(name: Option<&Text>) -> Validated {
    name.map_or(Ok(()), kind).map_err(|error| format!(".referencedBy{error}"))
}

fn one_of(what: &str, word: &str, choices: impl Iterator<Item = &'static str> + Clone) -> Validated {
    if choices.clone().any(|choice| choice == word) {
        return Ok(());
    }
    Err(format!(": unknown {what} `{word}`, expected one of `{}`", choices.collect::<Vec<_>>().join("`, `")))
}
