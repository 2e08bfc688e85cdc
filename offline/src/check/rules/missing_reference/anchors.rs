//! A leaf whose trust anchor is absent, or reaches no tenant.

use std::collections::{HashMap, HashSet};

use super::RULE;
use crate::check::prelude::*;
use crate::index::{Holder, Secret};

pub fn check<'a>(index: &Index<'a>, out: &mut Findings<'a>) {
    let mut beside = HashMap::<_, Vec<&Object>>::new();
    for object in &index.manifests.objects {
        if let Some(kind @ (Kind::Role | Kind::TenantProjection)) = object.kind {
            beside.entry((kind, &*object.place.namespace)).or_default().push(object);
        }
    }
    let mut reported = HashSet::new();
    for secret in index.secrets() {
        let Some((leaf, field, names @ [first, ..])) = leaf(index, secret) else { continue };
        let namespace = &*secret.namespace;
        let of = |kind| beside.get(&(kind, namespace)).into_iter().flatten();
        let anchors: Vec<_> = names.iter().filter_map(|name| index.secret(namespace, name)).collect();
        let holders: Vec<_> =
            anchors.iter().flat_map(|anchor| &anchor.holders).map(|id| index.holder(*id)).collect();
        let Some(anchor) = holders.first() else {
            // The controller extracts the anchor as soon as there is a CA to take it from.
            let release = format!("{}-", first.split('.').next().unwrap_or_default());
            let is_pending = secret.holders.is_empty()
                && of(Kind::TenantProjection).any(|projection| projection.place.name.starts_with(&release));
            let mut objects = anchors.iter().filter_map(|anchor| anchor.object);
            let is_unread = objects.any(|object| object.is_unknown_at(&"data".into()));
            if index.has_all(Kind::Secret) && !is_pending && !is_unread && reported.insert((namespace, first))
            {
                let message = format_args!(
                    "its trust anchor, Secret {namespace}/{first}, is absent or holds no certificate, so its \
                     users cannot verify it; publish the CA's certificate there"
                );
                let about = About::object(format_args!("Secret/{namespace}/{first}"));
                out.add(leaf, RULE.finding(field, message).about(about))
                    .also_excepted_as(namespace, &secret.name);
            }
            continue;
        };
        let is_handed_out = |anchor: &&Holder| {
            let quoted = format!("\"{}\"", anchor.name());
            anchor.marks.is_exposed && !anchor.marks.is_withheld
                || of(Kind::Role).any(|role| role.json.contains(&quoted))
        };
        // With nothing under `exposed` the contract has no tenants.
        let has_tenants = index.contract.all(namespace, |terms| &terms.exposed).next().is_some();
        if has_tenants
            && index.has_all(Kind::Role)
            && !holders.iter().any(is_handed_out)
            && reported.insert((namespace, first))
        {
            let message = format_args!(
                "is the trust anchor of {}, but reaches no tenant: it is not exposed, and no Role names it; expose it",
                leaf.place.words()
            );
            let finding =
                RULE.finding("metadata.labels", message).about(About::object(leaf.place.reference()));
            out.add(anchor.object, finding).related([leaf]);
        }
    }
}

/// The Secret or else its Certificate, a field to point at, and the names of its anchor.
fn leaf<'i, 'a>(index: &'i Index<'a>, secret: &Secret) -> Option<(&'a Object, FieldPath, &'i [String])> {
    if let Some(holder) = secret.holders.first().map(|id| index.holder(*id)) {
        return Some((holder.object, holder.certificates.first()?.field.clone(), &holder.marks.anchors));
    }
    let issuance = *index.issuances_of(secret).first()?;
    Some((issuance.object, issuance.secret.as_ref()?.1.clone(), &issuance.anchors))
}
