//! The rule `renewal-loop`.

use crate::contract::LABEL_PREFIX;
use crate::rules::issuance::{duration, parse_duration};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule { checks: &[Check::certificate(check)], ..Rule::new("renewal-loop", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A Certificate can never settle.",
    why: "cert-manager issues it again and again. Either under 1% of its life lies before renewal, \
        or the Secret that it writes would be refused: its entry is `createOnce` and the key is \
        not kept, or a field that the entry `requires` is not produced. A `pki-contract/` label in its \
        `secretTemplate` has cert-manager and the labeller undo each other.",
    fix: "Shorten `renewBefore`, set `rotationPolicy: Never`, or ask for the field under \
        `keystores` or `additionalOutputFormats`.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [web.shop.svc]
  duration: 2160h
  renewBefore: 2159h
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};

fn check(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    const ALWAYS_DUE: &str =
        "leaves under 1% of the certificate's life before it is due again; make it shorter";
    let life = duration(spec.duration.as_ref()).nanoseconds;
    if let Ok(Some(before)) = parse_duration("renewBefore", spec.renew_before.as_ref()) {
        if life.saturating_sub(before.nanoseconds) < life / 100 {
            RULE.report(out, "spec.renewBefore", ALWAYS_DUE);
        }
    } else if *spec.renew_before_percentage > 99 {
        RULE.report(out, "spec.renewBeforePercentage", ALWAYS_DUE);
    }
    for (key, _) in spec.secret_template.labels.iter().filter(|(key, _)| key.starts_with(LABEL_PREFIX)) {
        let message =
            "is a label that this policy rewrites, and cert-manager would keep putting it back; drop it";
        RULE.report(out, FieldPath::new("spec.secretTemplate.labels").key(key), message);
    }
    let Some(entry) = case.entry() else { return };
    // Since cert-manager 1.18 the default is a new key for every renewal.
    if entry.create_once == Some(true) && &*spec.private_key.rotation_policy != "Never" {
        let message = "gives a create-once CA a new key at each renewal, which will be refused; set rotationPolicy to Never";
        RULE.report(out, "spec.privateKey.rotationPolicy", message);
    }
    for name in entry.requires.iter().flat_map(|names| names.iter()).filter(|name| !spec.writes(name)) {
        let fix = "ask for it under keystores or additionalOutputFormats";
        let message = format_args!("the Secret will lack {}, which its entry requires; {fix}", Quoted(name));
        RULE.report_item(out, "spec.secretName".into(), &Quoted(name), &message);
    }
}
