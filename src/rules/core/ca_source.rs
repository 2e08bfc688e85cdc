//! The rule `ca-source`.

use crate::contract::schema::CaSource;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).widened_by(offers_more)], ..Rule::new("ca-source", DOCS) };

const DOCS: Docs = Docs {
    meaning: "The field offered for CA extraction is absent or holds more than certificates.",
    why: "A controller copies that field to the tenant. It would stall, or copy what it should \
        not.",
    fix: "Offer a field with only the CA certificate.",
    example: Example::new(
        "caSources: [{match: {names: [db-ca]}}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-ca, namespace: shop}
stringData: {tls.crt: <CA certificate>, tls.key: <CA key>}",
    ),
};

pub const DEFAULT_FIELD: &str = "ca.crt";

/// Each extraction that the Secret opts in to, and the data key that it names.
fn offers<'a>(case: &Case<'a>) -> Vec<(&'a CaSource, &'a str)> {
    let annotations = &case.resource.meta.annotations;
    let sources = case
        .contract
        .all(case.namespace(), |terms| &terms.ca_sources)
        .filter(|source| case.fits(&source.scope));
    let named =
        |source: &CaSource| annotations.get(source.key_annotation.as_ref()?).filter(|name| !name.is_empty());
    sources.map(|source| (source, named(source).unwrap_or(DEFAULT_FIELD))).collect()
}

fn offers_more(old: &Case, new: &Case) -> bool {
    let before = offers(old);
    offers(new).iter().any(|offer| !before.contains(offer))
}

fn check(case: &Case, data: &Data, out: &mut Findings) {
    for (_, name) in offers(case) {
        if let Some(problem) = problem(data, name) {
            RULE.report(out, data.path(name), problem);
        }
    }
}

/// Why a CA certificate cannot be extracted from the field, if it cannot.
pub fn problem(data: &Data, name: &str) -> Option<String> {
    let problem = match data.field(name).and_then(|field| data.anchor(field)) {
        None => "is absent or empty",
        Some(_) if data.holds_key_in(name) => "holds a private key",
        Some(Err(_)) => "holds something other than whole certificates",
        Some(Ok(_)) => return None,
    };
    Some(format!(
        "is offered for CA extraction but {problem}; offer a field that holds only the CA certificate"
    ))
}
