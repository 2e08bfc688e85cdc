//! The rule `unchecked`.

use crate::contract::schema::{Globs, Match};
use crate::resource::Material;
use crate::rules::prelude::*;
use crate::rules::tls::fields::{self, Pair};

pub static RULE: Rule = Rule {
    checks: &[Check::secret(check).only_for(Writes::Listed), Check::secret(check_material)],
    ..Rule::new("unchecked", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A term of the contract could not be tested.",
    why: "Silence would look like a pass. It happens when a signature has an unknown algorithm, when \
        a `ca` or `leaf` has data but neither a certificate nor a key, when a key cannot be compared with \
        the guarded ones, and when a Pod or a binding cannot be read.",
    fix: "Store PEM with a common algorithm, or give the entry the role `credentials`.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: ca}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {ca-cert.pem: hello}",
    ),
};

/// `wrong-signer` and `broken-chain` report the signatures that they could not verify.
fn check(case: &Case, data: &Data, out: &mut Findings) {
    let Some(field) = data.fields.iter().find(|field| !field.value.is_empty()) else { return };
    // A field that was loaded is either judged or reported by `invalid-pem`.
    let was_loaded = |pair: &Pair| pair.chain.is_some() || pair.key.is_some();
    if !fields::is_ca_or_leaf(case) || fields::pairs(case, data).iter().any(was_loaded) {
        return;
    }
    let contents = data.contents();
    if contents.certificates.is_empty() && contents.keys.is_empty() {
        let role = if case.role() == Some(EntryRole::Ca) { "a CA" } else { "a leaf" };
        let message = format_args!(
            "the Secret is listed as {role}, but no field holds a certificate or a key, so its terms are untested; \
            store PEM, or list it as credentials"
        );
        RULE.report(out, field, message);
    }
}

/// What cannot be opened has no known material, so an `exposed` item that asks for a key may or may not fit.
fn check_material(case: &Case, data: &Data, out: &mut Findings) {
    let may_fit = |item: &Match| {
        item.material.is_given()
            && [Material::CaKey, Material::PrivateKey].iter().any(|key| item.material.admits(key.word()))
            && case.fits(&Match { material: Globs::default(), ..item.clone() })
    };
    if case.classification.must_be_keyless()
        || !case.contract.all(case.namespace(), |terms| &terms.exposed).any(may_fit)
    {
        return;
    }
    for (at, what) in &data.contents().unopened {
        if let Some(field) = data.fields.get(*at) {
            let message = format_args!(
                "holds {what}, so a key that may not lie here cannot be ruled out; store the content unpacked"
            );
            RULE.report(out, field, message);
        }
    }
}
