//! The rule `key-away`.

use crate::contract::schema::Custody;
use crate::material::Pin;
use crate::material::scan::{Contents, FoundKey, scan_one};
use crate::resource::HELM_RELEASE;
use crate::resource::certificate::NEXT_PRIVATE_KEY;
use crate::rules::core::unchecked;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[
        Check::secret(check_data).needing(Needs::PublicKeys),
        Check::config_map(check_data).needing(Needs::PublicKeys),
        Check::of(Kind::ALL, check_other).needing(Needs::PublicKeys).only_if_sent(),
    ],
    ..Rule::new("key-away", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A guarded key lies outside its home.",
    why: "A copy of a CA's key signs as well as the original, and nobody guards it. The key is \
        known by the `publicKeys` of its `custody` item, under any name and in any unencrypted \
        form. Its home is the Secrets that the item names, and Helm's record of a release \
        in their namespace.",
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
    let is_stored = !data.contents().keys.is_empty() && case.keeps_data();
    check(case, data.contents(), is_stored, |at| data.fields.get(at).map(FieldPath::from), out);
    let annotations = &case.resource.meta.annotations;
    let annotation = |at| annotations.at(at).map(|(name, _)| FieldPath::annotation(name));
    let found = data.annotation_contents(annotations);
    // `kubectl apply` rewrites its copy of the data with each change.
    let is_known = |key: &FoundKey| {
        data.contents().keys.iter().take(16).any(|held| fingerprint(held) == fingerprint(key))
    };
    check(case, found, is_stored && found.keys.iter().all(is_known), annotation, out);
}

fn fingerprint(key: &FoundKey) -> Option<&[u8]> {
    key.parsed.as_ref().map(|key| key.fingerprint())
}

#[expect(clippy::unnecessary_wraps, reason = "a check has this type")]
fn check_other(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let resource = case.resource;
    if resource.data().is_none() {
        check(
            case,
            &scan_one(resource.json.as_bytes(), resource.budget),
            false,
            |_| Some("object".into()),
            out,
        );
    }
    Ok(())
}

/// The item that guards the key, if this object is not its home.
fn astray<'a>(case: &Case<'a>, pin: Pin) -> Option<&'a Custody> {
    let pin = pin.to_string();
    let items = || {
        case.contract
            .all("", |terms| &terms.custody)
            .filter(|item| item.public_keys.iter().any(|known| **known == pin))
    };
    // Several items may give one key several homes.
    items().next().filter(|_| !items().any(|item| is_at_home(case, item)))
}

/// A file may state another public key than its own, so it is believed only if it `is_stored` already.
fn check(
    case: &Case,
    found: &Contents,
    is_stored: bool,
    field: impl Fn(usize) -> Option<FieldPath>,
    out: &mut Findings,
) {
    let mut doubt = found.unopened.first().map(|(at, what)| (*at, *what, "store the content unpacked"));
    let mut reported = Vec::new();
    for key in &found.keys {
        let stated = || key.parsed.as_ref()?.stated_pin();
        let known =
            is_stored.then(stated).flatten().or_else(|| key.parsed.as_ref()?.pin(case.resource.budget));
        // Past the budget, what a file states can still give a key away, but cannot clear it.
        if let Some((pin, item)) = known.or_else(stated).and_then(|pin| Some((pin, astray(case, pin)?))) {
            reported.retain(|(value, _)| *value == key.value);
            if !reported.contains(&(key.value, pin)) {
                RULE.report_about(
                    out,
                    field(key.value).unwrap_or_default(),
                    &|| About::pin(pin),
                    &message(item),
                );
                reported.push((key.value, pin));
            }
        }
        if key.is_unidentified() {
            doubt.get_or_insert((key.value, "a key of unknown identity", "store it as PEM"));
        } else if key.parsed.is_some() && known.is_none() {
            doubt.get_or_insert((key.value, "more keys than can be identified", "keep fewer in one object"));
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
    // Helm keeps every Secret that it renders, and no user can mend that.
    let is_release =
        || case.resource.secret_type() == Some(HELM_RELEASE) && item.namespaces.admits(case.namespace());
    case.resource.kind == Kind::Secret
        && (item.is_home(case.namespace(), &case.resource.meta.name) || is_renewal() || is_release())
}
