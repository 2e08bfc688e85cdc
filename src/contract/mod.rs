//! The contract: the user's settings together with the presets that they choose.

mod classification;
pub mod custody;
pub mod glob;
mod homes;
mod matching;
pub mod presets;
pub mod schema;
pub mod validation;

use std::sync::Arc;

pub use classification::{Classification, MatchedEntry};
pub use homes::Homes;
pub use matching::Derived;
use schema::{Action, CertificateLimit, Choice, Exception, List, OptIn, Override, Phase, Preset, Settings};

use crate::material::{Budget, scan::scan_one};
use crate::resource::{FieldPath, Kind, error_path};

/// The prefix of the labels that this policy owns.
pub const LABEL_PREFIX: &str = "pki-contract/";

/// cert-manager's own requests are for Certificates that have been judged already.
pub const ALWAYS_TRUSTED_REQUESTERS: &str = "system:serviceaccount:cert-manager:*";

/// Settings that passed validation.
pub struct Contract {
    pub settings: Arc<Settings>,
    /// The terms of each chosen preset, in order.
    presets: Vec<&'static Settings>,
    /// Whether the items marked `warnOnly` count.
    has_trials: bool,
}

/// The user's own terms, or a chosen preset's.
#[derive(Clone, Copy)]
pub struct ContractPart<'a> {
    pub terms: &'a Settings,
    pub preset: Option<&'a Preset>,
}

impl<'a> ContractPart<'a> {
    /// A cluster-scoped object has the empty namespace, and every preset holds for it.
    fn holds_in(self, namespace: &str) -> bool {
        namespace.is_empty() || self.preset.is_none_or(|preset| preset.namespaces.admits(namespace))
    }

    pub fn overrides(self) -> &'a [Override] {
        self.preset.map_or(&[], |preset| &preset.overrides)
    }
}

fn chosen(settings: &Settings) -> &[Choice] {
    settings.presets.as_deref().unwrap_or(&presets::DEFAULT)
}

impl Contract {
    /// `check_names` knows the rules and kinds. The error starts with the path of the field at fault.
    pub fn from_json(
        json: &str,
        check_names: fn(&Settings) -> validation::Validated,
    ) -> Result<Self, String> {
        Self::read(json).and_then(|settings| Self::new(settings, check_names)).map_err(|error| {
            // An error quotes the word at fault, which may be part of a key given as settings by mistake.
            let found = scan_one(json.as_bytes(), &Budget::default());
            if found.keys.is_empty() {
                return error;
            }
            "settings: are not valid and hold a private key, so nothing is quoted; is this the right file?"
                .into()
        })
    }

    fn read(json: &str) -> Result<Option<Settings>, String> {
        serde_json::from_str(json).map_err(|error| {
            // The position is one in the host's re-encoding, not in the user's file.
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
            let path = error_path(json, &error, FieldPath::default());
            match path.steps().first() {
                Some(_) => format!("{path}: {cause}"),
                None if json.trim_start().starts_with('{') => format!("settings: {cause}"),
                // serde would quote all of a file of plain text.
                None => "settings: must be a map, such as `presets: [cozystack]`".into(),
            }
        })
    }

    /// For settings that are parsed already. Unlike that of `from_json`, this error may quote a key.
    pub fn new(
        settings: Option<Settings>,
        check_names: impl Fn(&Settings) -> validation::Validated,
    ) -> Result<Self, String> {
        let settings = settings.unwrap_or_default();
        let presets = validation::find_presets(chosen(&settings))?;
        validation::check(&settings)?;
        check_names(&settings)?;
        Ok(Self { settings: Arc::new(settings), presets, has_trials: true })
    }

    /// The contract less its items marked `warnOnly`, if it has any in this namespace.
    pub fn without_trials(&self, namespace: &str) -> Option<Self> {
        let has_any = self.engines(namespace).any(|(_, engine)| engine.warn_only)
            || self.certificate_limits(namespace).any(|limit| limit.warn_only)
            || self.opt_ins(namespace).any(|opt_in| opt_in.warn_only);
        has_any.then(|| Self {
            settings: Arc::clone(&self.settings),
            presets: self.presets.clone(),
            has_trials: false,
        })
    }

    fn includes(&self, is_on_trial: bool) -> bool {
        self.has_trials || !is_on_trial
    }

    pub fn phase(&self) -> Phase {
        self.settings.phase.unwrap_or(Phase::All)
    }

    /// Whether a write of this kind may be judged with look-ups. A binding says nothing without its role, and
    /// a role is no secret, so that one look-up needs no opting in.
    pub fn may_look_up_for(&self, kind: Kind) -> bool {
        self.settings.lookups.unwrap_or(matches!(kind, Kind::RoleBinding | Kind::ClusterRoleBinding))
    }

    /// The user's terms, then each preset that holds in the namespace. The empty namespace gives them all.
    pub fn sources<'a>(&'a self, namespace: &str) -> impl Iterator<Item = ContractPart<'a>> {
        let presets = (chosen(&self.settings).iter().zip(&self.presets))
            .map(|(Choice(preset), terms)| ContractPart { terms, preset: Some(preset) })
            .filter(move |source| source.holds_in(namespace));
        std::iter::once(ContractPart { terms: &self.settings, preset: None }).chain(presets)
    }

    /// One list of the schema, from every source in turn.
    pub fn all<'a, T: 'static>(
        &'a self,
        namespace: &str,
        list: impl Fn(&Settings) -> &List<T>,
    ) -> impl Iterator<Item = &'a T> {
        self.sources(namespace).flat_map(move |source| list(source.terms).iter())
    }

    pub fn certificate_limits<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a CertificateLimit> {
        self.all(namespace, |terms| &terms.certificates).filter(|limit| self.includes(limit.warn_only))
    }

    pub fn opt_ins<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a OptIn> {
        self.all(namespace, |terms| &terms.opt_ins).filter(|opt_in| self.includes(opt_in.warn_only))
    }

    pub fn is_trusted_requester(&self, user: &str, namespace: &str) -> bool {
        let fits = |glob: &str| !user.is_empty() && glob::fits(glob, user);
        fits(ALWAYS_TRUSTED_REQUESTERS)
            || self.sources(namespace).any(|source| glob::any_fits(&source.terms.trusted_requesters, fits))
    }

    /// Whether the kind is listed under `kinds`.
    pub fn lists(&self, kind: Kind, namespace: &str) -> bool {
        self.all(namespace, |terms| &terms.kinds).any(|listed| &**listed == kind.name())
    }

    /// The action that the settings give the rule by name.
    pub fn named_action(&self, rule: &str) -> Option<Action> {
        self.settings.rules.0.iter().find(|(named, _)| &**named == rule).map(|(_, action)| *action)
    }

    pub fn exception(&self, rule: &str, namespace: &str, name: &str, now: i64) -> Option<&Exception> {
        self.settings.exceptions.iter().find(|exception| {
            exception.rules.iter().any(|named| &**named == rule)
                && exception.namespaces.admits(namespace)
                && exception.names.admits(name)
                && !exception.until.is_some_and(|day| day.is_over(now))
        })
    }
}
