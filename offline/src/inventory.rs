//! The CAs, leaves and anchors in the input, and who signs whom.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use rayon::iter::Either;
use rayon::prelude::*;
use serde::Serialize;

use super::{Manifests, Place, Policy};
use pki_contract::internals::contract::schema::{Date, EntryRole};
use pki_contract::internals::material::Budget;
use pki_contract::internals::material::{Certificate, Chain, Verifier};
use pki_contract::internals::resource::{Body, Data, Kind, Material, Reading, Resource};
use pki_contract::internals::rules::Case;
use pki_contract::internals::verdict::labels;

/// One Secret with keys or certificates, or one Certificate. Text that is not known is empty.
#[derive(Debug, Serialize)]
pub struct Holding {
    pub place: Place,
    /// The entry's role, or else what the content suggests.
    pub role: &'static str,
    pub owner: String,
    pub subject: String,
    /// The issuer's common name, or a Certificate's `Kind/name`.
    pub signer: String,
    /// The position of the CA whose key signed it, if that is in the input.
    pub signed_by: Option<usize>,
    pub expires: String,
    pub exposed: bool,
}

impl Policy {
    /// What the input holds, and the objects that are too malformed to tell.
    pub fn inventory<'m>(&self, manifests: &'m Manifests) -> (Vec<Holding>, Vec<&'m Place>) {
        let documents = manifests
            .documents
            .par_iter()
            .filter(|document| matches!(document.kind, Kind::Secret | Kind::Certificate));
        let (found, malformed): (Vec<_>, Vec<_>) =
            documents.partition_map(|document| match document.write().parse(&Budget::default()) {
                Ok(resource) => Either::Left(self.holding(&document.place, &resource)),
                Err(_) => Either::Right(&document.place),
            });
        let (mut holdings, certificates): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();
        // Many namespaces have a CA of one name, so the leaf's own is tried first.
        let mut authorities = HashMap::<_, Vec<_>>::new();
        for (at, (holding, certificate)) in
            holdings.iter().zip(&certificates).enumerate().filter(|(_, (holding, _))| holding.role == "ca")
        {
            let Some(certificate) = certificate else { continue };
            for namespace in [Some(holding.place.namespace.clone()), None] {
                authorities.entry((certificate.subject(), namespace)).or_default().push((at, certificate));
            }
        }
        holdings.par_iter_mut().zip(&certificates).enumerate().for_each(|(own, (holding, certificate))| {
            let Some(certificate) = certificate else { return };
            let keys = [Some(holding.place.namespace.clone()), None]
                .map(|namespace| (certificate.issuer(), namespace));
            let mut candidates = keys.iter().filter_map(|key| authorities.get(key)).flatten().take(16);
            let budget = Budget::default();
            let verifier = Verifier::new(&budget);
            let found = candidates
                .find(|(_, authority)| verifier.chain(certificate, &[], &[authority]) == Chain::Reaches);
            holding.signed_by = found.map(|(at, _)| *at).filter(|at| *at != own);
        });
        (holdings, malformed)
    }

    fn holding(&self, place: &Place, resource: &Resource) -> Option<(Holding, Option<Certificate>)> {
        let case = Case::new(self.context(0), resource);
        let listed = case.role();
        let (role, certificate, expires) = match &resource.body {
            Body::Certificate(spec) => {
                (if *spec.is_ca { EntryRole::Ca } else { EntryRole::Leaf }, None, None)
            }
            Body::Data(secret) => {
                let certificate = first_certificate(secret, listed);
                let role = match labels::material(&case)? {
                    Material::CaKey => EntryRole::Ca,
                    Material::Certificates if certificate.is_none_or(Certificate::is_ca) => {
                        EntryRole::TrustAnchor
                    }
                    _ if certificate.is_some() => EntryRole::Leaf,
                    _ => EntryRole::Credentials,
                };
                (role, certificate, labels::expiry(secret))
            }
            Body::Other => return None,
        };
        let holding = Holding {
            place: place.clone(),
            role: listed.unwrap_or(role).word(),
            owner: labels::owner(&case).unwrap_or_default().into(),
            subject: certificate.map(Certificate::subject_name).unwrap_or_default(),
            signer: certificate
                .map_or_else(|| case.target().issuer.unwrap_or_default().into(), Certificate::issuer_name),
            signed_by: None,
            expires: expires.map(|time| Date(time).to_string()).unwrap_or_default(),
            exposed: !case.classification.exposure.is_empty(),
        };
        Some((holding, certificate.and_then(|certificate| Certificate::parse(certificate.der().to_vec()))))
    }
}

fn first_certificate<'a>(secret: &'a Data, role: Option<EntryRole>) -> Option<&'a Certificate> {
    let trusted =
        || secret.slots().iter().find_map(|slot| secret.loaded(slot.certificate, Reading::Pool).first());
    secret.own_certificates(role == Some(EntryRole::Ca)).first().map(|own| own.certificate).or_else(trusted)
}

/// A Mermaid flowchart. A solid arrow is a verified signature, and a dotted one an anchor's CA or a
/// signer that is known only by name.
pub fn mermaid(holdings: &[Holding]) -> String {
    let escape = |text: &str| -> String {
        text.chars()
            .take(200)
            .map(|c| {
                if c.is_ascii_alphanumeric() || " ./-_".contains(c) {
                    c.to_string()
                } else {
                    format!("#{};", c as u32)
                }
            })
            .collect()
    };
    let (mut chart, mut outsiders) = (String::from("flowchart LR\n"), BTreeMap::new());
    for (at, holding) in holdings.iter().enumerate() {
        let Holding { place, role, signer, .. } = holding;
        let exposed = if holding.exposed { ", exposed" } else { "" };
        let _ = writeln!(
            chart,
            "  n{at}[\"{}/{}<br>{role}{exposed}\"]",
            escape(&place.namespace),
            escape(&place.name)
        );
        let _ = match holding.signed_by {
            Some(ca) if *role == "trust-anchor" => writeln!(chart, "  n{ca} -. published as .-> n{at}"),
            Some(ca) => writeln!(chart, "  n{ca} --> n{at}"),
            None if signer.is_empty() || *signer == holding.subject => Ok(()),
            None => {
                let (count, namespace) =
                    (outsiders.len(), signer.starts_with("Issuer/").then_some(&place.namespace));
                writeln!(
                    chart,
                    "  x{}([\"{}\"]) -.-> n{at}",
                    outsiders.entry((signer, namespace)).or_insert(count),
                    escape(signer)
                )
            }
        };
    }
    chart
}
