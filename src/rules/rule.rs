//! How a rule declares itself. The verdict, the chart's webhooks and RBAC, the rule pages and
//! SARIF all follow from these declarations.

use std::fmt::Display;

use super::case::Case;
use super::findings::{About, Finding, Findings};
use crate::contract::Contract;
use crate::contract::schema::Action;
use crate::resource::certificate::CertificateSpec;
use crate::resource::{Body, Data, Fault, FieldPath, Kind, Lookup, TLS};

pub struct Rule {
    pub name: &'static str,
    pub default: Action,
    pub softens: Softens,
    /// Present if the rule takes the action `quarantine`.
    pub quarantine: Option<Quarantine>,
    /// Empty where other rules, a platform or the offline crate report it.
    pub checks: &'static [Check],
    /// Left out of the module, which has no use for it.
    #[cfg(any(test, feature = "internals"))]
    pub docs: Docs,
}

/// When a denial of an UPDATE becomes a warning, so that nothing already stored is stuck.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Softens {
    WhenOnlyMetadataChanges,
    /// Then, and also when the old object broke this rule too, so that it can still be renewed.
    WhenAlreadyBroken,
}

/// The labels that hide an object which breaks the rule, if any can.
pub type Quarantine = for<'a> fn(&Case<'a>) -> Option<Vec<(&'a str, &'a str)>>;

/// Markdown for the rule's section of the manual.
pub struct Docs {
    /// One sentence: when it fires.
    pub meaning: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    pub example: Example,
}

/// YAML that breaks the rule. Tests run it, with real keys for placeholders such as `<leaf key>`.
pub struct Example {
    pub settings: &'static str,
    pub objects: &'static str,
    /// For an UPDATE, the object that is stored.
    pub old: Option<&'static str>,
    pub user: Option<&'static str>,
}

impl Example {
    pub const fn new(settings: &'static str, objects: &'static str) -> Self {
        Self { settings, objects, old: None, user: None }
    }

    pub const fn replacing(self, old: &'static str) -> Self {
        Self { old: Some(old), ..self }
    }

    pub const fn by(self, user: &'static str) -> Self {
        Self { user: Some(user), ..self }
    }
}

impl Rule {
    /// A rule that warns, as every new one must, and has no check yet.
    #[cfg_attr(not(any(test, feature = "internals")), expect(unused_variables, reason = "no docs"))]
    pub const fn new(name: &'static str, docs: Docs) -> Self {
        let softens = Softens::WhenOnlyMetadataChanges;
        Self {
            name,
            default: Action::Warn,
            softens,
            quarantine: None,
            checks: &[],
            #[cfg(any(test, feature = "internals"))]
            docs,
        }
    }

    /// The message says what is wrong, and after a semicolon what to do.
    pub fn report(&self, out: &mut Findings, field: impl Into<FieldPath>, message: impl Display) {
        out.add(self.name, field.into(), &|field| self.finding(field, &message as &dyn Display));
    }

    /// For an item of a list, which a baseline knows by this name.
    pub fn report_item(
        &self,
        out: &mut Findings,
        field: FieldPath,
        name: &dyn Display,
        message: &dyn Display,
    ) {
        self.report_about(out, field, &|| About::name(name), message);
    }

    /// `about` is asked only for a finding that is kept, since a pin takes work.
    pub fn report_about(
        &self,
        out: &mut Findings,
        field: FieldPath,
        about: &dyn Fn() -> About,
        message: &dyn Display,
    ) {
        out.add(self.name, field, &|field| self.finding(field, message).about(about()));
    }

    pub fn finding(&self, field: impl Into<FieldPath>, message: impl Display) -> Finding {
        Finding::new(self.name, field.into(), message.to_string())
    }

    pub fn action(&self, contract: &Contract) -> Action {
        let unnamed = if contract.settings.warn_only { Action::Warn } else { self.default };
        contract.named_action(self.name).unwrap_or(unnamed)
    }
}

/// What the contract must have for a check to apply. Without it the kind is not watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// This kind, listed under `kinds`.
    Listed(Kind),
    /// An engine with `configMaps`.
    TrustBundles,
    TenantRoles,
    /// A `certificates` item, or an edge engine.
    IssuerLimits,
    Custody,
    /// A `custody` item with `publicKeys`.
    PublicKeys,
}

impl Needs {
    pub fn is_met(self, contract: &Contract, namespace: &str) -> bool {
        match self {
            Self::Nothing => true,
            Self::Listed(kind) => contract.lists(kind, namespace),
            Self::TrustBundles => {
                contract.engines(namespace).any(|(_, engine)| !engine.config_maps.is_empty())
            }
            Self::TenantRoles => contract.all(namespace, |terms| &terms.tenant_roles).next().is_some(),
            Self::IssuerLimits => {
                contract.certificate_limits(namespace).next().is_some()
                    || contract.edge_entries(namespace).next().is_some()
            }
            Self::Custody => contract.all(namespace, |terms| &terms.custody).next().is_some(),
            // A pinned key is looked for everywhere, wherever its preset holds.
            Self::PublicKeys => {
                contract.all("", |terms| &terms.custody).any(|item| !item.public_keys.is_empty())
            }
        }
    }
}

/// The writes in which a check can find anything.
#[derive(Clone, Copy)]
pub enum Writes {
    All,
    /// Of an object that is stored.
    Updates,
    /// Of an object that has an entry.
    Listed,
    /// Those, and of any Secret of the type `kubernetes.io/tls`.
    ListedOrTls,
    /// Of an exposed Secret or a trust anchor.
    HandedOut,
}

impl Writes {
    pub fn include(self, case: &Case) -> bool {
        match self {
            Self::All => true,
            Self::Updates => case.previous.is_some() || case.is_deletion,
            Self::Listed => case.entry().is_some(),
            Self::ListedOrTls => case.entry().is_some() || case.resource.secret_type() == Some(TLS),
            Self::HandedOut => case.classification.must_be_keyless(),
        }
    }
}

#[derive(Clone, Copy)]
enum Run {
    Data(fn(&Case, &Data, &mut Findings)),
    Certificate(fn(&Case, &CertificateSpec, &mut Findings)),
    /// A fault is reported as `malformed`.
    Object(fn(&Case, &mut Findings) -> Result<(), Fault>),
}

/// One function of a rule, and which writes it is for.
#[derive(Clone, Copy)]
pub struct Check {
    pub kinds: &'static [Kind],
    pub needs: Needs,
    pub lookups: &'static [Lookup],
    /// It can tell nothing without its look-ups.
    pub only_with_lookups: bool,
    pub only_on_create: bool,
    /// It judges a DELETE too.
    pub on_delete: bool,
    writes: Writes,
    /// It judges what it is sent, but is no reason to send anything.
    pub only_if_sent: bool,
    /// Whether an UPDATE (old, new) hands out more than before, which ends all leniency.
    pub widens: Option<fn(&Case, &Case) -> bool>,
    run: Run,
}

impl Check {
    const fn new(kinds: &'static [Kind], run: Run) -> Self {
        Self {
            kinds,
            needs: Needs::Nothing,
            lookups: &[],
            only_with_lookups: false,
            only_on_create: false,
            on_delete: false,
            writes: Writes::All,
            only_if_sent: false,
            widens: None,
            run,
        }
    }

    pub const fn secret(run: fn(&Case, &Data, &mut Findings)) -> Self {
        Self::new(&[Kind::Secret], Run::Data(run))
    }

    pub const fn config_map(run: fn(&Case, &Data, &mut Findings)) -> Self {
        Self::new(&[Kind::ConfigMap], Run::Data(run))
    }

    pub const fn certificate(run: fn(&Case, &CertificateSpec, &mut Findings)) -> Self {
        Self::new(&[Kind::Certificate], Run::Certificate(run))
    }

    pub const fn of(kinds: &'static [Kind], run: fn(&Case, &mut Findings) -> Result<(), Fault>) -> Self {
        Self::new(kinds, Run::Object(run))
    }

    pub const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub const fn looking_up(self, lookups: &'static [Lookup]) -> Self {
        Self { lookups, ..self }
    }

    pub const fn only_with_lookups(self) -> Self {
        Self { only_with_lookups: true, ..self }
    }

    pub const fn only_on_create(self) -> Self {
        Self { only_on_create: true, ..self }
    }

    pub const fn also_on_delete(self) -> Self {
        Self { on_delete: true, ..self }
    }

    pub const fn only_for(self, writes: Writes) -> Self {
        Self { writes, ..self }
    }

    pub const fn only_if_sent(self) -> Self {
        Self { only_if_sent: true, ..self }
    }

    pub const fn widened_by(self, widens: fn(&Case, &Case) -> bool) -> Self {
        Self { widens: Some(widens), ..self }
    }

    pub fn is_for(&self, contract: &Contract, kind: Kind, namespace: &str) -> bool {
        self.kinds.contains(&kind) && (self.needs == Needs::Nothing || self.needs.is_met(contract, namespace))
    }

    /// Does nothing for a write that the check is not for.
    pub fn run(&self, case: &Case, out: &mut Findings) -> Result<(), Fault> {
        if !self.is_for(case.contract, case.resource.kind, case.namespace())
            || self.only_with_lookups && case.cluster.is_none()
            || self.only_on_create && case.previous.is_some()
            || case.is_deletion && !self.on_delete
            || !self.writes.include(case)
        {
            return Ok(());
        }
        match (self.run, &case.resource.body) {
            (Run::Object(run), _) => run(case, out)?,
            (Run::Data(run), Body::Data(data)) => run(case, data, out),
            (Run::Certificate(run), Body::Certificate(spec)) => run(case, spec, out),
            // The body could not be read, which `malformed` reports.
            (Run::Data(_) | Run::Certificate(_), _) => {}
        }
        Ok(())
    }
}

/// A platform's check that reports rules of the core, which so need not know the platform.
pub struct Extension {
    pub reports: &'static [&'static Rule],
    pub check: Check,
}
