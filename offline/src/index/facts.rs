//! What the index needs of one object.

use pki_contract::internals::contract::Contract;
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::{Kind, Resource};
use pki_contract::internals::rules::{Case, Clock, Context};

use super::Marks;
use super::issuances::Issuance;
use super::search::Found;
use crate::Object;

#[derive(Default)]
pub struct Facts<'a> {
    pub(super) found: Option<Box<Found<'a>>>,
    pub(super) issuances: Vec<Issuance<'a>>,
    pub(super) malformed: Option<&'a Object>,
}

impl<'a> Facts<'a> {
    pub fn of(contract: &Contract, object: &'a Object) -> Self {
        let budget = Budget::offline();
        let parsed = object
            .kind
            .filter(|kind| is_read_by_the_core(*kind))
            .and_then(|kind| Resource::parse(kind, &object.json, &object.place.namespace, &budget).ok());
        let context = Context { contract, clock: Clock::At(0), cluster: None };
        Self::of_parsed(object, parsed.as_ref().map(|resource| Case::new(context, resource)).as_ref())
    }

    /// For a caller that has tried to parse the object already.
    pub fn of_parsed(object: &'a Object, case: Option<&Case>) -> Self {
        let with_data = case.and_then(|case| Some((case, case.resource.data()?)));
        let found = match with_data {
            Some((case, data)) => Found::in_data(object, case.resource, data),
            None => Found::in_any(object),
        };
        let marks = || with_data.map_or_else(|| Marks::of_any(object), |(case, _)| Marks::of(case));
        let issuances = case.map(|case| Issuance::requested_by(object, case)).unwrap_or_default();
        let is_malformed = match object.kind {
            Some(Kind::Secret) => case.is_none(),
            Some(Kind::Certificate) => issuances.is_empty(),
            _ => false,
        };
        Self {
            found: (!found.is_empty()).then(|| Box::new(Found { marks: marks(), ..found })),
            issuances,
            malformed: is_malformed.then_some(object),
        }
    }
}

fn is_read_by_the_core(kind: Kind) -> bool {
    matches!(kind, Kind::Secret | Kind::ConfigMap | Kind::Certificate | Kind::CertificateRequest)
}
