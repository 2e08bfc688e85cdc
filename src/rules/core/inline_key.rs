//! The rule `inline-key`.

use super::exposure::keyless_holder;
use super::{exposed_key, keys};
use crate::material::scan::FoundKey;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule { checks: &[Check::config_map(check)], ..Rule::new("inline-key", DOCS) };

const DOCS: Docs = Docs {
    meaning: "An object that is not a Secret holds a private key.",
    why: "More people can read it than can read a Secret. At admission this covers ConfigMaps and the \
        kinds that a preset knows; offline it covers every object, such as a Pod's `env`.",
    fix: "Put the key in a Secret, and refer to that.",
    example: Example::new(
        "presets: [karmada]",
        "\
apiVersion: operator.karmada.io/v1alpha1
kind: Karmada
metadata: {name: fleet, namespace: shop}
spec: {components: {etcd: {external: {keyData: <leaf key>}}}}",
    ),
};

pub const MESSAGE: &str = "holds a private key that all readers of this object can see; put it in a Secret, \
    refer to that, and replace the key";

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let is_on = |rule: &str| case.contract.named_action(rule) != Some(Action::Off);
    if keyless_holder(case).is_some() && is_on(exposed_key::RULE.name) {
        return;
    }
    let pinned = case.contract.all("", |terms| &terms.custody).flat_map(|item| item.public_keys.iter());
    let pinned: Vec<_> = pinned.filter(|_| is_on("key-away")).collect();
    let is_guarded = |key: &FoundKey| {
        let pin = pinned.first().and_then(|_| keys::pin_of(key.parsed.as_ref()?, data.budget));
        pin.map(|pin| pin.to_string()).is_some_and(|pin| pinned.iter().any(|known| ***known == pin))
    };
    for found in data.contents().keys.chunk_by(|a, b| a.value == b.value) {
        // A header alone is a script or a manual, and a guarded key is `key-away`.
        let inline = found.iter().filter(|key| !key.is_bare_header() && !is_guarded(key));
        if let Some(field) = found.first().and_then(|key| data.fields.get(key.value)) {
            keys::report_each(&RULE, case, &field.into(), inline, &MESSAGE, out);
        }
    }
}
