//! The rules, one file for each family. A rule returns findings and decides nothing.

mod alert;
mod anchor;
mod application;
mod certificate;
pub mod copies;
pub mod educates;
mod entry;
pub mod exposure;
mod finding;
mod grants;
mod karmada;
mod limits;
mod signer;
pub mod tls;

pub use finding::{Date, Finding, Findings, Quoted, RuleSet};

use crate::contract::schema::{Role, Rule};
use crate::contract::{Contract, Standing};
use crate::resource::{Body, Cluster, Freshness, Kind, Miss, Pairs, Resource, Secret, Subject, is_subdomain};

/// The object before an UPDATE. Most writes are judged without it, so it is parsed on first use.
pub trait Previous {
    fn resource(&self) -> Option<&Resource<'_>>;
}

/// One write, as the rules see it.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub contract: &'a Contract,
    pub resource: &'a Resource<'a>,
    /// The labels that the object would be stored with.
    pub labels: &'a Pairs<'a>,
    pub previous: Option<&'a dyn Previous>,
    pub user: &'a str,
    pub now: i64,
    /// Absent while look-ups are off.
    pub cluster: Option<&'a dyn Cluster>,
    /// Check the signer of a certificate that has not changed, too.
    pub recheck_signer: bool,
}

impl<'a> Case<'a> {
    /// Another object, judged as if nobody in particular created it.
    pub fn created(&self, resource: &'a Resource<'a>) -> Self {
        Self { resource, labels: &resource.meta.labels, previous: None, user: "", ..*self }
    }

    pub fn old(&self) -> Option<&'a Resource<'a>> {
        self.previous?.resource()
    }

    pub fn subject(&self) -> Subject<'a> {
        self.resource.subject(self.labels)
    }

    pub fn standing(&self) -> Standing<'a> {
        let is_ca = || match &self.resource.body {
            Body::Data(secret) => tls::holds_ca(secret),
            Body::Certificate(spec) => Some(*spec.is_ca),
            Body::Other => None,
        };
        if !matches!(self.resource.kind, Kind::Secret | Kind::Certificate) {
            return Standing::default();
        }
        self.contract.standing(&self.subject(), |role| match role {
            Role::Ca => is_ca() != Some(false),
            Role::Leaf => is_ca() != Some(true),
            Role::TrustAnchor | Role::Credentials => true,
        })
    }

    /// Names come from the request, and the host puts them into a URL unchecked.
    fn get(&self, kind: Kind, namespace: &str, name: &str, freshness: Freshness) -> Result<String, Miss> {
        let cluster = self.cluster.ok_or(Miss::Unknown)?;
        if !is_subdomain(name) || kind.is_namespaced() && !is_subdomain(namespace) {
            return Err(Miss::NotFound);
        }
        let json = cluster.get(kind, namespace, name, freshness)?;
        if crate::resource::json::has_too_many_values(&json) { Err(Miss::Failed) } else { Ok(json) }
    }
}

/// Asks the cache, and asks again without it before an answer that is not `fine` is acted on.
fn confirmed<T>(fine: impl Fn(&T) -> bool, ask: impl Fn(Freshness) -> T) -> T {
    Some(ask(Freshness::Cached)).filter(fine).unwrap_or_else(|| ask(Freshness::Fresh))
}

fn lookup_failed(findings: &mut Findings, field: impl std::fmt::Display, what: &str) {
    let message = format_args!(
        "could not read {what}; check the policy's contextAwareResources and the policy server's RBAC"
    );
    findings.add(Rule::LookupFailed, field, message);
}

pub fn check(case: &Case, wanted: RuleSet) -> Vec<Finding> {
    let mut findings = Findings::new(wanted);
    let out = &mut findings;
    let resource = case.resource;
    resource.faults.iter().for_each(|fault| out.malformed(fault));
    let checked = match (resource.kind, &resource.body) {
        (Kind::Secret, Body::Data(secret)) => {
            check_secret(case, secret, &case.standing(), out);
            Ok(())
        }
        (Kind::ConfigMap, Body::Data(data)) => {
            exposure::check_config_map(case, data, out);
            Ok(())
        }
        (_, Body::Certificate(spec)) => certificate::check(case, spec, out),
        (Kind::Role, _) => grants::check_role(case, out),
        (Kind::ApplicationDefinition, _) => application::check_definition(case, out),
        (Kind::Alert, _) => alert::check(case, out),
        (Kind::Karmada, _) => karmada::check(case, out),
        (Kind::SecretCopier, _) => educates::check_copier(case, out),
        _ => Ok(()),
    };
    checked.unwrap_or_else(|fault| out.malformed(&fault));
    findings.into_list()
}

fn check_secret(case: &Case, secret: &Secret, standing: &Standing, out: &mut Findings) {
    exposure::check(case, secret, standing, out);
    anchor::check(case, secret, standing, out);
    // Before the chain, which only warns and draws on the same signature checks.
    entry::check(case, secret, standing, out);
    tls::check(case, secret, standing, out);
    copies::check(case, secret, standing, out);
    application::check_exposure(case, out);
    educates::check_copy(case, out);
}
