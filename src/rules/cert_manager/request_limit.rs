//! The rule `request-limit`.

use memchr::memmem;

use super::limits::LimitCheck;
use super::wrong_tier;
use crate::contract::schema::{CertificateLimit, Match};
use crate::material::{SigningRequest, Work, encoding};
use crate::resource::certificate::RequestSpec;
use crate::resource::csi;
use crate::resource::workload::Workload;
use crate::rules::core::unchecked;
use crate::rules::findings::Finding;
use crate::rules::issuance::Issuance;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[
        Check::of(&[Kind::CertificateRequest], check).needing(Needs::IssuerLimits).only_on_create(),
        Check::of(Workload::KINDS, check_volumes).needing(Needs::IssuerLimits),
    ],
    ..Rule::new("request-limit", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A CertificateRequest would break certificate-limit or wrong-tier, or its CSR cannot be \
        read while a limit applies.",
    why: "Whoever has `edit` may create a request, and cert-manager approves it by default. So a \
        limit on Certificates alone limits nobody. Requests from `trustedRequesters` are not \
        judged. A Pod's `csi.cert-manager.io` volume is judged as the request that it will cause.",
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

/// Every other byte of an attribute may start a name, which is then tried against each glob.
const STEPS_PER_BYTE: usize = 80;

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
    let issuer = spec.issuer()?;
    let Some(limits) = IssuerLimits::on(case, &issuer) else { return Ok(()) };
    let pem =
        encoding::base64(spec.request.as_bytes(), b"\r\n").ok_or("is not base64; encode the PEM of the CSR");
    let request = match pem.and_then(|pem| SigningRequest::parse(&pem)) {
        Ok(request) => request,
        Err(cause) => {
            RULE.report(out, "spec.request", format_args!("cannot be held to its limits, since it {cause}"));
            return Ok(());
        }
    };
    limits.check(&Issuance::of_request(&spec, &request)?, out);
    Ok(())
}

/// The driver asks under its own account, which is a trusted requester, so the Pod is the place to judge.
#[expect(clippy::unnecessary_wraps, reason = "a check has this type")]
fn check_volumes(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    // Nearly every Pod ends here, with its spec unread.
    if memmem::find(case.resource.json.as_bytes(), csi::DRIVER.as_bytes()).is_some() {
        match Workload::of(case.resource) {
            Ok(workload) => check_workload(case, &workload, out),
            Err(fault) => unchecked::RULE.report(out, fault.field, fault.problem),
        }
    }
    Ok(())
}

fn check_workload(case: &Case, workload: &Workload, out: &mut Findings) {
    let old =
        case.old().and_then(|old| Workload::of(old).ok()).filter(|old| old.account() == workload.account());
    let stored = old.as_ref().map(Workload::csi_volumes).unwrap_or_default();
    // A template's Pods get its name and a random ending.
    let name =
        [&*case.resource.meta.name, if case.resource.kind == Kind::Pod { "" } else { "-xxxxx" }].concat();
    let variables = [
        ("POD_NAME", &*name),
        ("POD_NAMESPACE", case.namespace()),
        ("POD_UID", "00000000-0000-0000-0000-000000000000"),
        ("SERVICE_ACCOUNT_NAME", workload.account()),
    ];
    for (at, volume) in workload.csi_volumes().into_iter().enumerate() {
        // An UPDATE answers only for what it changes, so that a stored workload can still be scaled.
        if stored.get(at).is_some_and(|stored| stored.attributes == volume.attributes) {
            continue;
        }
        if !case
            .resource
            .budget
            .spend(Work::Matching, volume.size(&variables).saturating_add(100).saturating_mul(STEPS_PER_BYTE))
        {
            return RULE.report(out, volume.path, "asks for too much to check; use fewer names and volumes");
        }
        let issuer = volume.issuer();
        let Some(limits) = IssuerLimits::on(case, &issuer) else { continue };
        let mut found = Findings::default();
        limits.check(&Issuance::of_certificate(&volume.spec(&variables)), &mut found);
        for finding in found.into_list() {
            out.push(Finding { field: volume.source_of(&finding.field), ..finding });
        }
    }
}

/// All that limits a request to one issuer.
struct IssuerLimits<'a> {
    namespace: &'a str,
    issuer: &'a str,
    limits: Vec<&'a CertificateLimit>,
    is_edge: bool,
}

impl<'a> IssuerLimits<'a> {
    fn on(case: &Case<'a>, issuer: &'a str) -> Option<Self> {
        let (contract, namespace) = (case.contract, case.namespace());
        // A request has no Secret, so all that a match asks about one is taken to fit.
        let may_fit =
            |scope: &Match| scope.namespaces.admits(namespace) && scope.issuers.admits_issuer(issuer);
        let limits: Vec<_> =
            contract.certificate_limits(namespace).filter(|limit| may_fit(&limit.scope)).collect();
        let is_edge = contract
            .edge_entries(namespace)
            .any(|(engine, entry)| may_fit(&engine.scope) && may_fit(&entry.scope));
        (is_edge || !limits.is_empty()).then_some(Self { namespace, issuer, limits, is_edge })
    }

    fn check(&self, issuance: &Issuance, out: &mut Findings) {
        if self.is_edge {
            wrong_tier::check_issuance(&RULE, issuance, false, out);
        }
        let mut check =
            LimitCheck { rule: &RULE, issuance, namespace: self.namespace, issuer: self.issuer, out };
        self.limits.iter().for_each(|limit| check.hold_to(limit));
    }
}
