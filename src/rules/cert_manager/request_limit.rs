//! The rule `request-limit`.

use super::limits::LimitCheck;
use super::wrong_tier;
use crate::contract::schema::Match;
use crate::material::{SigningRequest, encoding};
use crate::resource::certificate::RequestSpec;
use crate::rules::issuance::Issuance;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[Check::of(&[Kind::CertificateRequest], check).needing(Needs::IssuerLimits).only_on_create()],
    ..Rule::new("request-limit", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A CertificateRequest would break certificate-limit or wrong-tier, or its CSR cannot be \
        read while a limit applies.",
    why: "Whoever has `edit` may create a request, and cert-manager approves it by default. So a \
        limit on Certificates alone limits nobody. Requests from `trustedRequesters` are not \
        judged.",
    fix: "Ask only for what the limit allows. List a controller that checks names itself, such as \
        istio-csr, under `trustedRequesters`.",
    example: Example::new(
        "certificates: [{allow: {isCA: false}}]",
        "\
apiVersion: cert-manager.io/v1
kind: CertificateRequest
metadata: {name: direct, namespace: shop}
spec:
  request: <CSR in base64>
  isCA: true
  issuerRef: {kind: ClusterIssuer, name: corp}",
    ),
};

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let namespace = case.namespace();
    if case.contract.is_trusted_requester(case.user, namespace) {
        return Ok(());
    }
    let spec: RequestSpec = case.resource.read("spec")?;
    // In a stored request, cert-manager's webhook has recorded who created it.
    if case.user.is_empty() && case.contract.is_trusted_requester(&spec.username, namespace) {
        return Ok(());
    }
    let issuer = &spec.issuer()?;
    // A request has no Secret, so all that a match asks about one is taken to fit.
    let may_fit = |scope: &Match| scope.namespaces.admits(namespace) && scope.issuers.admits_issuer(issuer);
    let limits: Vec<_> =
        case.contract.certificate_limits(namespace).filter(|limit| may_fit(&limit.scope)).collect();
    let is_edge = case
        .contract
        .edge_entries(namespace)
        .any(|(engine, entry)| may_fit(&engine.scope) && may_fit(&entry.scope));
    if limits.is_empty() && !is_edge {
        return Ok(());
    }
    let pem =
        encoding::base64(spec.request.as_bytes(), b"\r\n").ok_or("is not base64; encode the PEM of the CSR");
    let request = match pem.and_then(|pem| SigningRequest::parse(&pem)) {
        Ok(request) => request,
        Err(cause) => {
            RULE.report(out, "spec.request", format_args!("cannot be held to its limits, since it {cause}"));
            return Ok(());
        }
    };
    let issuance = &Issuance::of_request(&spec, &request)?;
    if is_edge {
        wrong_tier::check_issuance(&RULE, issuance, false, out);
    }
    let mut check = LimitCheck { rule: &RULE, issuance, namespace, issuer, out };
    limits.into_iter().for_each(|limit| check.hold_to(limit));
    Ok(())
}
