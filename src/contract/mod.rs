//! The contract: the user's settings together with the presets that they choose.

pub mod glob;
mod matching;
mod presets;
pub mod schema;
mod standing;
#[cfg(test)]
mod tests;
mod validation;

use schema::{Action, Exception, List, Module, Override, Phase, Preset, Rule, Settings};
pub use standing::{Listing, Standing};

use crate::material::{Budget, scan::scan_one};
use crate::resource::{Kind, error_path};

/// The prefix of the labels that this policy owns.
pub const LABEL_PREFIX: &str = "pki-contract/";

/// Settings that passed validation.
pub struct Contract {
    pub settings: Settings,
}

/// The user's own terms, or a chosen preset's.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub terms: &'a Settings,
    pub preset: Option<&'a Preset>,
}

impl<'a> Source<'a> {
    pub fn overrides(self) -> &'a [Override] {
        self.preset.map_or(&[], |preset| &preset.overrides)
    }
}

impl Contract {
    /// The error starts with the path of the field at fault.
    pub fn from_json(json: &str) -> Result<Self, String> {
        Self::read(json).map_err(|error| {
            // An error quotes the word at fault, which may be part of a key given as settings by mistake.
            let found = scan_one(json.as_bytes(), &Budget::default());
            if found.keys.is_empty() {
                return error;
            }
            "settings: are not valid and hold a private key, so nothing is quoted; is this the right file?"
                .into()
        })
    }

    fn read(json: &str) -> Result<Self, String> {
        let settings: Option<Settings> = serde_json::from_str(json).map_err(|error| {
            // The position is one in the host's re-encoding, not in the user's file.
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
            match &*error_path(json, &error, "") {
                // serde would quote all of a file of plain text.
                "" if !json.trim_start().starts_with('{') => {
                    "settings: must be a map, such as `presets: [cozystack]`".into()
                }
                "" => format!("settings: {cause}"),
                path => format!("{path}: {cause}"),
            }
        })?;
        let settings = settings.unwrap_or_default();
        validation::check(&settings)?;
        Ok(Self { settings })
    }

    pub fn phase(&self) -> Phase {
        self.settings.phase.unwrap_or(Phase::All)
    }

    /// The user's terms, then each preset that holds in the namespace. No namespace limits none.
    pub fn sources<'a>(&'a self, namespace: &str) -> impl Iterator<Item = Source<'a>> {
        let chosen =
            self.settings.presets.as_deref().unwrap_or(&presets::DEFAULT).iter().map(|choice| &choice.0);
        let in_scope =
            chosen.filter(move |preset| namespace.is_empty() || preset.namespaces.admits(namespace));
        let presets = in_scope
            .filter_map(|preset| Some(Source { terms: presets::find(&preset.name)?, preset: Some(preset) }));
        std::iter::once(Source { terms: &self.settings, preset: None }).chain(presets)
    }

    /// One list of the schema, from every source in turn.
    pub fn all<'a, T: 'static>(
        &'a self,
        namespace: &str,
        list: fn(&Settings) -> &List<T>,
    ) -> impl Iterator<Item = &'a T> {
        self.sources(namespace).flat_map(move |source| list(source.terms).iter())
    }

    pub fn uses(&self, module: Module, namespace: &str) -> bool {
        self.all(namespace, |terms| &terms.kinds).any(|kind| *kind == module)
    }

    /// Whether any rule of this contract looks at the kind.
    pub fn knows(&self, kind: Kind, namespace: &str) -> bool {
        match kind {
            Kind::Secret | Kind::Certificate => true,
            Kind::ConfigMap => self.engines(namespace).any(|(_, engine)| !engine.config_maps.is_empty()),
            Kind::Role => self.all(namespace, |terms| &terms.tenant_roles).next().is_some(),
            Kind::ApplicationDefinition => self.uses(Module::ApplicationDefinition, ""),
            Kind::SecretCopier => self.uses(Module::SecretCopier, ""),
            Kind::Alert => self.uses(Module::Alert, namespace),
            Kind::Karmada => self.uses(Module::Karmada, namespace),
            Kind::Namespace | Kind::SecretExporter | Kind::SecretImporter => false,
        }
    }

    pub fn action(&self, rule: Rule) -> Action {
        match self.settings.rules.0.iter().find(|(named, _)| *named == rule) {
            Some((_, action)) => *action,
            None if self.settings.warn_only => Action::Warn,
            None => rule.default_action(),
        }
    }

    pub fn exception(&self, rule: Rule, namespace: &str, name: &str, now: i64) -> Option<&Exception> {
        self.settings.exceptions.iter().find(|exception| {
            exception.rules.contains(&rule)
                && exception.namespaces.admits(namespace)
                && exception.names.admits(name)
                && !exception.until.is_some_and(|day| day.is_over(now))
        })
    }
}
