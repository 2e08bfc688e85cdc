//! What the index needs of one object.

use pki_contract::internals::contract::schema::Minter;
use pki_contract::internals::contract::{Contract, presets};
use pki_contract::internals::material::Budget;
use pki_contract::internals::resource::certificate::{CERTIFICATE_NAME, NEXT_PRIVATE_KEY};
use pki_contract::internals::resource::{Kind, Resource};
use pki_contract::internals::rules::{Case, Clock, Context};
use pki_contract::internals::verdict::labels;

use super::holder::Marks;
use super::orders::Order;
use super::search::Found;
use crate::Object;

#[derive(Default)]
pub struct Facts<'a> {
    pub(super) found: Option<Box<Found<'a>>>,
    pub(super) orders: Vec<Order<'a>>,
    pub(super) malformed: Option<&'a Object>,
}

impl<'a> Facts<'a> {
    pub fn of(contract: &Contract, object: &'a Object) -> Self {
        let budget = Budget::default();
        let parsed = object
            .kind
            .filter(|kind| is_read_by_the_core(*kind))
            .and_then(|kind| Resource::parse(kind, &object.json, &object.place.namespace, &budget).ok());
        let context = Context { contract, clock: Clock::At(0), cluster: None };
        Self::of_parsed(object, parsed.as_ref().map(|resource| Case::new(context, resource)).as_ref())
    }

    /// For a caller that has tried to parse the object already.
    pub fn of_parsed(object: &'a Object, case: Option<&Case>) -> Self {
        let found = match case.and_then(|case| Some((case, case.resource.data()?))) {
            Some((case, data)) => Found { marks: marks(case), ..Found::in_data(object, case.resource, data) },
            None => Found::in_any(object),
        };
        let orders = case.map(|case| Order::placed_by(object, case)).unwrap_or_default();
        let is_malformed = match object.kind {
            Some(Kind::Secret) => case.is_none(),
            Some(Kind::Certificate) => orders.is_empty(),
            _ => false,
        };
        Self {
            found: (!found.is_empty()).then(|| Box::new(found)),
            orders,
            malformed: is_malformed.then_some(object),
        }
    }
}

fn is_read_by_the_core(kind: Kind) -> bool {
    use Kind::{Certificate, CertificateRequest, ConfigMap, Gateway, Ingress, Secret};
    matches!(kind, Secret | ConfigMap | Certificate | CertificateRequest | Ingress | Gateway)
}

fn marks(case: &Case) -> Marks {
    let known_copiers = presets::PRESETS.iter().flat_map(|(_, preset)| preset.copies.iter());
    let mut copiers = case.contract.settings.copies.iter().chain(known_copiers);
    let engine = case.classification.matched.as_ref().map(|matched| matched.engine);
    let owner = case.resource.meta.owner_references.first();
    Marks {
        role: case.role(),
        owner: labels::owner(case).unwrap_or_default().into(),
        is_exposed: !case.classification.exposure.is_empty(),
        is_copy: copiers.any(|mark| case.fits(&mark.scope)),
        is_next_key: case.labels.get(NEXT_PRIVATE_KEY) == Some("true"),
        is_helm_release: case.resource.secret_type() == Some("helm.sh/release.v1"),
        is_cert_managers: case.target().annotations.get(CERTIFICATE_NAME).is_some(),
        is_an_operators: engine.is_some_and(|engine| engine.minted_by == Some(Minter::Operator)),
        owner_reference: owner.map(|owner| format!("{}/{}", &*owner.kind, &*owner.name)),
    }
}
