//! The rule `not-covered`.

use pki_contract::internals::contract::schema::Settings;

use crate::check::prelude::*;

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("not-covered", DOCS);

const DOCS: Docs = Docs {
    meaning: "A shared CA has no `custody` item, or a ClusterIssuer that signs with a CA has no limit.",
    why: "At admission nothing guards that key, and any namespace can have that issuer sign anything, \
        even a CA. The rule is silent where the settings are empty or not given.",
    fix: "Run `pki-contract init --update` on the settings, and read what it adds.",
    example: Example::new(
        "presets: []\ncustody: [{name: corporate CA, namespaces: [cert-manager], names: [corp-ca]}]",
        "\
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: corp}
spec: {ca: {secretName: corp-ca}}",
    ),
};

const FIX: &str = "`pki-contract init --update` adds one";

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    if *index.contract.settings == Settings::default() {
        return;
    }
    for secret in index.secrets().filter(|secret| secret.is_shared && secret.custody.is_empty()) {
        // Another Secret with the key, such as Helm's record of the release, is guarded with the original.
        let keys = index.keys_in(secret).into_iter().map(|id| index.key(id));
        let originals = keys.filter(|key| key.is_shared).filter_map(|key| key.original);
        let originals: Vec<_> = originals.map(|id| index.holder(id).name()).collect();
        if !originals.is_empty() && !originals.contains(&&*secret.name) {
            continue;
        }
        let (namespace, name) = (&secret.namespace, &secret.name);
        let message =
            format!("{namespace}/{name} holds a shared CA's key, and no custody item names it; {FIX}");
        let issuance = index.issuances_of(secret).first().copied();
        let issuer = secret.issuers.iter().min_by_key(|issuer| issuer.place.reference());
        let (object, field) = match (secret.object, issuance, issuer) {
            (Some(object), ..) => (object, "metadata.name"),
            (_, Some(issuance), _) => (issuance.object, "spec.secretName"),
            (_, _, Some(issuer)) => (*issuer, "spec.ca.secretName"),
            _ => continue,
        };
        out.add(object, RULE.finding(field, message));
    }
    let limits: Vec<_> = index.contract.certificate_limits("").collect();
    for issuer in index.issuers.unlimited(&limits) {
        let message =
            format!("signs anything for any namespace, since no item of `certificates` limits it; {FIX}");
        out.add(issuer, RULE.finding("spec.ca", message));
    }
}
