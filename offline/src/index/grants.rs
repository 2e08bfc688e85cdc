//! The Secrets that tenants' Roles let them read. A grant hands a Secret out whatever its labels.

use std::collections::HashMap;

use pki_contract::internals::access::{Objects, Power};
use pki_contract::internals::contract::Contract;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::Kind;
use pki_contract::internals::rules::core::tenant_role;
use pki_contract::internals::rules::{Case, Clock, Context, Needs};

use crate::input::{Manifests, Object};

/// The Role for each namespace and Secret. No name stands for every Secret.
#[derive(Default)]
pub struct TenantGrants<'a>(HashMap<(&'a str, Option<String>), &'a Object>);

impl<'a> TenantGrants<'a> {
    pub fn read(contract: &Contract, manifests: &'a Manifests) -> Self {
        let (mut grants, context) =
            (Self::default(), Context { contract, clock: Clock::At(0), cluster: None });
        for role in manifests.documents.iter().filter(|document| document.kind == Kind::Role) {
            let (namespace, budget) = (role.place.namespace.as_str(), Budget::offline());
            if !Needs::TenantRoles.is_met(contract, namespace) {
                continue;
            }
            let Ok(resource) = role.write().parse(&budget) else { continue };
            let rules = tenant_role::rules(&Case::new(context, &resource)).unwrap_or_default();
            let names = match Power::ReadSecrets.granted_by(&rules) {
                Objects::All => vec![None],
                Objects::Named(names) => names.into_iter().map(Some).collect(),
            };
            grants.0.extend(names.into_iter().map(|name| ((namespace, name), &**role)));
        }
        grants
    }

    /// A tenant's Role that grants this Secret.
    pub fn role_for(&self, namespace: &'a str, name: &str) -> Option<&'a Object> {
        [Some(name.to_owned()), None].into_iter().find_map(|name| self.0.get(&(namespace, name)).copied())
    }
}
