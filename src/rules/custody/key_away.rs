//! The rule `key-away`.

use crate::contract::schema::Custody;
use crate::material::scan::{Contents, scan_one};
use crate::resource::certificate::NEXT_PRIVATE_KEY;
use crate::rules::core::unchecked;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[
        Check::secret(check_data).needing(Needs::PublicKeys),
        Check::of(Kind::ALL, check_other).needing(Needs::PublicKeys).only_if_sent(),
    ],
    ..Rule::new("key-away", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A guarded key lies outside its home.",
    why: "A copy of a CA's key signs as well as the original, and nobody guards it. The key is \
        known by the `publicKeys` of its `custody` item, under any name and in any unencrypted \
        form. Its home is the Secrets that the item names.",
    fix: "Remove the copy, and replace the key if others could read it. If the copy is meant, add \
        its place to the item.",
    example: Example::new(
        "custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca], readers: [ServiceAccount/pki/signer], publicKeys: [<CA pin>]}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: mine, namespace: shop}
stringData: {key: <CA key>}",
    ),
};

fn check_data(case: &Case, data: &Data, out: &mut Findings) {
    check(case, data.contents(), |at| data.fields.get(at).map(FieldPath::from), out);
    let annotations = &case.resource.meta.annotations;
    let annotation = |at| annotations.iter().nth(at).map(|(name, _)| FieldPath::annotation(name));
    check(case, data.annotation_contents(annotations), annotation, out);
}

fn check_other(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let resource = case.resource;
    match resource.data() {
        Some(_) if resource.kind == Kind::Secret => {}
        Some(data) => check_data(case, data, out),
        None => {
            check(case, &scan_one(resource.json.as_bytes(), resource.budget), |_| Some("object".into()), out)
        }
    }
    Ok(())
}

fn check(case: &Case, found: &Contents, field: impl Fn(usize) -> Option<FieldPath>, out: &mut Findings) {
    let pinned = || case.contract.all("", |terms| &terms.custody).filter(|item| !item.public_keys.is_empty());
    let mut is_reported_unchecked = false;
    for keys in found.keys.chunk_by(|a, b| a.value == b.value) {
        let mut away = None;
        for (at, key) in keys.iter().filter_map(|key| Some((key.value, key.parsed.as_ref()?))) {
            let Some(pin) = key.pin(case.resource.budget).map(|pin| pin.to_string()) else {
                if !std::mem::replace(&mut is_reported_unchecked, true) {
                    let message = "a key here could not be compared with the guarded ones; keep fewer keys in one object";
                    unchecked::RULE.report(out, field(at).unwrap_or_default(), message);
                }
                continue;
            };
            let guards = || pinned().filter(|item| item.public_keys.iter().any(|known| **known == pin));
            // Several items may give one key several homes.
            if away.is_none() && !guards().any(|item| is_at_home(case, item)) {
                away = guards().next().map(|item| (at, item));
            }
        }
        if let Some((at, item)) = away {
            RULE.report(out, field(at).unwrap_or_default(), message(item));
        }
    }
}

pub fn message(item: &Custody) -> String {
    format!(
        "holds the key of {} outside its home; remove it, and replace the key if others could read it",
        Quoted(&item.name)
    )
}

fn is_at_home(case: &Case, item: &Custody) -> bool {
    // To renew with the same key, cert-manager copies it into a Secret with a random name beside the CA's.
    let is_renewal = || {
        item.namespaces.admits(case.namespace())
            && case.labels.get(NEXT_PRIVATE_KEY) == Some("true")
            && (case.user.is_empty() || case.contract.is_trusted_requester(case.user, case.namespace()))
    };
    case.resource.kind == Kind::Secret
        && (item.is_home(case.namespace(), &case.resource.meta.name) || is_renewal())
}
