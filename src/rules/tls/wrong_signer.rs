//! The rule `wrong-signer`.

use super::broken_chain;
use crate::material::{Certificate, Chain};
use crate::resource::{Freshness, Lookup, Miss, OwnCertificate, Reading, Resource};
use crate::rules::case::confirmed;
use crate::rules::core::{lookup_failed, unchecked};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[Check::secret(check).only_for(Writes::Listed).looking_up(&[SECRET, CONFIG_MAP])],
    ..Rule::new("wrong-signer", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A leaf comes from another CA than the entry's.",
    why: "Trust domains must stay apart. The terms are `issuerNames` and `signedBy`, and they are \
        checked when the certificate changes.",
    fix: "Have the entry's CA sign it.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, issuerNames: [db-ca]}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

const SECRET: Lookup = Lookup { named_by: Some("signedBy"), ..Lookup::of(Kind::Secret) };
const CONFIG_MAP: Lookup = Lookup { named_by: Some("signerConfigMap"), ..Lookup::of(Kind::ConfigMap) };

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(matched) = &case.classification.matched else { return };
    let entry = &*matched.entry;
    let signers = entry.signed_by.as_deref().filter(|_| case.cluster.is_some()).unwrap_or_default();
    if entry.role != EntryRole::Leaf || entry.issuer_names.is_none() && signers.is_empty() {
        return;
    }
    let own = case.certificates_under_terms(data);
    let old = case.old().and_then(Resource::data).filter(|_| !case.recheck_signer);
    let is_unchanged = |own: &OwnCertificate| old.is_some_and(|old| was_stored(old, own));
    let mut leaves = Vec::new();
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
                RULE.report(out, own.field, message);
            }
            None => leaves.push(own),
        }
    }
    let Some(first) = leaves.first().filter(|_| !signers.is_empty()) else { return };
    let names = if entry.scope.names.is_given() { &entry.scope.names } else { &matched.engine.scope.names };
    let sources = entry
        .signer_config_map
        .iter()
        .map(|name| (CONFIG_MAP, name))
        .chain(signers.iter().map(|name| (SECRET, name)));
    let sources: Vec<_> = sources
        .filter_map(|(lookup, name)| Some((lookup, names.fill(&case.resource.meta.name, name)?)))
        .collect();
    let Some((_, name)) = sources.iter().find(|(lookup, _)| lookup.kind == Kind::Secret) else { return };
    let name = Quoted(name);
    match confirmed(
        |answer| matches!(answer, Ok(None) | Err(Miss::Unknown)),
        |freshness| stray(case, data, &sources, &leaves, freshness),
    ) {
        Ok(None) | Err(Miss::Unknown) => {}
        Ok(Some((own, Chain::OutOfChecks))) => {
            broken_chain::RULE.report(
                out,
                own.field,
                format_args!(
                    "no path to {name} was found within the signature checks allowed; shorten the chain"
                ),
            );
        }
        Ok(Some((own, Chain::Unverifiable(_)))) => unchecked::RULE.report(
            out,
            own.field,
            format_args!("has a signature whose algorithm is not verified, so it may not come from {name}; have it signed with SHA-256"),
        ),
        Ok(Some((own, _))) => RULE.report(
            out,
            own.field,
            format_args!("was not signed by the CA in {name}; have that CA sign it"),
        ),
        Err(Miss::NotFound) => {
            lookup_failed::RULE.report(
                out,
                first.field,
                format_args!(
                    "the CA {name} does not exist yet, so the signer is unchecked; create the CA first"
                ),
            );
        }
        Err(Miss::Failed) => lookup_failed::report(out, first.field, "the CA that signs it"),
    }
}

fn was_stored(old: &Data, own: &OwnCertificate) -> bool {
    let Some(field) = old.field(&own.field.name) else { return false };
    let first = || old.loaded(Some(field), Reading::Chain).first();
    field.value == own.field.value || first().is_some_and(|first| first.der() == own.certificate.der())
}

/// A leaf that the CA did not sign. A source that vouches for every leaf ends the search.
fn stray<'o>(
    case: &Case,
    data: &Data,
    sources: &[(Lookup, String)],
    leaves: &[&'o OwnCertificate<'o>],
    freshness: Freshness,
) -> Result<Option<(&'o OwnCertificate<'o>, Chain)>, Miss> {
    let mut answer = Err(Miss::NotFound);
    for (lookup, name) in sources {
        let judge = || {
            let json = case.get(lookup, case.namespace(), name, freshness)?;
            let signer = case.parse(lookup, &json)?;
            let authorities = signer
                .data()
                .map(|data| authorities(lookup.kind, data))
                .filter(|found| !found.is_empty())
                .ok_or(Miss::NotFound)?;
            let chains = leaves
                .iter()
                .map(|own| (*own, data.verifier.chain(own.certificate, &own.intermediates(), &authorities)));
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
fn authorities<'a>(kind: Kind, data: &'a Data) -> Vec<&'a Certificate> {
    if kind == Kind::ConfigMap {
        return data
            .fields
            .iter()
            .take(8)
            .flat_map(|field| data.loaded(Some(field), Reading::Pool))
            .filter(|found| found.is_ca())
            .collect();
    }
    let own = data.own_certificates(true);
    // While a CA rotates, its ca.crt holds the old and the new certificate.
    let rotating = |own: &OwnCertificate<'a>| {
        if &*own.field.name == "ca.crt" { own.intermediates() } else { Vec::new() }
    };
    own.iter()
        .filter(|own| !own.is_temporary())
        .flat_map(|own| std::iter::once(own.certificate).chain(rotating(own)))
        .collect()
}
