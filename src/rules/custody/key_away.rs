//! The rule `key-away`.

use crate::contract::schema::Custody;
use crate::material::Pin;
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
    let guarding = |pin: Pin| {
        let pin = pin.to_string();
        let guards = || pinned().filter(|item| item.public_keys.iter().any(|known| **known == pin));
        // Several items may give one key several homes.
        guards().next().filter(|_| !guards().any(|item| is_at_home(case, item)))
    };
    let mut doubt = found.unopened.first().map(|(at, what)| (*at, *what, "store the content unpacked"));
    for keys in found.keys.chunk_by(|a, b| a.value == b.value) {
        let mut away = None;
        for key in keys {
            let pin = key.parsed.as_ref().and_then(|parsed| parsed.pin(case.resource.budget));
            // Past the budget, what a file states can still give a key away, but cannot clear it.
            let item = pin.or_else(|| key.parsed.as_ref()?.stated_pin()).and_then(guarding);
            away = away.or(item.map(|item| (key.value, item)));
            if key.is_unidentified() {
                doubt.get_or_insert((key.value, "a key of unknown identity", "store it as PEM"));
            } else if key.parsed.is_some() && pin.is_none() {
                doubt.get_or_insert((
                    key.value,
                    "more keys than can be identified",
                    "keep fewer in one object",
                ));
            }
        }
        if let Some((at, item)) = away {
            RULE.report(out, field(at).unwrap_or_default(), message(item));
        }
    }
    if let Some((at, what, fix)) = doubt {
        let message = format_args!("holds {what}, so a guarded key cannot be ruled out; {fix}");
        unchecked::RULE.report(out, field(at).unwrap_or_default(), message);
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
