//! The rule `wrong-tier`.

use super::host_name;
use crate::contract::schema::Tier;
use crate::rules::findings::Finding;
use crate::rules::issuance::Issuance;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { default: Action::Deny, checks: &[Check::certificate(check)], ..Rule::new("wrong-tier", DOCS) };

const DOCS: Docs = Docs {
    meaning: "A Certificate asks an edge issuer for something interior.",
    why: "An edge issuer is a public CA. It refuses a CA, an internal name such as `db.shop.svc` \
        or `nas.lan`, and a private address; and an interior engine's Secret needs that engine's \
        own CA. On a Certificate that has a controller, an internal name or address only warns, so that \
        the controller can go on with its other hosts.",
    fix: "Use an interior issuer.",
    example: Example::new(
        "\
engines:
  - name: public
    tier: edge
    secrets: [{match: {issuers: [ClusterIssuer/letsencrypt]}, role: leaf}]",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web
  dnsNames: [web.shop.svc]
  issuerRef: {kind: ClusterIssuer, name: letsencrypt}",
    ),
};

fn check(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    if !case.contract.has_edge_issuer(&case.target(), case.classification.derived().exposed) {
        return;
    }
    // The order would fail at the issuer anyway, and a denial would stall the controller's other hosts.
    let has_controller = case.resource.meta.owner_references.iter().any(|owner| *owner.controller);
    check_issuance(&RULE, &Issuance::of_certificate(spec), has_controller, out);
    let engine = case.classification.matched.as_ref().map(|matched| matched.engine);
    if let Some(engine) = engine.filter(|engine| engine.tier == Some(Tier::Interior)) {
        let engine = Quoted(&engine.name);
        let message =
            format_args!("the Secret belongs to the interior engine {engine}; use that engine's issuer");
        RULE.report(out, "spec.issuerRef", message);
    }
}

/// Reports, as `rule`, what no edge issuer would sign.
pub(super) fn check_issuance(rule: &Rule, issuance: &Issuance, names_only_warn: bool, out: &mut Findings) {
    if let Some(field) = issuance.ca {
        rule.report(out, field, "an edge issuer signs no CA; use a self-signed or an interior issuer");
    }
    for name in issuance.host_names().into_iter().chain(&issuance.ip_addresses) {
        if host_name::is_internal(&name.text) {
            let text = Quoted(&name.text);
            let message = format_args!(
                "\"{text}\" is cluster-internal, and an edge issuer cannot validate it; use an interior issuer"
            );
            out.add(rule.name, name.origin.into(), &|field| Finding {
                only_warns: names_only_warn,
                ..rule.finding(field, message).about(About::name(&text))
            });
        }
    }
}
