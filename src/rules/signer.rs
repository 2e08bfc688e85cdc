//! `wrong-signer`: a leaf comes from its own trust domain.

use super::tls::{self, Own};
use super::{Case, Findings, Quoted, confirmed, lookup_failed};
use crate::contract::Listing;
use crate::contract::schema::{Role, Rule};
use crate::material::{Certificate, Chain};
use crate::resource::{Freshness, Kind, Miss, Reading, Resource, Secret};

pub(super) fn check(case: &Case, secret: &Secret, listing: &Listing, own: &[Own], out: &mut Findings) {
    let entry = &*listing.entry;
    let signers = entry.signed_by.as_deref().filter(|_| case.cluster.is_some()).unwrap_or_default();
    if entry.issuer_names.is_none() && signers.is_empty()
        || !out.wants(&[Rule::WrongSigner, Rule::LookupFailed])
    {
        return;
    }
    let old = case.old().and_then(Resource::data).filter(|_| !case.recheck_signer);
    let is_unchanged = |own: &Own| {
        let before = old.and_then(|old| old.loaded(old.field(&own.field.name), Reading::Chain).first());
        before.is_some_and(|before| before.der() == own.certificate.der())
    };
    let mut unchecked = Vec::new();
    for own in own.iter().filter(|own| !is_unchanged(own)) {
        let issuer = own.certificate.issuer_name();
        match entry.issuer_names.as_ref().filter(|names| !names.admits(&issuer)) {
            Some(names) => {
                let expected = names.0.to_string();
                let message = format_args!(
                    "is issued by \"{}\", and the entry expects {}; have that CA sign it",
                    Quoted(&issuer),
                    Quoted(&expected)
                );
                out.add(Rule::WrongSigner, own.field, message);
            }
            None => unchecked.push(own),
        }
    }
    let Some(first) = unchecked.first().filter(|_| !signers.is_empty()) else { return };
    let names = if entry.scope.names.is_given() { &entry.scope.names } else { &listing.engine.scope.names };
    let sources = entry
        .signer_config_map
        .iter()
        .map(|name| (Kind::ConfigMap, name))
        .chain(signers.iter().map(|name| (Kind::Secret, name)));
    let sources: Vec<_> = sources
        .filter_map(|(kind, name)| Some((kind, names.fill(&case.resource.meta.name, name)?)))
        .collect();
    let Some((_, name)) = sources.iter().find(|(kind, _)| *kind == Kind::Secret) else { return };
    let name = Quoted(name);
    match confirmed(
        |answer| matches!(answer, Ok(None) | Err(Miss::Unknown)),
        |freshness| stray(case, secret, &sources, &unchecked, freshness),
    ) {
        Ok(None) | Err(Miss::Unknown) => {}
        Ok(Some((own, Chain::OutOfChecks))) => {
            out.add(
                Rule::BrokenChain,
                own.field,
                format_args!(
                    "no path to {name} was found within the signature checks allowed; shorten the chain"
                ),
            );
        }
        Ok(Some((own, _))) => out.add(
            Rule::WrongSigner,
            own.field,
            format_args!("was not signed by the CA in {name}; have that CA sign it"),
        ),
        Err(Miss::NotFound) => {
            out.add(
                Rule::LookupFailed,
                first.field,
                format_args!(
                    "the CA {name} does not exist yet, so the signer is unchecked; create the CA first"
                ),
            );
        }
        Err(Miss::Failed) => lookup_failed(out, first.field, "the CA that signs it"),
    }
}

/// A leaf that the CA did not sign. A source that vouches for every leaf ends the search.
fn stray<'o>(
    case: &Case,
    secret: &Secret,
    sources: &[(Kind, String)],
    leaves: &[&'o Own<'o>],
    freshness: Freshness,
) -> Result<Option<(&'o Own<'o>, Chain)>, Miss> {
    let mut answer = Err(Miss::NotFound);
    for (kind, name) in sources {
        let judge = || {
            let json = case.get(*kind, &case.resource.meta.namespace, name, freshness)?;
            let signer = Resource::parse(*kind, &json, "", case.resource.budget).map_err(|_| Miss::Failed)?;
            let authorities = signer
                .data()
                .map(|data| authorities(*kind, data))
                .filter(|found| !found.is_empty())
                .ok_or(Miss::NotFound)?;
            let chains = leaves
                .iter()
                .map(|own| (*own, secret.verifier.chain(own.certificate, own.intermediates, &authorities)));
            // A wrong signer is reported before a lack of checks.
            Ok(chains
                .filter(|(_, chain)| *chain != Chain::Reaches)
                .min_by_key(|(_, chain)| *chain != Chain::Broken))
        };
        answer = match (judge(), answer) {
            (Ok(None), _) => return Ok(None),
            (Err(Miss::NotFound), before) | (Err(_), before @ Ok(_)) => before,
            (now, _) => now,
        };
    }
    answer
}

/// In a CA's Secret, `ca.crt` may be the CA's own parent, which is another trust domain.
fn authorities<'a>(kind: Kind, data: &'a Secret) -> Vec<&'a Certificate> {
    if kind == Kind::ConfigMap {
        return data
            .fields
            .iter()
            .take(8)
            .flat_map(|field| data.loaded(Some(field), Reading::Pool))
            .filter(|found| found.is_ca())
            .collect();
    }
    let own = tls::own_certificates(data, Some(Role::Ca));
    // While a CA rotates, its ca.crt holds the old and the new certificate.
    let rotating = |own: &Own<'a>| if &*own.field.name == "ca.crt" { own.intermediates } else { &[] };
    own.iter()
        .filter(|own| !own.is_temporary())
        .flat_map(|own| std::iter::once(own.certificate).chain(rotating(own)))
        .collect()
}
