//! `anchor-shape`, `anchor-owner-ref` and `ca-source`: how a CA certificate gets to a tenant.

use super::{Case, Findings, Quoted, copies};
use crate::contract::Standing;
use crate::contract::schema::{CaSource, Entry, Rule};
use crate::resource::{OPAQUE, Secret};

const CA_FIELD: &str = "ca.crt";

pub(super) fn check(case: &Case, secret: &Secret, standing: &Standing, out: &mut Findings) {
    if let Some(entry) = standing.entry().filter(|_| standing.is_anchor()) {
        if out.wants(&[Rule::AnchorShape]) {
            check_shape(case, secret, entry, out);
        }
        check_owner(case, standing, out);
    }
    if out.wants(&[Rule::CaSource]) {
        extracted_fields(case, standing).for_each(|(_, name)| check_source(secret, name, out));
    }
}

fn check_shape(case: &Case, secret: &Secret, entry: &Entry, out: &mut Findings) {
    if case.subject().secret_type != Some(OPAQUE) {
        out.add(Rule::AnchorShape, "type", "a trust anchor is Opaque; create it with that type");
    }
    if secret.field(CA_FIELD).is_none_or(|field| field.value.is_empty()) {
        out.add(
            Rule::AnchorShape,
            "data.ca.crt",
            "is absent or empty in a trust anchor; put the CA certificate here",
        );
    }
    for field in &secret.fields {
        if &*field.name != CA_FIELD
            && !entry.extra_keys.as_ref().is_some_and(|extra| extra.admits(&field.name))
        {
            out.add(
                Rule::AnchorShape,
                field,
                "does not belong in this trust anchor; move it to another Secret",
            );
        }
    }
    for field in secret.slots().iter().filter_map(|slot| slot.certificate) {
        if let Some(at) = secret.anchor(field).and_then(|survey| survey.ok()?.first_leaf) {
            let message = format_args!(
                "certificate {} is a leaf, which anchors nothing; put its CA here instead",
                at + 1
            );
            out.add(Rule::AnchorShape, field, message);
        }
    }
}

fn check_owner(case: &Case, standing: &Standing, out: &mut Findings) {
    let owners = &case.resource.meta.owner_references;
    let message = if owners.iter().any(|owner| (&*owner.api_version, &*owner.kind) == ("v1", "Secret")) {
        "a trust anchor owned by a Secret is never shown to the tenant; let the application or its projection own it"
    } else if owners.is_empty() && copies::marks(case, standing).any(|mark| mark.needs_owner) {
        "a managed copy with no owner is never shown and never collected; add an owner reference"
    } else {
        return;
    };
    out.add(Rule::AnchorOwnerRef, "metadata.ownerReferences", message);
}

/// Each extraction that the Secret opts in to, and the data key that it names.
pub(super) fn extracted_fields<'a>(
    case: &Case<'a>,
    standing: &Standing,
) -> impl Iterator<Item = (&'a CaSource, &'a str)> + use<'a> {
    let (subject, known) = (case.subject(), standing.known());
    case.contract.all(subject.namespace, |terms| &terms.ca_sources).filter_map(move |source| {
        let named = || {
            source
                .key_annotation
                .as_ref()
                .and_then(|key| subject.annotations.get(key))
                .filter(|name| !name.is_empty())
        };
        source.scope.fits(&subject, known).then(|| (source, named().unwrap_or(CA_FIELD)))
    })
}

fn check_source(secret: &Secret, name: &str, out: &mut Findings) {
    let problem = match secret.field(name).and_then(|field| secret.anchor(field)) {
        None => "is absent or empty",
        Some(_) if secret.holds_key_in(name) => "holds a private key",
        Some(Err(_)) => "holds something other than whole certificates",
        Some(Ok(_)) => return,
    };
    let message = format_args!(
        "is offered for CA extraction but {problem}; offer a field that holds only the CA certificate"
    );
    out.add(Rule::CaSource, format_args!("data.{}", Quoted(name)), message);
}
