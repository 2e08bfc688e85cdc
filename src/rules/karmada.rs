//! The Karmada resource: its etcd client key belongs in a Secret, and that Secret must be usable.

use super::{Case, Finding, Findings, Quoted, confirmed, entry, lookup_failed, tls};
use crate::contract::schema::{Module, Rule};
use crate::contract::{Listing, Standing};
use crate::material::scan::scan_one;
use crate::resource::{Fault, Freshness, Kind, Miss, Nullable, Resource, Str, views};

const SECRET_REF: &str = "spec.components.etcd.external.secretRef";

views! {
    struct Karmada<'a> { components: Nullable<Components<'a>> }
    struct Components<'a> { etcd: Nullable<Etcd<'a>> }
    struct Etcd<'a> { external: Nullable<External<'a>> }
    struct External<'a> {
        ca_data: Str<'a>,
        cert_data: Str<'a>,
        key_data: Str<'a>,
        secret_ref: Nullable<SecretRef<'a>>,
    }
    struct SecretRef<'a> { name: Str<'a> }
}

pub(super) fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let karmada: Karmada = case.resource.parse_spec()?;
    let external = &karmada.components.etcd.external;
    for (name, value) in
        [("caData", &external.ca_data), ("certData", &external.cert_data), ("keyData", &external.key_data)]
    {
        if !scan_one(value.as_bytes(), case.resource.budget).keys.is_empty() {
            let message = "holds a private key that all readers of this resource can see; put it in a Secret, and name that in secretRef";
            out.add(Rule::InlineKey, format_args!("spec.components.etcd.external.{name}"), message);
        }
    }
    let name = &*external.secret_ref.name;
    if name.is_empty() {
        return Ok(());
    }
    let fine = |answer: &Result<Vec<Finding>, Miss>| {
        answer.as_ref().map_or_else(|miss| *miss != Miss::Failed, Vec::is_empty)
    };
    match confirmed(fine, |freshness| judge_secret(case, name, Findings::new(out.wanted()), freshness)) {
        Ok(found) => {
            for Finding { rule, field, message, .. } in found {
                out.add(rule, SECRET_REF, format_args!("in Secret {}, {field}: {message}", Quoted(name)));
            }
        }
        Err(Miss::Failed) => lookup_failed(out, SECRET_REF, "the Secret"),
        Err(Miss::NotFound | Miss::Unknown) => {}
    }
    Ok(())
}

/// The operator mounts the Secret from the resource's own namespace, whatever `secretRef.namespace` says.
fn judge_secret(
    case: &Case,
    name: &str,
    mut found: Findings,
    freshness: Freshness,
) -> Result<Vec<Finding>, Miss> {
    let namespace = &*case.resource.meta.namespace;
    let json = case.get(Kind::Secret, namespace, name, freshness)?;
    let resource =
        Resource::parse(Kind::Secret, &json, namespace, case.resource.budget).map_err(|_| Miss::Failed)?;
    let secret = resource.data().ok_or(Miss::Failed)?;
    let case = case.created(&resource);
    let listing = case.contract.engines(namespace).find_map(|(source, engine)| {
        let entry = engine.secrets.iter().find(|entry| entry.referenced_by == Some(Module::Karmada))?;
        Some(Listing::new(source, engine, entry, &case.subject(), false))
    });
    let standing = Standing { listing, exposure: Vec::new() };
    entry::check(&case, secret, &standing, &mut found);
    tls::check(&case, secret, &standing, &mut found);
    Ok(found.into_list())
}
