//! The rule `stale-pin`.

use crate::resource::certificate::NEXT_PRIVATE_KEY;
use crate::rules::core::keys::pin_of;
use crate::rules::findings::Finding;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).needing(Needs::PublicKeys)], ..Rule::new("stale-pin", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A guarded Secret holds keys, and none of them is among its item's publicKeys.",
    why: "`key-away` knows a key by its pin. After the CA gets a new key, a copy of that key would go unnoticed.",
    fix: "Add the pin that the message gives. `pki-contract init --update` does so.",
    example: Example::new(
        "custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca], publicKeys: [<CA pin>]}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: corp-ca, namespace: pki}
stringData: {tls.crt: <other CA certificate>, tls.key: <other CA key>}",
    ),
};

fn check(case: &Case, data: &Data, out: &mut Findings) {
    let items = case.contract.custody_in(case.namespace());
    let items: Vec<_> = items
        .filter(|item| item.names.admits(&case.resource.meta.name) && !item.public_keys.is_empty())
        .collect();
    // The Secret with cert-manager's next key may fit the item's glob, and is gone in a moment.
    let Some(item) = items.first().filter(|_| case.labels.get(NEXT_PRIVATE_KEY).is_none()) else { return };
    let mut unpinned = Vec::new();
    for key in &data.contents().keys {
        let Some(pin) = key.parsed.as_ref().and_then(|parsed| pin_of(parsed, data.budget)) else { continue };
        let pin = pin.to_string();
        if items.iter().any(|item| item.public_keys.iter().any(|known| **known == pin)) {
            return;
        }
        unpinned.extend(data.fields.get(key.value).map(|field| (field, pin)));
    }
    // Beside a leaf's key, the CA's is the one to pin.
    let of_ca = data.ca_key(|certificate| certificate.is_ca());
    let of_ca = unpinned.iter().find(|(field, _)| of_ca.is_some_and(|of_ca| of_ca.name == field.name));
    let Some((field, pin)) = of_ca.or(unpinned.first()) else { return };
    let name = Quoted(&item.name);
    let message = format!(
        "is not the pinned key of {name}, so a copy of it would go unnoticed; add {pin} to publicKeys"
    );
    let finding = RULE.finding(*field, message).about(About::pin(pin));
    out.push(Finding { only_warns: case.is_by_cert_manager(), ..finding });
}
