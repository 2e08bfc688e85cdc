//! The rule `ca-replaced`.

use std::collections::HashSet;

use super::consent::{Consent, Retire};
use crate::material::Pin;
use crate::material::scan::FoundKey;
use crate::resource::Field;
use crate::rules::core::keys::pin_of;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check).only_for(Writes::Listed)],
    ..Rule::new("ca-replaced", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A create-once CA gets another key.",
    why: "Everything that it signed stops verifying.",
    fix: "If that is meant, consent with the annotation `pki-contract/retire`, which the message gives.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: ca, createOnce: true}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <other CA certificate>, tls.key: <other CA key>}",
    )
    .replacing(
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <CA certificate>, tls.key: <CA key>}",
    ),
};

fn check(case: &Case, _: &Data, out: &mut Findings) {
    if let Some((field, pin)) = replacement(case) {
        let message = format!(
            "replaces the key of a CA that is created once, which orphans all it signed; if that is meant, {}",
            Retire(pin.as_slice())
        );
        out.push(RULE.finding(field, message).about(pin.map(About::pin).unwrap_or_default()));
    }
}

/// The field with a create-once CA's new key, and the pin of a stored key that nobody has retired.
pub(super) fn replacement<'a>(case: &Case<'a>) -> Option<(&'a Field<'a>, Option<Pin>)> {
    case.entry()?.create_once.filter(|is_once| *is_once && !case.keeps_data())?;
    let (old, new) = (case.old()?.data()?, case.resource.data()?);
    // The new object is searched first, so that the old one cannot use up its budget.
    let after = fingerprints(new);
    let before = fingerprints(old);
    let is_new = |key: &&FoundKey| key.parsed.as_ref().is_some_and(|key| !before.contains(key.fingerprint()));
    let field = new.fields.get(new.contents().keys.iter().find(is_new)?.value)?;
    // A key that is only added displaces the stored ones all the same.
    let drops_any = !before.is_subset(&after);
    let stored = old.contents().keys.iter().filter_map(|key| key.parsed.as_ref());
    let displaced = stored.filter(|key| !(drops_any && after.contains(key.fingerprint())));
    let consent = Consent::of(case);
    let mut pins = displaced.map(|key| pin_of(key, old.budget));
    Some((field, pins.find(|pin| !pin.is_some_and(|pin| consent.covers(pin)))?))
}

fn fingerprints<'d>(data: &'d Data) -> HashSet<&'d [u8]> {
    data.contents().keys.iter().filter_map(|key| Some(key.parsed.as_ref()?.fingerprint())).collect()
}
